// Waiting for a server that is busy or silent.
import assert from "node:assert/strict";
import { describe, mock, test } from "node:test";
import { fromJsonLines, open, tfdsInfo } from "tfdata-wasm";
import { fixture } from "../../support/command.js";
import { collect, inMemory } from "../../support/corpus.js";
import { fastClock, until } from "../../support/fast-clock.js";
import { serveFiles } from "../../support/file-server.js";
import { numberOf, numberedRecords, numbersIn, numbersOf, range } from "../../support/numbered.js";
import { withVariables } from "../../support/variables.js";

const data = numberedRecords(10);
const gapsIn = (times) => times.slice(1).map((time, at) => time - times[at]);
const assertBetween = (value, least, most) => assert.ok(value >= least && value <= most, `${value}`);

/** Returns an `intercept` that refuses the first requests. */
const refusing =
  (count, status, headers, body) =>
  ({ index }, response) =>
    index < count && response.writeHead(status, headers).end(body);

describe("a busy server", () => {
  for (const status of [429, 503]) {
    test(`that answers ${status} is tried for about a minute, with waits that double from a second`, async (t) => {
      const { options, sent, waits } = fastClock(t);
      const { url } = await serveFiles(t, {}, { intercept: refusing(Infinity, status) });
      const expected = { reason: "server-busy", status, message: /even after \d+ seconds of waiting/ };
      await assert.rejects(open(`${url}data?key=secret`, options), expected);
      [1, 2, 4, 8, 16].forEach((seconds, at) => assertBetween(gapsIn(sent)[at], seconds - 0.01, seconds * 1.25 + 0.3));
      assertBetween(sent.at(-1) - sent[0], 55, 70);
      assert.equal(waits.length, sent.length - 1);
      const path = `${url}data?REDACTED`;
      const message = `${path}: the server answered ${status}. Waiting 1 second before trying again`;
      assert.deepEqual(waits[0], { reason: "server-busy", status, path, message });
    });
  }

  test("does not get all its clients back at the same time", async (t) => {
    const { options, sent } = fastClock(t);
    const { url } = await serveFiles(t, {}, { intercept: refusing(Infinity, 503) });
    const totals = [];
    for (const random of [0, 0.99]) {
      t.mock.method(Math, "random", () => random);
      await assert.rejects(open(`${url}data`, options));
      totals.push(sent.at(-1) - sent.splice(0)[0]);
    }
    assertBetween(totals[1] - totals[0], 10, 15);
  });

  // The first form is the one in https://huggingface.co/docs/hub/rate-limits.
  const RATE_LIMITS = [
    [{ ratelimit: '"resolvers";r=0;t=280', "ratelimit-policy": '"fixed window";"resolvers";q=3000;w=300' }, 280],
    [{ ratelimit: "r=0;t=300" }, 300],
    [{ ratelimit: '"day";r=9;t=80000, "minute"; t=40; r=0' }, 40],
    [{ ratelimit: '"api";r=0;t=200', "retry-after": "200" }, 200],
    [{ ratelimit: '"api";r=5;t=200' }, 1],
    [{ ratelimit: "soon", "retry-after": "soon" }, 1],
  ];
  for (const [headers, seconds] of RATE_LIMITS) {
    test(`is left alone for ${seconds} s after ${JSON.stringify(headers)}`, async (t) => {
      const { options, sent, waits } = fastClock(t);
      const { url } = await serveFiles(t, { data }, { intercept: refusing(1, 429, headers) });
      assert.deepEqual(await numbersIn(`${url}data`, options), range(10));
      assertBetween(gapsIn(sent)[0], seconds - 0.01, seconds + 0.6);
      assert.match(waits[0].message, new RegExp(`Waiting ${seconds} second`));
    });
  }

  test("is given up at once if its RateLimit lasts over five minutes", async (t) => {
    const { url, requests } = await serveFiles(
      t,
      {},
      { intercept: refusing(9, 429, { ratelimit: '"api";r=0;t=301' }) },
    );
    await assert.rejects(open(`${url}data`), { reason: "server-busy", message: /301 seconds.*300 seconds/ });
    assert.equal(requests.length, 1);
  });

  test("is given up if its RateLimit never ends", async (t) => {
    const { options, sent } = fastClock(t);
    const { url } = await serveFiles(t, {}, { intercept: refusing(Infinity, 429, { ratelimit: '"api";r=0;t=300' }) });
    await assert.rejects(open(`${url}data`, options), { reason: "server-busy" });
    assert.equal(sent.length, 3);
  });

  test("is reported on the console if there is no onWait", async (t) => {
    const { fetch } = fastClock(t).options;
    const warn = t.mock.method(console, "warn", () => {});
    const { url } = await serveFiles(t, { data }, { intercept: refusing(1, 429) });
    assert.deepEqual(await numbersIn(`${url}data`, { fetch }), range(10));
    assert.equal(warn.mock.callCount(), 1);
    assert.match(warn.mock.calls[0].arguments[0], /^tfdata-wasm: .* answered 429\. Waiting 1 second/);
    await assert.rejects(open(`${url}data`, { onWait: true }), { code: "invalid-argument", field: "onWait" });
  });

  test("is reported once for requests that are refused together", async (t) => {
    const { options, waits } = fastClock(t);
    const { url } = await serveFiles(t, { data }, { intercept: refusing(5, 429, { "retry-after": "30" }) });
    assert.equal(await (await open(Array(5).fill(`${url}data`), options)).count(), 50);
    assert.equal(waits.length, 1);
  });

  test("is reported by every function that takes a URL", async (t) => {
    const { options, waits } = fastClock(t);
    const files = Object.fromEntries(inMemory(fixture("../tfds/episodes")));
    const folder = Object.keys(files)
      .find((path) => path.endsWith("dataset_info.json"))
      .replace("dataset_info.json", "");
    const reads = [
      (url) => tfdsInfo(url + folder, options),
      (url) => open(url + folder, { ...options, split: "train" }),
      (url) => collect(fromJsonLines(`${url}lines`, options)),
    ];
    for (const read of reads) {
      const served = { ...files, lines: Buffer.from('{"a": 1}\n') };
      await read((await serveFiles(t, served, { intercept: refusing(1, 503) })).url);
      assert.equal(waits.splice(0).length, 1);
    }
  });
});

test("a 500 is tried again without a long wait", async (t) => {
  const { options, sent, waits } = fastClock(t);
  const { url } = await serveFiles(t, {}, { intercept: refusing(Infinity, 500) });
  await assert.rejects(open(`${url}data`, options), { reason: "server-busy", status: 500 });
  assert.deepEqual([sent.length, waits], [4, []]);
  assertBetween(sent.at(-1) - sent[0], 1, 2);
});

describe("S3", () => {
  const failure = (code) => `<Error><Code>${code}</Code><Message>No</Message></Error>`;
  for (const [status, code] of [
    [400, "RequestTimeout"],
    [503, "SlowDown"],
  ]) {
    test(`${code} is tried again`, async (t) => {
      const { options } = fastClock(t);
      const habits = { intercept: refusing(2, status, {}, failure(code)) };
      withVariables(t, { AWS_ENDPOINT_URL: (await serveFiles(t, { "bucket/data": data }, habits)).url });
      assert.deepEqual(await numbersIn("s3://bucket/data", options), range(10));
      habits.intercept = refusing(Infinity, status, {}, failure(code));
      await assert.rejects(open("s3://bucket/data", options), { reason: "server-busy", message: new RegExp(code) });
    });
  }

  test("a listing that stalls times out", async (t) => {
    const { options } = fastClock(t);
    const { url } = await serveFiles(t, {}, { intercept: (_, response) => (response.write("<ListBucket"), true) });
    withVariables(t, { AWS_ENDPOINT_URL: url });
    await assert.rejects(open("s3://bucket/data/", options), { message: /sent nothing for 60 seconds/ });
  });
});

describe("a silent server", () => {
  test("gets 60 seconds to answer, and one more try", async (t) => {
    const { options, sent, waits, advance } = fastClock(t);
    const { url, requests } = await serveFiles(t, {}, { intercept: () => true });
    const expected = { code: "io", reason: "request-failed", message: /sent nothing for 60 seconds/ };
    const failure = assert.rejects(open(`${url}data`, options), expected);
    for (const count of [1, 2]) {
      await until(() => requests.length === count);
      advance(59);
      await fetch((await serveFiles(t, {})).url);
      assert.deepEqual([sent.length, requests.at(-1).open], [count, true]);
      advance(2);
    }
    await failure;
    await until(() => requests.every(({ open }) => !open));
    assert.match(waits[0].message, /sent nothing for 60 seconds\. Trying once more/);
  });

  for (const ranges of [true, false]) {
    test(`in the middle of a body is asked for the rest after 60 seconds (ranges: ${ranges})`, async (t) => {
      const { options, sent } = fastClock(t);
      const stalled = ranges ? 1 : 0;
      const stallAfter = ({ index }) => (index === stalled ? 5 : undefined);
      const { url } = await serveFiles(t, { data }, { ranges, stallAfter, headers: { etag: '"1"' } });
      assert.deepEqual(await numbersIn(`${url}data`, options), range(10));
      assertBetween(gapsIn(sent)[stalled], 60, 90);
    });
  }

  test("is an error if the body cannot be resumed", async (t) => {
    const { options } = fastClock(t);
    const { url } = await serveFiles(t, { data }, { ranges: false, stallAfter: () => 5000 });
    const expected = { reason: "connection-lost", message: /at byte 5000 \(the server sent nothing for 60 seconds/ };
    await assert.rejects(numbersIn(`${url}data`, { ...options, onDamage: "skip" }), expected);
  });

  test("is not confused with a consumer that pauses", async (t) => {
    const { url, requests } = await serveFiles(t, { large: numberedRecords(5000) }, { ranges: false });
    let count = 0;
    for await (const element of await open(`${url}large`)) {
      assert.equal(numberOf(element), count);
      if (count++ === 100) range(3).forEach(() => mock.timers.tick(40_000));
    }
    assert.deepEqual([count, requests.length], [5000, 1]);
  });
});

describe("connections", () => {
  /** Starts ten passes, each of which needs a range from the server, and lets `intercept` answer them. */
  async function occupy(t, intercept) {
    const [habits, controller] = [{}, new AbortController()];
    const { url, requests } = await serveFiles(t, { busy: data, data }, habits);
    const datasets = await Promise.all(range(10).map(() => open(`${url}busy`, { onWait() {} })));
    requests.length = 0;
    habits.intercept = intercept;
    const passes = Promise.allSettled(datasets.map((dataset) => dataset.count({ signal: controller.signal })));
    t.after(() => controller.abort());
    return { url, requests, habits, stop: () => (controller.abort(), passes) };
  }

  test("are limited for each origin, so a stalled server does not block another", { timeout: 30_000 }, async (t) => {
    const { url, requests, habits, stop } = await occupy(t, () => true);
    await until(() => requests.length >= 6);
    assert.deepEqual(await numbersIn(`${(await serveFiles(t, { data })).url}data`), range(10));
    assert.equal(requests.length, 6);
    await stop();
    habits.intercept = undefined;
    assert.deepEqual(await numbersIn(`${url}data`), range(10));
  });

  test("are free while their requests wait to be tried again", { timeout: 30_000 }, async (t) => {
    const intercept = ({ path }, response) => path === "busy" && response.writeHead(503, { "retry-after": "60" }).end();
    const { url, requests, stop } = await occupy(t, intercept);
    await until(() => requests.length >= 10);
    const dataset = await open(`${url}data`);
    assert.deepEqual(await numbersOf(dataset), range(10));
    await stop();
    assert.deepEqual(await numbersOf(dataset), range(10));
  });
});

test("no request goes on after open() has failed for another URL", { timeout: 30_000 }, async (t) => {
  for (const sourceOf of [(urls) => urls, (urls) => new Map(urls.map((url, at) => [`part-${at}`, url]))]) {
    const silent = await serveFiles(t, {}, { intercept: () => true });
    const refuse = (response) => until(() => silent.requests.length > 0).then(() => response.writeHead(403).end());
    const failing = await serveFiles(t, {}, { intercept: (_, response) => refuse(response) });
    await assert.rejects(open(sourceOf([failing, silent].map(({ url }) => new URL("data", url)))), { status: 403 });
    await until(() => !silent.requests[0].open);
  }
});
