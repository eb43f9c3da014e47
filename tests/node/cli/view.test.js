import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { assertFails, fixture, scratchFolder, start } from "../../support/command.js";
import { serveFiles } from "../../support/file-server.js";
import { numberedRecords, numbersIn } from "../../support/numbered.js";

const scratch = scratchFolder();

async function view(t, ...args) {
  const child = start(["view", ...args, "--port", "0", "--no-open"]);
  t.after(() => child.kill());
  return new URL(String((await once(child.stdout, "data"))[0]));
}

/** `fetch` would tidy the path, and cannot set the Host. */
async function statusOf({ port }, path, headers) {
  const [response] = await once(get({ host: "127.0.0.1", port, path, headers, agent: false }), "response");
  return response.resume().statusCode;
}

async function filesAt(url) {
  const manifest = new URL(url.searchParams.get("manifest"), url);
  const { files } = await (await fetch(manifest)).json();
  return new Map(files.map((file) => [file.path, new URL(file.url, manifest)]));
}

test("view serves the viewer on loopback, under its own names only", async (t) => {
  const url = await view(t);
  assert.match(url.href, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  assert.match(await (await fetch(url)).text(), /<html/);
  assert.equal(await statusOf(url, "/", { host: `localhost:${url.port}` }), 200);
  assert.equal(await statusOf(url, "/", { host: `localhost.example:${url.port}` }), 403);
  assert.equal(await statusOf(url, "/../cli.js"), 403);
  assert.equal(await statusOf(url, "/dataset/manifest.json"), 404);
  assert.equal((await fetch(url, { method: "POST" })).status, 405);
  await assertFails(["view", "--port", url.port, "--no-open"], 1, /in use/);
});

test("view PATH serves that dataset, and nothing that lies beside it", async (t) => {
  const folder = join(scratch, "a #1 100%");
  cpSync(fixture("save-three-shards/dataset"), folder, { recursive: true });
  for (const path of [join(folder, "notes.txt"), join(scratch, "notes.txt")]) writeFileSync(path, "private");
  const url = await view(t, folder);
  assert.equal(url.search, "?manifest=dataset/manifest.json");
  const files = await filesAt(url);
  assert.equal(files.size, 5);
  assert.equal(await (await open(files)).count(), 9);
  for (const path of ["notes.txt", "../notes.txt", "..%2Fnotes.txt", "%"]) {
    assert.equal(await statusOf(url, `/dataset/files/${path}`), 404);
  }
  assert.equal(await statusOf(url, "/dataset/manifest.json", { host: "example.test" }), 403);
});

test("view FILE serves it in ranges, never as a page, whatever it holds", async (t) => {
  const path = join(scratch, ".spec #é.html");
  cpSync(fixture("save-range/dataset/dataset_spec.pb"), path);
  const [[name, url], ...others] = await filesAt(await view(t, path));
  assert.deepEqual([name, others], [".spec #é.html", []]);
  const response = await fetch(url, { headers: { range: "bytes=2-4" } });
  assert.deepEqual([response.status, response.headers.get("content-type")], [206, "application/octet-stream"]);
  assert.deepEqual(Buffer.from(await response.arrayBuffer()), readFileSync(path).subarray(2, 5));
});

test("view URL relays the files, with the header that the page never sees", async (t) => {
  const shards = {
    "train-00000-of-00002": numberedRecords(3),
    "train-00001-of-00002": numberedRecords(2, { first: 3 }),
  };
  const { url } = await serveFiles(t, shards, {
    intercept: (_, response) => response.req.headers["x-token"] !== "a" && response.writeHead(401).end(),
  });
  const files = await filesAt(await view(t, `${url}train@2`, "--header", "X-Token: a"));
  assert.deepEqual(await numbersIn([...files.values()]), [0, 1, 2, 3, 4]);
});

test("view refuses a path that is not there", () => assertFails(["view", "nowhere", "--no-open"], 1, /nowhere/));

test("the page is told why a relayed file cannot be read", async (t) => {
  const files = { data: numberedRecords(3) };
  const { url } = await serveFiles(t, files);
  const [relayed] = (await filesAt(await view(t, `${url}data`))).values();
  files.data = numberedRecords(4);
  await assert.rejects(open(relayed), { code: "io", message: /the file has changed/ });
});
