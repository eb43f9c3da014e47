import assert from "node:assert/strict";
import { test } from "node:test";
import { open, partitionsOf, saveDataset, tensor, toTfRecord } from "tfdata-wasm";
import { range } from "../../support/numbered.js";

const fileOf = async (rows) => new Uint8Array(await new Response(toTfRecord(rows)).arrayBuffer());
const eachOf = (partitions, read) => Promise.all(range(partitions.length).map((at) => read(partitions.get(at))));
const partialsOf = (partitions) => eachOf(partitions, (partition) => partition.partialSummary());

// A sum of rounded parts would lose the ones, and the mean of the seven scores is 3 / 7.
const rows = [1, 2 ** 100, 1, -(2 ** 100), 2 ** 100, -(2 ** 100), 1].map((score) => ({
  score: Float32Array.of(score),
}));
const files = await Promise.all([rows.slice(0, 1), rows.slice(1, 5), rows.slice(5)].map(fileOf));

for (const [order, minIndex] of [
  ["sequential", 3],
  ["interleaved", 2],
]) {
  test(`merged partial summaries are the summary of one ${order} pass`, async () => {
    const dataset = await open(files, { order });
    const partitions = partitionsOf(dataset);
    const merged = partitions.mergeSummaries(structuredClone(await partialsOf(partitions)).reverse());
    assert.deepEqual(merged, await dataset.summary());
    assert.deepEqual([merged.count, merged.fields[0].mean, merged.fields[0].minIndex], [7, 3 / 7, minIndex]);
  });
}

test("each partition counts and verifies its own file", async () => {
  const partitions = partitionsOf(await open([...files.slice(0, 2), files[2].subarray(0, -1)]));
  const results = await eachOf(partitions, (partition) => partition.verify());
  assert.deepEqual(
    results.map(({ ok, count }) => `${ok} ${count}`),
    ["true 1", "true 4", "false 1"],
  );
  assert.equal(await partitions.get(1).count(), 4);
  assert.equal(partitions.mergeCounts([1, 4, 2]), 7);
});

test("a saved dataset's shards are merged in the order in which it was written", async () => {
  const folder = new Map();
  const elements = range(10).map((id) => tensor(BigInt(id === 7 ? 99 : id)));
  await saveDataset(folder, elements, { shards: 3 });
  const partitions = partitionsOf(await open(folder));
  assert.equal(partitions.mergeSummaries(await partialsOf(partitions)).fields[0].maxIndex, 7);
  assert.equal(partitions.mergeCounts([4, 3, 3]), 10);
  assert.equal(partitions.mergeCounts([4, 3, 2]), null);
});

test("a selection, a stream and a shard of each file have no partitions", async () => {
  assert.equal(partitionsOf((await open(files)).slice(1)), null);
  assert.equal(partitionsOf(await open(toTfRecord(rows))), null);
  assert.equal(partitionsOf(await open(files, { shard: { index: 0, count: 4 } })), null);
});

test("more fields than a summary holds are not merged", async () => {
  const wide = (prefix) => fileOf([Object.fromEntries(range(6000).map((index) => [prefix + index, [1n]]))]);
  const partitions = partitionsOf(await open([await wide("a"), await wide("b")]));
  assert.equal(partitions.mergeSummaries(await partialsOf(partitions)), null);
});

test("a merge needs one intact result from each partition", async () => {
  const partitions = partitionsOf(await open(files));
  const [a, b, c] = await partialsOf(partitions);
  for (const partials of [[a, b], [a, b, b], [a, b, null], [a, b, { ...c, totals: "{}" }], undefined]) {
    assert.throws(() => partitions.mergeSummaries(partials), { code: "invalid-argument" });
  }
  assert.throws(() => partitions.mergeCounts([1, 4]), { code: "invalid-argument" });
  assert.throws(() => partitions.get(3), { code: "invalid-argument" });
});
