// A split in which each value of a field has its share in every part.
import assert from "node:assert/strict";
import { test } from "node:test";
import { range } from "../../support/numbered.js";
import { datasetOf, indexesOf } from "./elements.js";

const WEIGHTS = { train: 80, val: 10, test: 10 };

async function partsOf(labels, options) {
  const dataset = await datasetOf(labels.map((label) => ({ label: [BigInt(label)] })));
  return Promise.all(Object.values(dataset.split(WEIGHTS, { stratify: "label", ...options })).map(indexesOf));
}

test("each value has its share, rounded up or down, and a rare one is in every part", async () => {
  const sizes = [2000, 30, 97, 6, 1];
  const labels = sizes.flatMap((size, label) => range(size).fill(label));
  const parts = await partsOf(labels, { seed: 1 });
  assert.deepEqual(
    parts.flat().sort((a, b) => a - b),
    range(labels.length),
  );
  for (const [label, size] of sizes.entries()) {
    const counts = parts.map((indexes) => indexes.filter((index) => labels[index] === label).length);
    Object.values(WEIGHTS).forEach((weight, part) => assert.ok(Math.abs(counts[part] - (size * weight) / 100) < 1));
    if (size === 6) assert.deepEqual(counts, [4, 1, 1]);
  }
  assert.deepEqual(await partsOf(labels, { seed: 1 }), parts);
  assert.notDeepEqual(await partsOf(labels, { seed: 2 }), parts);
});

test("the whole parts keep their shares when every value is rare", async () => {
  for (const size of [1, 2, 6]) {
    const parts = await partsOf(range(600).map((index) => Math.floor(index / size)));
    [480, 60, 60].forEach((share, part) => assert.ok(Math.abs(parts[part].length - share) <= 3, `${size}`));
  }
});

test("without a seed the elements of each value are consecutive", async () => {
  assert.deepEqual(await partsOf(range(20).map((index) => index % 2)), [range(16), [16, 17], [18, 19]]);
});

test("`by` points to it, and cannot be combined with it", async () => {
  const dataset = await datasetOf([{ label: [1n] }, { label: [1n] }]);
  await assert.rejects(dataset.split(WEIGHTS, { by: "label" }).train.count(), /use `stratify`/);
  assert.throws(() => dataset.split(WEIGHTS, { by: "label", stratify: "label" }), /only one/);
});
