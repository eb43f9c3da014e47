// The splits of one output have one schema and one numbering of their classes.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listSplits, open, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { fixture } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { folderWith } from "../../support/numbered.js";
import { PNG } from "../../support/pictures.js";

const formats = [parquet];
const photos = (...classes) => open(new Map(classes.map((name) => [`${name}/1.png`, PNG])));
const csv = (text) => open({ path: "a.csv", content: Buffer.from(text) });

async function written(splits, format) {
  const files = new Map();
  await writeDataset(files, splits, { format, formats });
  return files;
}

async function labelsOf(files, split) {
  const dataset = await open(files, { split, formats });
  return [dataset.classNames[0].names, (await collect(dataset)).map(({ label }) => Number(label.data[0]))];
}

for (const format of ["tfds", "huggingface"]) {
  test(`${format} numbers the classes alike, although each split lacks one`, async () => {
    const files = await written({ train: await photos("cat", "dog"), test: await photos("ant", "dog") }, format);
    assert.deepEqual(await labelsOf(files, "train"), [
      ["ant", "cat", "dog"],
      [1, 2],
    ]);
    assert.deepEqual(await labelsOf(files, "test"), [
      ["ant", "cat", "dog"],
      [0, 2],
    ]);
  });
}

test("stored records are renumbered too, also after a rename", async () => {
  const stored = async (...classes) =>
    open(await written(await photos(...classes), "tfds"), { rename: { label: "kind" } });
  const files = await written({ a: await stored("dog"), b: await stored("cat", "dog") }, "tfrecord");
  assert.deepEqual([...(await (await open(files.get("a"))).get(0)).kind.data], [1n]);
});

test("a feature has one kind in all the splits", async () => {
  const files = await written({ a: await csv("x,y\n1,1\n"), b: await csv("x,y\n0.5,2\n") }, "tfrecord");
  const { x, y } = await (await open(files.get("a"))).get(0);
  assert.deepEqual([x.data, y.data], [Float32Array.of(1), BigInt64Array.of(1n)]);
  const mixed = { a: await csv("zip\n12345\n"), b: await csv("zip\n01234\n") };
  await assert.rejects(written(mixed, "tfrecord"), { field: "zip", message: /text in one split.*`dtypes`/ });
});

test("a single dataset keeps the name of its split, or becomes train", async () => {
  const nameOf = async (dataset) => listSplits(await written(dataset, "huggingface"), { formats });
  const images = (split) => open(fixture("../tfds/images"), { split });
  assert.deepEqual(await nameOf((await images("test[:50%]")).slice(0, 1)), ["test"]);
  assert.deepEqual(await nameOf(await images("test+train")), ["train"]);
  assert.deepEqual(await nameOf(await open(new Map([["val.csv", Buffer.from("x\n1\n")]]))), ["val"]);
  assert.deepEqual(await nameOf(await csv("x\n1\n")), ["train"]);
});

test("a split that fails leaves no folder, not even the dataset's", async (t) => {
  const folder = folderWith(t);
  const splits = { train: await csv("x\n1\n"), test: await csv("x\n1\n1,2\n") };
  await assert.rejects(writeDataset(join(folder, "data/rows"), splits, { format: "tfds" }), { code: "malformed" });
  assert.deepEqual(readdirSync(folder), []);
});
