import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { open, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { fixture } from "../../support/command.js";
import { datasetCase } from "../../support/corpus.js";
import { invalidArgument, readPlain, scratchFolder } from "../../support/writing.js";

const scratch = scratchFolder();
const formats = [parquet];
const write = (path, source, more) => writeDataset(path, source, { format: "huggingface", formats, ...more });
const numbered = (count) => Array.from({ length: count }, (_, id) => ({ name: `row ${id}` }));

test("each split has its own shards, which keep the order", async () => {
  const path = scratch("shards");
  await write(path, { train: numbered(5), test: numbered(1) }, { shards: 2 });
  assert.deepEqual(
    readdirSync(`${path}/data`).sort(),
    ["test", "train"].flatMap((split) => [0, 1].map((shard) => `${split}-0000${shard}-of-00002.parquet`)),
  );
  assert.deepEqual(await readPlain(`${path}/data/train-00000-of-00002.parquet`, { formats }), numbered(3));
  assert.deepEqual(await readPlain(path, { formats, split: "train" }), numbered(5));
});

test("a name that Hugging Face cannot load is refused before anything is read", async () => {
  const unread = { [Symbol.iterator]: () => assert.fail("it was read") };
  for (const name of ["test-dev", "All", "a..b", "a.json.json.b"]) {
    await assert.rejects(write(scratch("names"), { [name]: unread }), invalidArgument(/cannot load a split named/));
  }
  assert.ok(!existsSync(scratch("names")));
});

test("only a folder of such shards is replaced", async () => {
  const path = scratch("replaced");
  await write(path, { old: numbered(2) });
  await assert.rejects(write(path, numbered(1)), { code: "exists" });
  await write(path, numbered(1), { overwrite: true });
  assert.deepEqual(readdirSync(`${path}/data`), ["train-00000-of-00001.parquet"]);
  writeFileSync(`${path}/README.md`, "A dataset card");
  await assert.rejects(write(path, numbered(3), { overwrite: true }), { code: "exists", message: /README\.md/ });
  assert.equal(readFileSync(`${path}/README.md`, "utf8"), "A dataset card");
});

test("a split that fails leaves no folder", async () => {
  const path = scratch("failed");
  await assert.rejects(write(path, { train: numbered(2), test: [{ name: ["a list"] }] }), { field: "name" });
  assert.ok(!existsSync(path));
});

test("one note lists what a format has no place for", async () => {
  const dataset = await open(datasetCase("images", fixture("../tfds")).path, { split: "train" });
  const notesOf = async (format) => (await writeDataset(scratch(format), dataset, { format, formats })).notes;
  const [note, ...others] = await notesOf("tfrecord");
  assert.match(note, /no place for the description.* or the class names of label$/);
  assert.deepEqual(others, []);
  for (const format of ["parquet", "arrow", "huggingface", "tfds"]) assert.equal(await notesOf(format), undefined);
});
