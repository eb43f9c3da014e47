// Slicing, filtering, shuffling and splitting, compared with the same steps on an array.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { open, saveDataset, toTfRecord, writeTfRecord } from "tfdata-wasm";
import { collect, datasetCases, lineOf, linesOf } from "../../support/corpus.js";
import { folderWith, numberedRecords, numbersOf } from "../../support/numbered.js";
import { Random } from "../../support/random-datasets.js";
import { bytesOf, example, framed, idFile, intFeature, number, range } from "../reading/files.js";

const idOf = ({ id }) => Number(id.data[0]);
const idsOf = async (dataset) => (await collect(dataset)).map(idOf);
const ascending = (numbers) => numbers.toSorted((a, b) => a - b);

/** A shuffle depends only on the seed and the positions, so its order can be applied to an array. */
async function shuffled(array, seed) {
  const positions = await idsOf((await open(idFile(0, array.length), { records: "example" })).shuffle({ seed }));
  return positions.map((position) => array[position]);
}

test("a chain of operations equals the same steps on an array", async () => {
  for (let seed = 0; seed < 60; seed++) {
    const random = new Random(seed);
    let expected = range(0, 1 + random.below(seed % 6 ? 60 : 3000));
    const cut = 1 + random.below(expected.length);
    let dataset = await open([idFile(0, cut), idFile(cut, expected.length)]);
    for (let step = 0; step < 4; step++) {
      const [a, b] = random.list(2, () => random.below(2 * expected.length + 3) - expected.length);
      const operations = [
        () => [dataset.slice(a, b), expected.slice(a, b)],
        () => [dataset.slice(a), expected.slice(a)],
        () => [dataset.filter(`id > ${a} || $index < ${b}`), expected.filter((id, index) => id > a || index < b)],
        () => [dataset.filter((row, index) => (idOf(row) + index) % 3), expected.filter((id, at) => (id + at) % 3)],
        async () => [dataset.shuffle({ seed }), await shuffled(expected, seed)],
      ];
      [dataset, expected] = await operations[random.below(operations.length)]();
    }
    assert.deepEqual(await idsOf(dataset), expected, `seed ${seed}`);
    assert.equal(await dataset.count(), expected.length);
    assert.equal((await dataset.summary()).count, expected.length);
    assert.deepEqual(await dataset.verify(), { ok: true, count: expected.length, problems: [] });
    assert.deepEqual(
      (await collect(dataset.storedElements())).map(({ index }) => index),
      expected,
    );
    const batches = await collect(dataset.batches({ size: 7 }));
    assert.deepEqual(
      batches.flatMap(({ columns }) => Array.from(columns.id.values.data, Number)),
      expected,
    );
    assert.ok(batches.slice(0, -1).every(({ size }) => size === 7));
    if (expected.length > 0) assert.equal(idOf(await dataset.get(-1)), expected.at(-1));
    await assert.rejects(dataset.get(expected.length), { reason: "index-out-of-range" });
  }
});

test("every kind of dataset can be selected from, and written again", async () => {
  for (const { name, path } of datasetCases().filter(({ error }) => !error)) {
    const dataset = await open(path);
    const lines = await linesOf(dataset);
    const selection = dataset.filter("$index != 1").shuffle({ seed: 5 }).slice(0, 4);
    const expected = (await shuffled(lines.toSpliced(1, 1), 5)).slice(0, 4);
    assert.deepEqual(await linesOf(selection), expected, name);
    assert.deepEqual([selection.spec, selection.records], [dataset.spec, dataset.records]);
    if (expected.length === 0) continue;
    const copy = dataset.records ? toTfRecord(selection) : new Map();
    if (!dataset.records) await saveDataset(copy, selection);
    assert.deepEqual(await linesOf(await open(copy, { records: dataset.records ?? undefined })), expected, name);
  }
});

test("a TFDS split can be filtered by a nested field", async () => {
  const dataset = await open(new URL("../../fixtures/tfds/episodes", import.meta.url), { split: "train" });
  const episodes = await collect(dataset);
  const length = episodes[0].steps.reward.data.length;
  const expected = episodes.filter(({ steps }) => steps.reward.data.length === length);
  assert.deepEqual(await linesOf(dataset.filter(`len(steps.reward) == ${length}`)), expected.map(lineOf));
});

test("the parts of a split are disjoint, keep the order, add up to the whole, and have exact sizes", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const random = new Random(seed);
    const count = 1 + random.below(seed % 8 ? 50 : 4000);
    const weights = random.list(1 + random.below(4), () => (1 + random.below(100)) / 10);
    const total = weights.reduce((sum, weight) => sum + weight);
    const parts = (await open(idFile(0, count))).split({ ...weights }, seed % 2 ? { seed } : undefined);
    const ids = await Promise.all(Object.values(parts).map(idsOf));
    assert.deepEqual(seed % 2 ? ascending(ids.flat()) : ids.flat(), range(0, count));
    for (const [part, own] of ids.entries()) {
      assert.deepEqual(own, ascending(own));
      assert.ok(Math.abs(own.length - (count * weights[part]) / total) < 1);
    }
  }
});

test("a split by a field keeps each group in one part", async () => {
  const dataset = await open(
    framed(range(0, 2000).map((id) => example({ id: intFeature(id), user: intFeature(id % 97) }))),
  );
  const { train, test } = dataset.split({ train: 3, test: 1 }, { seed: 1, by: "user" });
  const [a, b] = await Promise.all([train, test].map(idsOf));
  assert.deepEqual(ascending([...a, ...b]), range(0, 2000));
  const trainUsers = new Set(a.map((id) => id % 97));
  assert.ok(b.every((id) => !trainUsers.has(id % 97)));
  assert.ok(Math.abs(b.length - 500) < 25);
});

function chiSquared(outcomes, possibilities) {
  const counts = new Map();
  for (const outcome of outcomes) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  assert.equal(counts.size, possibilities);
  const mean = outcomes.length / possibilities;
  return [...counts.values()].reduce((sum, count) => sum + (count - mean) ** 2 / mean, 0);
}

test("every order of a shuffle, and every draw of a split, is equally likely", async () => {
  const dataset = await open(idFile(0, 4));
  const [orders, draws] = [[], []];
  for (let seed = 0; seed < 2400; seed++) {
    orders.push(String(await idsOf(dataset.shuffle({ seed }))));
    draws.push(String(await idsOf(dataset.split({ a: 1, b: 1 }, { seed }).a)));
  }
  // These are the critical values for 23 and for 5 degrees of freedom, at p = 0.001.
  assert.ok(chiSquared(orders, 24) < 49.73);
  assert.ok(chiSquared(draws, 6) < 20.52);
});

test("a shuffle through a temporary file has the same order as one in memory, and leaves no file", async (t) => {
  const folder = folderWith(t);
  const { TMPDIR } = process.env;
  t.after(() => (TMPDIR ? (process.env.TMPDIR = TMPDIR) : delete process.env.TMPDIR));
  const dataset = (await open(numberedRecords(6000, { recordBytes: 20_000 }))).shuffle({ seed: 9 });
  process.env.TMPDIR = `${folder}/missing`;
  await assert.rejects(numbersOf(dataset), { code: "io", message: /TMPDIR/ });
  process.env.TMPDIR = folder;
  const order = await numbersOf(dataset);
  assert.deepEqual(ascending(order), range(0, 6000));
  assert.deepEqual(order, await shuffled(range(0, 6000), 9));
  assert.deepEqual(readdirSync(folder), []);
});

test("a writer copies the selected records byte for byte", async (t) => {
  const records = range(0, 5).map((id) => example({ z: intFeature(1), id: bytesOf(intFeature(id), number(9, 7)) }));
  const selection = (await open(framed(records), { records: "example" })).filter("id >= 2").slice(1);
  assert.deepEqual(new Uint8Array(await new Response(toTfRecord(selection)).arrayBuffer()), framed(records.slice(3)));
  const folder = `${folderWith(t)}/shards`;
  await writeTfRecord(folder, selection, { shards: 2 });
  assert.deepEqual(readdirSync(folder), ["part-00000-of-00002.tfrecord", "part-00001-of-00002.tfrecord"]);
});

test("a slice stops reading at its end", async () => {
  const damaged = bytesOf(idFile(0, 100_000), [1, 2, 3]);
  assert.deepEqual(await idsOf((await open(damaged)).slice(2, 4)), [2, 3]);
});

test("wrong arguments are refused at once", async () => {
  const dataset = await open(idFile(0, 3));
  const calls = [
    () => dataset.slice(0.5),
    () => dataset.filter(3),
    () => dataset.shuffle({ seed: 0.5 }),
    () => dataset.split({}),
    () => dataset.split({ a: 1, b: 0 }),
    () => dataset.split({ a: NaN }),
  ];
  for (const call of calls) assert.throws(call, { code: "invalid-argument" });
});
