import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { open } from "tfdata-wasm";
import { listen, serveFolder } from "../../support/browser.js";
import { serveFiles } from "../../support/file-server.js";
import { filesBelow, numberOf, numberedRecords, numbersIn, numbersOf, range } from "../../support/numbered.js";

const COUNT = 5000;
const data = numberedRecords(COUNT);
const versioned = { etag: '"1"' };
const sentBy = (requests) => requests.reduce((sum, { sent }) => sum + sent, 0);

async function untilAllClosed(requests) {
  while (requests.some(({ open }) => open)) await setTimeout(5);
}

const SERVERS = {
  "with ranges": [{}, data.length],
  "that caps its ranges": [{ maxRange: 300_000 }, data.length],
  "with no ranges": [{ ranges: false }, data.length],
  "with no ranges and no length": [{ ranges: false, chunked: true }, null],
  "that encodes whole answers": [{ gzip: "live" }, data.length],
  "that encodes every answer": [{ gzip: "live", ranges: false }, null],
  "that cuts ranges from an encoded file": [{ gzip: "stored" }, null],
};

for (const [label, [habits, size]] of Object.entries(SERVERS)) {
  test(`a server ${label}`, async (t) => {
    const { url } = await serveFiles(t, { data, empty: Buffer.alloc(0) }, habits);
    const dataset = await open(`${url}data?signature=1`);
    assert.deepEqual(dataset.files, [{ path: `${url}data?signature=1`, size }]);
    assert.deepEqual(await numbersOf(dataset), range(COUNT));
    assert.equal(numberOf(await dataset.get(-2)), COUNT - 2);
    assert.deepEqual(await numbersIn(new URL("empty", url)), []);
  });
}

test("Node reads every member of a gzip file that is served with Content-Encoding: gzip", async (t) => {
  const members = Buffer.concat([gzipSync(data.subarray(0, 1e6)), gzipSync(data.subarray(1e6))]);
  const { url } = await serveFiles(t, { members }, { headers: { "content-encoding": "gzip" } });
  assert.deepEqual(await numbersIn(`${url}members`), range(COUNT));
});

test("ranges are bounded, grow over a pass, and stay small for get()", async (t) => {
  const large = numberedRecords(4000, { recordBytes: 10_000 });
  const { url, requests } = await serveFiles(t, { large });
  const dataset = await open(`${url}large`);
  assert.equal(await dataset.count(), 4000);
  assert.ok(requests.every(({ range }) => /^bytes=\d+-\d+$/.test(range)));
  assert.ok(requests.length < 25, `${requests.length} requests`);
  assert.ok(sentBy(requests) < 1.1 * large.length);
  await dataset.get(-1);
  requests.length = 0;
  assert.equal(numberOf(await dataset.get(2345)), 2345);
  assert.ok(sentBy(requests) < large.length / 20, `${sentBy(requests)} bytes`);
});

test("with no ranges, opening and a pass take one request", async (t) => {
  const { url, requests } = await serveFiles(t, { data }, { ranges: false });
  assert.deepEqual(await numbersIn(`${url}data`), range(COUNT));
  assert.equal(requests.length, 1);
});

test("a response that no pass comes for is let go, and asked for again", async (t) => {
  const habits = { ranges: false, stallAfter: ({ index }) => (index === 0 ? 4e6 : undefined) };
  const { url, requests } = await serveFiles(t, { data }, habits);
  const dataset = await open(`${url}data`);
  await untilAllClosed(requests);
  assert.deepEqual(await numbersOf(dataset), range(COUNT));
});

test("redirects are followed, and a passing failure is tried again", async (t) => {
  const intercept = ({ path, index }, response) =>
    (index % 5 === 2 && response.writeHead(503, { "retry-after": "0" }).end()) ||
    (path === "old" && response.writeHead(302, { location: "/data" }).end());
  const { url } = await serveFiles(t, { data }, { intercept });
  assert.deepEqual(await numbersIn(`${url}old`), range(COUNT));
});

test("a dropped connection is resumed", async (t) => {
  const once = ({ index }) => (index === 0 ? 3e6 : undefined);
  for (const habits of [
    { dropAfter: () => 700_000 },
    { ranges: false, headers: versioned, dropAfter: once },
    { ranges: false, headers: versioned, gzip: "live", dropAfter: once },
  ]) {
    const { url, requests } = await serveFiles(t, { data }, habits);
    assert.deepEqual(await numbersIn(`${url}data`), range(COUNT));
    assert.ok(requests.length > 1);
  }
});

test("a drop that cannot be resumed is an error, though it falls between records", async (t) => {
  for (const habits of [{}, { chunked: true }, { gzip: "live" }, { headers: versioned }]) {
    const { url } = await serveFiles(t, { data }, { ranges: false, dropAfter: () => 3e6, ...habits });
    const lost = { code: "io", path: `${url}data`, message: /connection was lost at byte/ };
    await assert.rejects(numbersIn(`${url}data`, { onDamage: "skip" }), lost);
  }
  const { url } = await serveFiles(t, { data }, { dropAfter: () => 3e6 });
  await assert.rejects(numbersIn(await fetch(`${url}data`)), { code: "io", message: /connection was lost/ });
});

test("a file that changes on the server is an error", async (t) => {
  const changes = [
    [{ etag: '"1"' }, { etag: '"2"' }, data],
    [{ "last-modified": new Date(0).toUTCString() }, { "last-modified": new Date(1e6).toUTCString() }, data],
    [{}, {}, data.subarray(0, 4e6)],
  ];
  for (const ranges of [true, false]) {
    for (const [before, after, content] of changes) {
      const [files, habits] = [{ data }, { ranges, headers: before }];
      const dataset = await open(`${(await serveFiles(t, files, habits)).url}data`);
      await numbersOf(dataset);
      [files.data, habits.headers] = [content, after];
      await assert.rejects(numbersOf(dataset), { code: "io", message: /changed since it was opened/ });
    }
  }
});

test("an abort or a break ends requests that are under way", async (t) => {
  for (const ranges of [true, false]) {
    const stallAfter = ({ range }) => (ranges ? (parseInt(range.slice(6)) > 2e6 ? 1 : undefined) : 3e6);
    const { url, requests } = await serveFiles(t, { data }, { ranges, stallAfter });
    await assert.rejects(numbersIn(`${url}data`, { signal: AbortSignal.timeout(200) }), { name: "TimeoutError" });
    for await (const element of await open(`${url}data`)) if (numberOf(element) === 1500) break;
    await untilAllClosed(requests);
  }
  const silent = await serveFiles(t, {}, { intercept: () => true });
  await assert.rejects(open(silent.url, { signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
  await untilAllClosed(silent.requests);
});

test("a Map of URLs is a folder", async (t) => {
  const folder = join(import.meta.dirname, "../../fixtures/datasets/save-three-shards/dataset");
  const server = await serveFolder(folder);
  t.after(() => server.close());
  const urls = new Map(filesBelow(folder).map((path) => [path, new URL(path, server.url)]));
  const [remote, local] = await Promise.all([open(urls), open(folder)]);
  assert.deepEqual(await remote.summary(), await local.summary());
  assert.deepEqual(await remote.get(-1), await local.get(-1));

  const shard = [...urls.keys()].find((path) => path.endsWith(".snapshot"));
  urls.set(shard, new URL("absent", server.url));
  await assert.rejects(async () => (await open(urls)).count(), { code: "io", message: /absent: .* 404/ });
});

test("many URLs are asked for a few at a time", async (t) => {
  const files = Object.fromEntries(range(60).map((first) => [`part-${first}`, numberedRecords(1, { first })]));
  let [waiting, most] = [0, 0];
  const server = await listen(async (request, response) => {
    most = Math.max(most, ++waiting);
    await setTimeout(2);
    waiting--;
    response.end(files[request.url.slice(1)]);
  });
  t.after(() => server.close());
  const urls = new Map(Object.keys(files).map((name) => [name, new URL(name, server.url)]));
  assert.deepEqual(await numbersIn(urls), range(60));
  assert.deepEqual(await numbersIn([...urls.values()].reverse()), range(60).reverse());
  assert.ok(most > 1 && most <= 8, `${most} at once`);
});

test("a saved dataset's URL gets the advice to pass a Map", async (t) => {
  const intercept = ({ path }, response) =>
    (path === "listed" && response.writeHead(301, { location: "/listed/" }).end()) ||
    (path === "listed/" && response.writeHead(200, { "content-type": "text/html" }).end("<html>an index</html>"));
  const { url } = await serveFiles(t, {}, { intercept });
  for (const path of ["train", "train/", "listed", "train/snapshot.metadata"]) {
    await assert.rejects(open(url + path), { name: "TfDataError", message: /cannot be listed: pass a Map/ });
  }
});

test("a server that hangs up on every request is an io error", async (t) => {
  const { url } = await serveFiles(t, {}, { intercept: (_, response) => response.destroy() });
  await assert.rejects(open(`${url}data`), { code: "io", path: `${url}data`, message: /request failed/ });
});
