// Responses that do not deliver the file, and the secrets in a URL.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import { fromJsonLines, loaderCode, open } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { serveFiles } from "../../support/file-server.js";
import { numberedRecords, numbersIn, range } from "../../support/numbered.js";

const data = numberedRecords(100);
const SIGNATURE = "s3cr3t%2Fsignature";
const QUERY = `?X-Amz-Expires=60&X-Amz-Signature=${SIGNATURE}`;

/** Returns the URL of a file for which the server always sends this response. */
async function urlThatAnswers(t, status, headers = {}, body = "") {
  const intercept = (_, response) => response.writeHead(status, headers).end(body);
  return `${(await serveFiles(t, {}, { intercept })).url}data`;
}

async function errorOf(promise) {
  let error;
  await assert.rejects(promise, (thrown) => Boolean((error = thrown)));
  return error;
}

for (const status of [201, 202, 204, 205]) {
  test(`the status ${status} is an error, not an empty dataset`, async (t) => {
    const url = await urlThatAnswers(t, status);
    const expected = { code: "io", reason: "http-status", message: new RegExp(`answered ${status}`) };
    for (const source of [url, [url, url], await fetch(url), new Map([["part-0", new URL(url)]])]) {
      await assert.rejects(numbersIn(source), expected);
    }
  });
}

test("the status 202 in the middle of a pass is an error", async (t) => {
  for (const ranges of [true, false]) {
    const behavior = { ranges };
    const dataset = await open(`${(await serveFiles(t, { data }, behavior)).url}data`);
    await collect(dataset);
    behavior.intercept = (_, response) => response.writeHead(202).end();
    await assert.rejects(collect(dataset), { code: "io", reason: "http-status" });
  }
});

test("a Response with part of a file is an error, even if it ends between two records", async (t) => {
  const { url } = await serveFiles(t, { data });
  const response = await fetch(`${url}data`, { headers: { range: "bytes=0-1999" } });
  await assert.rejects(open(response), { code: "io", reason: "http-status", message: /206.*without a Range header/ });
});

test("an array of Responses is read as shards", async (t) => {
  const { url } = await serveFiles(t, { a: data, b: numberedRecords(5, { first: 100 }) });
  assert.deepEqual(await numbersIn([await fetch(`${url}a`), await fetch(`${url}b`)]), range(105));
});

describe("a 403 gives the server's reason, and no advice about folders", () => {
  const bodies = {
    S3: [
      "<?xml version='1.0'?><Error><Code>AccessDenied</Code><Message>Request has expired</Message>" +
        `<SignatureProvided>${SIGNATURE}</SignatureProvided></Error>`,
      "AccessDenied: Request has expired",
    ],
    JSON: ['{"error":{"code":403,"message":"The token has expired"}}', "The token has expired"],
    HTML: ["<html><style>p {}</style><h1>Access &amp; use denied</h1></html>", "Access & use denied"],
    "text that quotes the signature": ["s3cr3t/signature is wrong", "REDACTED is wrong"],
    "control characters": ["no\x1b[2J\nentry", "no [2J entry"],
    "a long text": ["x".repeat(100_000), `${"x".repeat(300)}…`],
  };
  for (const [name, [body, reason]] of Object.entries(bodies)) {
    test(name, async (t) => {
      const url = await urlThatAnswers(t, 403, {}, body);
      const message = `${url}?REDACTED: the server answered 403 Forbidden (${reason})`;
      await assert.rejects(open(url + QUERY), { code: "io", reason: "http-status", message });
      await assert.rejects(open(await fetch(url + QUERY)), { message });
    });
  }
});

describe("Retry-After", () => {
  const date = new Date(1e12).toUTCString();
  const forms = [
    [429, { "retry-after": "2" }],
    [503, { "retry-after": new Date(1e12 + 2000).toUTCString(), date }],
  ];
  for (const [status, headers] of forms) {
    test(`is honoured on ${status}`, async (t) => {
      // The usual first retry comes after about a second, so only a client that waits longer needs just two requests.
      let readyAt;
      const intercept = (_, response) =>
        Date.now() < (readyAt ??= Date.now() + 1900) && response.writeHead(status, headers).end();
      const { url, requests } = await serveFiles(t, { data }, { intercept, ranges: false });
      assert.deepEqual(await numbersIn(`${url}data`, { onWait() {} }), range(100));
      assert.equal(requests.length, 2);
    });
  }

  test("is an error if it is above the limit", async (t) => {
    const url = await urlThatAnswers(t, 429, { "retry-after": "3600" });
    await assert.rejects(open(url), { code: "io", reason: "server-busy", message: /3600 seconds.*60 seconds/ });
  });

  test("does not delay an abort", async (t) => {
    const url = await urlThatAnswers(t, 503, { "retry-after": "60" });
    await assert.rejects(open(url, { signal: AbortSignal.timeout(100), onWait() {} }), { name: "TimeoutError" });
  });
});

test("a Content-Encoding that is not a compression leaves range requests on", async (t) => {
  for (const encoding of ["aws-chunked", "UTF-8", "identity"]) {
    const { url, requests } = await serveFiles(t, { data }, { headers: { "content-encoding": encoding } });
    const dataset = await open(`${url}data`);
    assert.deepEqual([dataset.files[0].size, await dataset.count()], [data.length, 100]);
    assert.ok(requests.every((request) => /^bytes=\d+-\d+$/.test(request.range)));
  }
});

describe("query strings and passwords", () => {
  const assertHidden = (value) => assert.doesNotMatch(inspect(value, { depth: 10 }), /s3cr3t/);
  const files = { data, cut: data.subarray(0, 2500), text: Buffer.from("some text\n".repeat(10)) };

  test("are in no error, nor in its causes", async (t) => {
    const { url } = await serveFiles(t, files);
    const hangsUp = await serveFiles(t, {}, { intercept: (_, response) => response.destroy() });
    const sources = [
      ...["absent", "cut", "text", "snapshot.metadata"].map((name) => url + name + QUERY),
      [`${url}data${QUERY}`, `${url}cut${QUERY}`],
      new Map([["part-0", new URL(`${url}absent${QUERY}`)]]),
      await fetch(`${url}cut${QUERY}`),
      `${hangsUp.url}data${QUERY}`,
      `${url.replace("//", "//user:s3cr3t@")}data`,
      `http://user:s3cr3t@[bad/data${QUERY}`,
      new ReadableStream({ pull: (controller) => controller.error(new Error(`lost ${url}data${QUERY}`)) }),
    ];
    for (const source of sources) {
      const error = await errorOf(numbersIn(source));
      assert.equal(error.name, "TfDataError");
      assertHidden(error);
    }
    assertHidden(await errorOf(collect(fromJsonLines(`${url}text${QUERY}`))));
  });

  test("are in no problem, warning or Python code, but stay in location and files", async (t) => {
    const { url } = await serveFiles(t, files);
    const signed = `${url}cut${QUERY}`;
    const dataset = await open(signed, { onDamage: "skip" });
    assert.equal((await collect(dataset)).length, 2);
    assert.deepEqual([dataset.location, dataset.files[0].path], [signed, signed]);
    assert.equal(dataset.problems[0].path, `${url}cut?REDACTED`);
    assertHidden([dataset.problems, dataset.warningDetails, await dataset.verify(), await loaderCode(dataset)]);
  });

  test("do not make two shards look alike", async (t) => {
    const { url } = await serveFiles(t, files);
    const urls = [`${url}cut?part=1`, `${url}cut?part=2`];
    const dataset = await open(urls);
    assert.deepEqual(
      dataset.files.map(({ path }) => path),
      urls,
    );
    assert.deepEqual(
      (await dataset.verify()).problems.map(({ path }) => path),
      [`${url}cut?REDACTED`, `${url}cut?REDACTED [1]`],
    );
  });
});
