// A conversion keeps every value or is refused, so `diffDatasets` must call each one that succeeds equal.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { diffDatasets, open, writeDataset } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { arrow, parquet } from "tfdata-wasm/parquet";
import { scratchFolder } from "../../support/command.js";
import { datasetCases } from "../../support/corpus.js";

const FIXTURES = join(import.meta.dirname, "../../fixtures");
const formats = [arrayRecord, parquet, arrow];
const folder = scratchFolder();

/** The number of cases that each format must at least accept. Not all can hold a tuple or a sparse tensor. */
const OUTPUTS = { jsonl: 80, "saved-dataset": 75, parquet: 80, huggingface: 80, tfds: 70, tfrecord: 35 };
const NO_DIFFERENCE = {
  equal: true,
  onlyInFirst: 0,
  onlyInSecond: 0,
  fields: { onlyInFirst: [], onlyInSecond: [] },
  differences: [],
};

const cases = [
  ...datasetCases().filter(({ error }) => !error),
  ...datasetCases(join(FIXTURES, "tfds")).map((found) => ({ ...found, split: Object.keys(found.splits)[0] })),
  ...["chat.jsonl", "pandas.csv", "boxes.tfrecord"].map((name) => ({
    name,
    path: join(FIXTURES, "conversions", name),
  })),
];

function refused(error) {
  if (!["unsupported", "invalid-argument"].includes(error.code)) throw error;
}

for (const [format, leastAccepted] of Object.entries(OUTPUTS)) {
  test(`every fixture equals its copy as ${format}`, async () => {
    let accepted = 0;
    for (const [number, { name, path, split }] of cases.entries()) {
      const original = await open(path, { split, formats });
      const inBoth = await original.count();
      if (inBoth === 0) continue;
      const out = join(folder, `${format.replace("-", "_")}_${number}`);
      if (!(await writeDataset(out, original, { format, formats: [parquet] }).catch(refused))) continue;
      accepted++;
      const copy = await open(out, { formats, kind: format === "jsonl" ? format : undefined });
      assert.deepEqual(await diffDatasets(original, copy), { ...NO_DIFFERENCE, inBoth }, name);
      assert.deepEqual(await diffDatasets(copy, original, { unordered: true }), { ...NO_DIFFERENCE, inBoth }, name);
    }
    assert.ok(accepted >= leastAccepted, `only ${accepted} were accepted`);
  });
}

test("a copy of a TFDS split's records is compared with the features that the split stores", async () => {
  const episodes = await open(join(FIXTURES, "selecting/rlds"), { split: "train" });
  const out = join(folder, "episodes.tfrecord");
  await writeDataset(out, episodes, { format: "tfrecord" });
  const { inBoth, fields } = await diffDatasets(episodes.slice(1), await open(out), { unordered: true });
  assert.deepEqual([inBoth, fields], [7, NO_DIFFERENCE.fields]);
});
