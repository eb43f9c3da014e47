// Headers, shards at a URL, and the answers of object stores that their test servers in tests/tools never give.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import { loaderCode, open } from "tfdata-wasm";
import { listen } from "../../support/browser.js";
import { assertFails, tfdata } from "../../support/command.js";
import { serveFiles } from "../../support/file-server.js";
import { numberedRecords, numbersIn, numbersOf, range } from "../../support/numbered.js";
import { withVariables } from "../../support/variables.js";

const SECRET = "very-secret-token";
const pad = (number) => String(number).padStart(5, "0");
const shards = (count, records = 2) =>
  Object.fromEntries(
    range(count).map((at) => [`train-${pad(at)}-of-${pad(count)}`, numberedRecords(records, { first: at * records })]),
  );

test("headers go to the source's origin, and not to another after a redirect", async (t) => {
  const seen = { first: new Set(), second: new Set() };
  const note = (server, { req }) => void seen[server].add(req.headers["x-token"]);
  const second = await serveFiles(
    t,
    { data: numberedRecords(3) },
    { intercept: (_, response) => note("second", response) },
  );
  const first = await serveFiles(
    t,
    {},
    {
      intercept: (_, response) => (
        note("first", response),
        response.writeHead(302, { location: `${second.url}data` }).end()
      ),
    },
  );
  assert.deepEqual(await numbersIn(`${first.url}data`, { headers: { "X-Token": SECRET } }), range(3));
  assert.deepEqual(seen, { first: new Set([SECRET]), second: new Set([undefined]) });
});

test("no output shows a header's value, even if the server repeats it", async (t) => {
  const { url } = await serveFiles(
    t,
    { data: numberedRecords(1) },
    {
      intercept: ({ path }, response) => path !== "data" && response.writeHead(401).end(`${SECRET} is not valid`),
    },
  );
  const headers = { authorization: `Bearer ${SECRET}` };
  const outputs = [
    await open(`${url}denied`, { headers }).catch(inspect),
    await open(`${url}data`, { headers: { a: `${SECRET}\0` } }).catch(inspect),
    await loaderCode(await open(`${url}data?key=${SECRET}`, { headers })),
    (await tfdata(["count", `${url}denied`, "--header", `Authorization: Bearer ${SECRET}`])).stderr,
    (await tfdata(["count", `${url}data`, "--header", `Bearer ${SECRET}`])).stderr,
    (await tfdata(["count", `${url}data`, "--header", "X-Key:", SECRET])).stderr,
    (await tfdata(["count", `${url}data`, "--header", `X-Key: “${SECRET}”`])).stderr,
    (await tfdata(["count", `${url}data`, `--headers=X-Key: ${SECRET}`])).stderr,
    (await tfdata(["count", `${url}data`, `-HX-Key: ${SECRET}`])).stderr,
    (await tfdata([`--header=X-Key: ${SECRET}`, "count", `${url}data`])).stderr,
  ];
  for (const text of outputs) assert.ok(text.length > 0 && !text.includes(SECRET), text);
});

test("name@N at a URL is read with few connections, and its first element with few requests", async (t) => {
  const { url, requests } = await serveFiles(t, shards(1000));
  let [active, most] = [0, 0];
  async function counting(...args) {
    most = Math.max(most, ++active);
    return fetch(...args).finally(() => active--);
  }
  const dataset = await open(`${url}train@1000`, { fetch: counting });
  assert.deepEqual(await numbersOf(dataset.slice(0, 1)), [0]);
  assert.ok(requests.length < 30, `${requests.length} requests`);
  assert.deepEqual(await numbersOf(dataset), range(2000));
  assert.ok(most > 1 && most <= 8, `${most} requests at once`);
  assert.ok(requests.length < 1100, `${requests.length} requests`);
});

test("a shard that is missing at a URL is an error", async (t) => {
  const files = shards(20);
  delete files["train-00011-of-00020"];
  await assert.rejects(numbersIn(`${(await serveFiles(t, files)).url}train@20`), { message: /train-00011-of-00020/ });
});

test("a shard that is missing at a URL is one problem, and is not called empty", async (t) => {
  for (const absent of ["train-00000-of-00004", "train-00002-of-00004"]) {
    const { [absent]: _, ...files } = shards(4);
    const { url } = await serveFiles(t, files);
    const dataset = await open(`${url}train@4`, { onDamage: "skip" });
    const { count, problems } = await dataset.verify();
    assert.deepEqual([count, problems.map(({ path }) => path)], [6, [url + absent]]);
    assert.equal((await numbersOf(dataset)).length, 6);
    assert.deepEqual(dataset.warnings, []);
  }
});

test("name@N at a URL that has none of its shards is an error, even if damage is skipped", async (t) => {
  const { url, requests } = await serveFiles(t, shards(4));
  for (const name of ["trian@4", "train@4.gz", "train@5000"]) {
    await assert.rejects(open(url + name, { onDamage: "skip" }), { code: "io", reason: "file-not-found" });
  }
  assert.ok(requests.length < 40, `${requests.length} requests`);
});

test("decode says that it does not take an address", async (t) => {
  const { url } = await serveFiles(t, { "spec.pb": new Uint8Array([24, 4]) });
  await assertFails(["decode", `${url}spec.pb`], 2, /not a local file/);
});

const s3Error = (status, code, headers) => (_, response) =>
  response
    .writeHead(status, { "content-type": "application/xml", ...headers })
    .end(`<Error><Code>${code}</Code><Message>No</Message></Error>`);

const S3_REFUSALS = [
  [s3Error(400, "ExpiredToken"), "credentials", /expired/],
  [s3Error(403, "AccessDenied"), "access-denied", /s3:ListBucket/],
  [s3Error(301, "PermanentRedirect", { "x-amz-bucket-region": "eu-west-1" }), "wrong-region", /AWS_REGION.*eu-west-1/],
  [s3Error(503, "SlowDown", { "retry-after": "0" }), "server-busy", /SlowDown/],
  [(_, response) => response.end("<ListBucketResult><Contents><Key>data/a</Key>"), "connection-lost", /whole listing/],
];
for (const [answer, reason, message] of S3_REFUSALS) {
  test(`S3: ${reason}`, async (t) => {
    const server = await listen(answer);
    t.after(server.close);
    withVariables(t, { AWS_ENDPOINT_URL: server.url, AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: SECRET });
    await assert.rejects(open("s3://bucket/data/"), { code: "io", reason, message });
  });
}

test("S3: without AWS_REGION, the bucket's own region is used", async (t) => {
  withVariables(t, {});
  const answer = async (url) =>
    url.startsWith("https://bucket.s3.eu-west-1.amazonaws.com/")
      ? new Response(numberedRecords(3), { headers: { "content-length": "3000" } })
      : new Response(null, { status: 301, headers: { "x-amz-bucket-region": "eu-west-1" } });
  assert.deepEqual(await numbersIn("s3://bucket/data", { fetch: answer }), range(3));
});

test("Cloud Storage: a listing has pages, and an object may be decompressed as it is sent", async (t) => {
  const files = shards(3);
  const items = Object.entries(files).map(([name, bytes]) => ({
    name: `data/${name}`,
    size: String(gzipSync(bytes).length),
    contentEncoding: "gzip",
  }));
  const server = await listen((request, response) => {
    const { pathname, searchParams } = new URL(request.url, server.url);
    const page = Number(searchParams.get("pageToken"));
    if (request.headers.authorization !== `Bearer ${SECRET}`) response.writeHead(401).end();
    else if (pathname.endsWith("/o"))
      response.end(JSON.stringify({ items: [items[page]], nextPageToken: page < 2 ? `${page + 1}` : undefined }));
    else response.end(files[pathname.split("%2F")[1]]);
  });
  t.after(server.close);
  withVariables(t, { STORAGE_EMULATOR_HOST: server.url, GOOGLE_OAUTH_ACCESS_TOKEN: SECRET });
  assert.deepEqual(await numbersIn("gs://bucket/data/"), range(6));
  process.env.GOOGLE_OAUTH_ACCESS_TOKEN = "old";
  await assert.rejects(open("gs://bucket/data/"), { reason: "credentials", message: /expired/ });
  process.env.GOOGLE_OAUTH_ACCESS_TOKEN = "cut…";
  await assert.rejects(open("gs://bucket/data/"), { message: /^GOOGLE_OAUTH_ACCESS_TOKEN: has a line break/ });
});

test("Cloud Storage: a 403 is blamed on a permission only if the server gives no other cause", async (t) => {
  withVariables(t, { GOOGLE_OAUTH_ACCESS_TOKEN: SECRET });
  for (const [words, message] of [
    ["The billing account for the owning project is disabled in state closed", /state closed\)$/],
    ["reader does not have storage.objects.get access to the object", /needs the permission storage.objects.get/],
  ]) {
    const server = await listen((_, response) =>
      response.writeHead(403).end(JSON.stringify({ error: { message: words } })),
    );
    t.after(server.close);
    process.env.STORAGE_EMULATOR_HOST = server.url;
    await assert.rejects(open("gs://bucket/data"), { reason: "access-denied", message });
  }
});
