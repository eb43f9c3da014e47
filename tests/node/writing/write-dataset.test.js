// What `writeDataset` does for every format. Most tests use JSON lines, whose bytes are easy to state.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exportDataset, open, outputFormats, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { filesBelow, folderWith } from "../../support/numbered.js";
import { idFile } from "../reading/files.js";

const format = "jsonl";
const lines = (...ids) => ids.map((id) => `{"id":[${id}]}\n`).join("");

test("writes a dataset to a file, and replaces that only if asked", async (t) => {
  const [path, dataset] = [join(folderWith(t), "out"), await open(idFile(0, 3))];
  assert.deepEqual(await writeDataset(path, dataset, { format }), { count: 3 });
  await assert.rejects(writeDataset(path, [], { format }), { code: "exists", reason: "output-exists" });
  assert.equal(readFileSync(path, "utf8"), lines(0, 1, 2));
  assert.deepEqual(await writeDataset(path, [], { format, overwrite: true }), { count: 0 });
  assert.equal(readFileSync(path, "utf8"), "");
});

test("writes each split under its name", async () => {
  const [files, dataset] = [new Map(), await open(idFile(0, 4))];
  const texts = () => Array.from(files, ([name, bytes]) => [name, Buffer.from(bytes).toString()]).sort();
  const written = await writeDataset(files, dataset.split({ a: 3, b: 1 }), { format });
  assert.deepEqual(written, { count: 4, splits: { a: 3, b: 1 } });
  assert.deepEqual(texts(), Object.entries({ a: lines(0, 1, 2), b: lines(3) }));
  await writeDataset(files, { a: [], b: dataset.slice(0, 1) }, { format, overwrite: true });
  assert.deepEqual(texts(), Object.entries({ a: "", b: lines(0) }));
  await assert.rejects(writeDataset(files, { a: [] }, { format, overwrite: true }), /holds b, .*never replaced/);
});

test("leaves nothing behind if the source fails", async (t) => {
  const folder = folderWith(t);
  const cut = await open(idFile(0, 3).subarray(0, -2));
  await assert.rejects(writeDataset(join(folder, "out"), { a: [], b: cut }, { format }), { code: "truncated" });
  assert.deepEqual(filesBelow(folder), []);
});

test("does not replace its input after an option that allows a loss", async (t) => {
  const path = join(folderWith(t, { a: idFile(0, 3) }), "a");
  const writing = writeDataset(path, await open(path), { format, roundFloats: true, overwrite: true });
  await assert.rejects(writing, { reason: "replaces-input", message: /`roundFloats`/ });
});

test("names the argument that is wrong", async () => {
  for (const [field, source, options] of [
    ["options", [], undefined],
    ["format", [], { format: "xml" }],
    ["compression", [], { format, compression: "brotli" }],
    ["shards", [], { format, shards: 2 }],
    ["overwite", [], { format, overwite: true }],
    ["source", Promise.resolve([]), { format }],
    ["source", {}, { format }],
    ["source", { "../a": [] }, { format }],
    ["source", { a: [], A: [] }, { format }],
    ["source.a", { a: 1 }, { format }],
  ]) {
    await assert.rejects(writeDataset(new Map(), source, options), { code: "invalid-argument", field });
  }
});

test("the table says how a format is written", () => {
  const { extensions, isFolder, isText, maxShards } = outputFormats().find(({ name }) => name === format);
  assert.deepEqual([extensions, isFolder, isText, maxShards], [["jsonl", "ndjson"], false, true, 0]);
});

for (const { name, compressions } of outputFormats().filter(({ isFolder }) => !isFolder)) {
  test(`exportDataset gives the bytes that are written as ${name}`, async (t) => {
    const [path, dataset] = [join(folderWith(t), "out"), await open(idFile(0, 5000))];
    const options = { format: name, formats: [parquet], compression: compressions.at(-1) };
    await writeDataset(path, dataset, options);
    const exported = await new Response(exportDataset(dataset, options)).arrayBuffer();
    assert.ok(readFileSync(path).equals(new Uint8Array(exported)));
  });
}

test("more parts of a split take no more reading", async () => {
  const file = idFile(0, 5000);
  const bytesRead = async (parts) => {
    let total = 0;
    const counting = new (class extends Blob {
      slice(start, end) {
        const slice = super.slice(start, end);
        total += slice.size;
        return slice;
      }
    })([file]);
    const weights = Object.fromEntries(Array.from({ length: parts }, (_, part) => [`part${part}`, 1]));
    await writeDataset(new Map(), (await open(counting)).split(weights, { seed: 1 }), { format: "tfrecord" });
    return total;
  };
  const forTwo = await bytesRead(2);
  assert.ok(forTwo >= file.length);
  assert.equal(await bytesRead(20), forTwo);
});
