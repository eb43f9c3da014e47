// The standard deviation, quantiles and dimensions. tests/tools/statistics.test.js compares more of them with NumPy.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, saveDataset, tensor, toTfRecord } from "tfdata-wasm";
import { assertFails, output } from "../../support/command.js";
import { range } from "../../support/numbered.js";

const json = (...rows) => open(new Blob(rows.map((row) => `${JSON.stringify(row)}\n`)), { kind: "jsonl" });

async function fieldsOf(elements, options) {
  const files = new Map();
  await saveDataset(files, elements);
  return (await (await open(files)).summary(options)).fields;
}

test("every dtype gives the same deviation and quantiles", async () => {
  for (const dtype of [
    "uint8",
    "int8",
    "int16",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
  ]) {
    const [field] = await fieldsOf([tensor([9, 2, 4, 4, 4, 5, 5, 7], { dtype })], { quantiles: [0, 0.5, 0.75] });
    assert.deepEqual([field.std, field.quantiles], [2, [2, 4.5, 5.5]], dtype);
  }
});

test("the deviation is exact at the ends of a dtype's range", async () => {
  const std = async (values) => (await fieldsOf([tensor(values)]))[0].std;
  assert.equal(await std(BigUint64Array.of(2n ** 64n - 1n, 2n ** 64n - 3n)), 1);
  assert.equal(await std(BigInt64Array.of(-(2n ** 63n), -(2n ** 63n) + 4n)), 2);
  assert.equal(await std(Float64Array.of(-(2 ** 1023), 2 ** 1023)), 2 ** 1023);
  assert.equal(await std(Float64Array.of(0, 2 * Number.MIN_VALUE)), Number.MIN_VALUE);
  assert.equal(await std(new Float64Array(5000).fill(Number.MAX_VALUE)), 0);
  assert.equal(await std(Float32Array.of(1, Infinity)), NaN);
  assert.equal(await std(Float32Array.of(NaN)), null);
});

test("only a last axis of one size has dimensions", async () => {
  const dataset = await json(
    { fixed: [1, null, 5], varying: [1], scalar: 1, steps: [] },
    { fixed: [3, 4, 5], varying: [1, 2], scalar: 2, steps: [{ at: [1, 10] }, { at: [3, 30] }] },
  );
  const { fields } = await dataset.summary({ perDimension: true });
  assert.deepEqual(
    fields.map(({ path, present, dimensions }) => [path, present, dimensions?.map(({ mean }) => mean)]),
    [
      ["fixed", 2, [2, 4, 5]],
      ["varying", 2, undefined],
      ["scalar", 2, undefined],
      ["steps.at", 2, [2, 20]],
    ],
  );
  assert.deepEqual(fields[3].dimensions[1], { min: 10n, max: 30n, mean: 20, std: 10 });
  const [long] = await fieldsOf([tensor(new Int8Array(20_000))], { perDimension: true });
  assert.deepEqual([long.dimensions, long.tooManyDimensions], [undefined, true]);
});

test("beyond their memory, quantiles stay exact for a file, and have a bound for a stream", async () => {
  // The many dimensions leave each about 250 counters.
  const rows = range(2001).map((row) => ({ x: Float32Array.of(((row * 7) % 2001) / 8 - 100) }));
  rows[0].wide = new Float32Array(16_000);
  const file = await new Response(toTfRecord(rows)).blob();
  const quantilesOf = async (source) =>
    (await (await open(source)).summary({ quantiles: [0.25, 0.5], perDimension: true })).fields[1];
  const exact = await quantilesOf(file);
  assert.deepEqual(
    [exact.quantiles, exact.dimensions[0].quantiles, exact.quantileError],
    [[-37.5, 25], [-37.5, 25], undefined],
  );
  const { quantiles, quantileError } = await quantilesOf(file.stream());
  assert.ok(quantileError > 0 && quantileError < 5, String(quantileError));
  quantiles.forEach((value, position) => assert.ok(Math.abs(value - exact.quantiles[position]) <= quantileError));
});

test("stats prints a row for each dimension", async () => {
  const input = '{"a":[1,10]}\n{"a":[3,30]}\n';
  const printed = await output(["stats", "--per-dimension", "--quantiles", "0.25", "-"], { input });
  assert.match(printed, /^field .* mean +std +q0\.25 /m);
  assert.match(printed, /^ {2}\[0\] +1 +3 +2 +1 +1\.5\n {2}\[1\] +10 +30 +20 +10 +15$/m);
});

test("a quantile is a fraction", async () => {
  await assertFails(["stats", "--quantiles", "1,99", "-"], 2, /from 0 to 1/);
  await assert.rejects((await json(1)).summary({ quantiles: [NaN] }), { code: "invalid-argument", field: "quantiles" });
});
