import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { serveFiles } from "../../support/file-server.js";
import { numberedRecords, numbersOf } from "../../support/numbered.js";

const files = { "part-0": numberedRecords(2), "part-1": numberedRecords(1, { first: 2 }) };

test("a named folder gives its files any path", async () => {
  const dataset = await open({
    path: "../a/",
    files: Object.entries(files).map(([path, content]) => ({ path, content })),
  });
  assert.deepEqual(
    [dataset.location, ...dataset.files.map(({ path }) => path)],
    ["../a/", "../a/part-0", "../a/part-1"],
  );
  assert.deepEqual(await numbersOf(dataset), [0, 1, 2]);
});

test("a URL that has its size is requested only when it is read, and must have that size", async (t) => {
  const { url, requests } = await serveFiles(t, files);
  const named = (path, size = files[path].length) => ({ path, content: new URL(path, url), size });
  const dataset = await open({ path: "a", files: [named("part-0"), named("part-1"), named("README.md", 1)] });
  assert.deepEqual(await numbersOf(dataset), [0, 1, 2]);
  assert.ok(requests.every(({ path }) => path in files));
  await assert.rejects(open(named("part-0", 1)), { reason: "file-changed" });
  await assert.rejects(open(named("part-0", -1)), { code: "invalid-argument" });
});
