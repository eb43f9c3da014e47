// Conditions on a field that holds numbers in some elements and text in others.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { assertFails, output } from "../../support/command.js";
import { range } from "../../support/numbered.js";
import { datasetOf, fileOf, matches } from "./elements.js";

const rows = [
  { v: 1n, w: 1n },
  { v: "1", w: "1" },
  { v: Float32Array.of(NaN, 2.5), w: "2.5" },
  { v: "cat" },
  { w: 0n },
];
const EXPECTED = {
  "v == 1": [0],
  'v == "1"': [1],
  "v != 1": [2],
  'v != "1"': [3],
  "!(v == 1)": [1, 2, 3, 4],
  "v >= 0": [0, 2],
  'v >= ""': [1, 3],
  'v == 1 || v == "cat"': [0, 3],
  "v == w": [0, 1],
  "v != w": [],
  v: [0, 2],
  "max(v) > 0": [0, 2],
  "min(v) == 2.5": [2],
  "sum(v) == 0": [4],
  "isnan(v)": [2],
  'contains(v, "1")': [1],
  "len(v) == 1": [0, 1, 3],
};

test("a value of the other kind does not match, however the elements are divided among files", async () => {
  const files = await Promise.all(rows.map((row) => fileOf([row])));
  for (const dataset of [await open(Buffer.concat(files)), await open(files)]) {
    for (const [condition, expected] of Object.entries(EXPECTED)) {
      assert.deepEqual(await matches(dataset, condition), expected, condition);
    }
  }
});

const numbers = await fileOf(range(5000).map((id) => ({ v: BigInt(id) })));
const lateText = Buffer.concat([numbers, await fileOf([{ v: "cat" }])]);

test("one value of the literal's kind is enough, wherever it is", async () => {
  const dataset = await open(lateText);
  assert.deepEqual(await matches(dataset, 'v == "cat"'), [5000]);
  assert.equal(await dataset.filter('!(v == "cat")').slice(0, 2).count(), 2);
  assert.equal(await dataset.slice(0, 10).filter('v == "cat"').count(), 0);
  assert.equal(await output(["count", "-", "--where", 'v == "cat"'], { input: lateText }), "1\n");
});

test("it is an error if no value has the literal's kind, even if reading stops early", async () => {
  const dataset = await open(numbers);
  for (const condition of ['v == "1"', '!(v == "1")', '!contains(v, "1")', 'len(v) == "1"', '1 == "1"', '"1"']) {
    const expected = { code: "invalid-argument", reason: "invalid-condition" };
    await assert.rejects(dataset.filter(condition).count(), expected, condition);
    await assert.rejects(dataset.filter(condition).slice(0, 1).count(), expected, condition);
  }
  await assertFails(["head", "-n", "1", "-", "--where", '!(v == "1")'], 2, /v holds numbers/, { input: numbers });
});

test("a shard that lacks the literal's kind has no matches", async () => {
  const shard = await open([numbers, lateText], { shard: { index: 0, count: 2 } });
  assert.equal(await shard.filter('v == "cat"').count(), 0);
});

test("a literal is rounded only for the float32 values of a field that also holds integers", async () => {
  const [integer, float] = [await fileOf([{ v: 16777217n }]), await fileOf([{ v: Float32Array.of(0.1) }])];
  const dataset = await open(Buffer.concat([integer, float]));
  for (const field of ["v", "max(v)"]) {
    assert.deepEqual(await matches(dataset, `${field} == 16777217`), [0]);
    assert.deepEqual(await matches(dataset, `${field} == 0.1`), [1]);
  }
});

test("a field that never has a value matches neither kind", async () => {
  const dataset = await datasetOf([{ id: 1n, v: null }]);
  assert.deepEqual(await matches(dataset, 'v == 1 || v == "1"'), []);
});
