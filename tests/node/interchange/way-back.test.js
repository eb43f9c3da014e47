// Parquet, Arrow and Hugging Face files record what their columns were. TensorFlow gave the expected specs and values.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, tensor, writeDataset } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { arrow, parquet } from "tfdata-wasm/parquet";
import { fixture } from "../../support/command.js";
import { collect, datasetCase, datasetCases, digestOf, expectedDigest, linesOf } from "../../support/corpus.js";
import { scratchFolder } from "../../support/writing.js";

const scratch = scratchFolder();
const formats = [parquet, arrow, arrayRecord];

let outputs = 0;
async function converted(dataset, format, openOptions) {
  const path = scratch(`output_${outputs++}`);
  await writeDataset(path, dataset, { format, formats });
  return open(path, { formats, ...openOptions });
}

async function assertValues(dataset, expected) {
  assert.equal(digestOf(await linesOf(dataset), expected.ordered !== false), expectedDigest(expected));
}

// In the one that is left out, a component changes its rank, which no column can hold.
const saved = datasetCases().filter(({ error, spec, name }) => !error && spec && name !== "save-variable-shapes");

for (const expected of saved) {
  test(`${expected.name} has its spec and its values after Parquet and Arrow, and saved again`, async () => {
    const original = await open(expected.path);
    for (const format of ["parquet", "arrow"]) {
      const table = await converted(original, format);
      for (const dataset of [table, await converted(table, "saved-dataset")]) {
        assert.deepEqual(dataset.spec, original.spec);
        await assertValues(dataset, expected);
      }
    }
  });
}

for (const expected of datasetCases(fixture("../tfds"))) {
  test(`${expected.name} has its features and its values after Hugging Face`, async () => {
    const [[split, values]] = Object.entries(expected.splits);
    const original = await open(expected.path, { split, formats });
    const hub = await converted(original, "huggingface");
    const [direct, back] = [await converted(original, "tfds"), await converted(hub, "tfds")];
    for (const dataset of [hub, back]) {
      assert.deepEqual([dataset.spec, dataset.classNames], [original.spec, original.classNames]);
      await assertValues(dataset, values);
    }
    const features = ({ files }) => JSON.parse(readFileSync(join(files[0].path, "../features.json"), "utf8"));
    assert.deepEqual(features(back), features(direct));
  });
}

test("a feature that was stored as its one value is a list again, also after a second table", async () => {
  const examples = [
    { id: [1n], name: ["a"], tags: ["x", "y"] },
    { id: [2n], tags: ["z"] },
  ];
  const original = await converted(examples, "tfrecord");
  const table = await converted(await converted(original, "parquet"), "arrow");
  assert.deepEqual(await linesOf(table), await linesOf(original));
});

test("the objects of an iterable keep their nulls, and their tensors' dtypes and shapes", async () => {
  const grid = tensor([[1, 2]], { dtype: "bfloat16" });
  const table = await converted(
    [
      { grid, name: "a" },
      { grid, name: null },
    ],
    "parquet",
  );
  assert.deepEqual(await table.get(1), { grid, name: null });
});

test("selected fields and batches of a restored table are those of the original", async () => {
  for (const name of ["save-nested", "save-ragged", "save-sparse", "save-optional"]) {
    const { path } = datasetCase(name);
    const original = await open(path);
    const table = await converted(original, "parquet");
    assert.deepEqual(await collect(table.batches({ size: 2 })), await collect(original.batches({ size: 2 })), name);
    for (const key of Array.isArray(await original.get(0)) ? [] : Object.keys(await original.get(0))) {
      const selected = await open(table.location, { formats, select: [key] });
      assert.deepEqual(await linesOf(selected), await linesOf(await open(path, { select: [key] })), `${name} ${key}`);
    }
  }
});
