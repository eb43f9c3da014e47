// A decimal number in text is a float64. It is kept, or refused where only float32 can be stored.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exportDataset, fromCsv, fromJsonLines, open, saveDataset, tensor, toTfRecord } from "tfdata-wasm";
import { assertFails, fixture, jsonLines, output, scratchFolder, tfdata } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { readPlain } from "../../support/writing.js";

const cwd = scratchFolder();
const at = (name) => join(cwd, name);
const run = (...args) => output(args, { cwd });

/** NumPy's float32 holds each exactly, or prints it with the same digits. */
const KEPT = [0.1, -0.1, 0.5, 19.99, 37.77493, 0.33333334, 0.10000000149011612, 1e-45, 1e30, 3.4028235e38, 16777216];
const ROUNDED = [1700000000.5, 37.774929123456, 1234567.89, 0.33333333, 0.100000001, 16777217, 1e-50, 2e-45];

const written = (rows, options) => readPlain(toTfRecord(rows, options));
const decimal = (number) => number.toExponential();
const READERS = {
  fromJsonLines: (number, options) => fromJsonLines(new Blob([`{"x": 0.5}\n{"x": ${decimal(number)}}\n`]), options),
  fromCsv: (number, options) => fromCsv(new Blob([`id,x\n0,0.5\n1,${decimal(number)}\n`]), options),
};

for (const [name, read] of Object.entries(READERS)) {
  test(`${name} gives float32 where that keeps the number`, async () => {
    for (const number of KEPT) assert.deepEqual((await collect(read(number)))[1].x, tensor(Float32Array.of(number)));
  });

  test(`${name} refuses any other number, unless rounding is asked for`, async () => {
    for (const number of ROUNDED) {
      for (const to of ["tfrecord", "saved-dataset"]) {
        const refusal = { name: "TfDataError", message: /line [23]\b.*x: .*roundFloats/ };
        await assert.rejects(collect(read(number, { to })), refusal, `${number}`);
      }
      for (const rows of [
        await written(read(number, { roundFloats: true })),
        await written(read(number, { features: { x: "float32" } })),
        await written(read(number), { roundFloats: true }),
      ])
        assert.deepEqual(rows[1].x, [Math.fround(number)]);
      const wide = await collect(read(number, { to: "saved-dataset", features: { x: "float64" } }));
      assert.deepEqual(wide[1].x.data, Float64Array.of(number));
    }
  });
}

const FLOAT64S = {
  "a tensor": (number) => [tensor([number], { dtype: "float64" })],
  "a Float64Array": (number) => [Float64Array.of(number)],
  "a number with the dtype float64": (number) => [number, { x: "float64" }],
  "a number declared in full as float64": (number) => [[number], { x: { dtype: "float64", shape: [1] } }],
};

for (const [name, make] of Object.entries(FLOAT64S)) {
  test(`a writer keeps or refuses ${name}`, async () => {
    const write = (number, options) => {
      const [x, features] = make(number);
      return written([{ x }], { features, ...options });
    };
    for (const number of [...KEPT, NaN, -Infinity, -0])
      assert.deepEqual(await write(number), [{ x: [Math.fround(number)] }]);
    for (const number of [...ROUNDED, 1e39])
      await assert.rejects(write(number), { name: "TfDataError", record: 0, message: /x.*roundFloats/ }, `${number}`);
    for (const number of ROUNDED) {
      for (const options of [{ roundFloats: true }, { features: { x: "float32" } }])
        assert.deepEqual(await write(number, options), [{ x: [Math.fround(number)] }]);
    }
  });
}

test("the steps of a feature list follow the same rule", async () => {
  const rows = [{ context: {}, featureLists: { x: [Float64Array.of(0.1), Float64Array.of(1700000000.5)] } }];
  await assert.rejects(written(rows), /x\[1\].*1700000000\.5.*roundFloats/);
  const [{ featureLists }] = await written(rows, { roundFloats: true });
  assert.deepEqual(featureLists.x, [[Math.fround(0.1)], [1700000000]]);
});

test("every float32 that an export prints is read back without rounding being asked for", async () => {
  // The powers of two and their neighbours have lopsided intervals, and numbers with few bits print as ties.
  const bits = Array.from({ length: 254 }, (_, exponent) => [-1, 0, 1].map((step) => (exponent + 1) * 2 ** 23 + step));
  const spread = Array.from({ length: 20_000 }, (_, index) => index * 106_937);
  const ties = Array.from({ length: 2000 }, (_, index) => (index % 2 ? -1 : 1) * (2 ** 18 + index / 16));
  const x = Float32Array.from([...new Float32Array(Uint32Array.from([...bits.flat(), ...spread]).buffer), ...ties]);
  const text = await new Response(exportDataset([{ x: tensor(x) }])).blob();
  assert.deepEqual((await collect(fromJsonLines(text)))[0].x.data, x);
});

const PLACE = { time: 1700000000.5, lat: 37.774929123456 };
writeFileSync(at("place.jsonl"), '{"time": 1700000000.5, "lat": 37.774929123456}\n');
writeFileSync(at("place.csv"), "time,lat\n1700000000.5,37.774929123456\n");

/** Whether a number comes back alone or as a list of one is not the point here. */
const numbersOf = (row) => Object.fromEntries(Object.entries(row).map(([key, value]) => [key, [value].flat()[0]]));

for (const input of ["place.jsonl", "place.csv"]) {
  test(`convert keeps the numbers of ${input} in every format that has float64`, async () => {
    for (const flags of [[], ["--plain"]]) {
      const [row] = jsonLines(await run("convert", input, "-", "--to", "jsonl", ...flags));
      assert.deepEqual(numbersOf(row), PLACE);
    }
    const [names, cells] = (await run("convert", input, "-", "--to", "csv")).split("\n").map((line) => line.split(","));
    assert.deepEqual(Object.fromEntries(names.map((name, column) => [name, Number(cells[column])])), PLACE);
    await run("convert", input, `${input}-saved`, "--to", "saved-dataset");
    assert.deepEqual((await readPlain(at(`${input}-saved`))).map(numbersOf), [PLACE]);
    await run("convert", input, `${input}-arrays`, "--to", "npy");
    const array = readFileSync(at(`${input}-arrays/time.npy`));
    assert.match(array.toString("latin1"), /'descr': '<f8'/);
    assert.equal(array.readDoubleLE(array.length - 8), PLACE.time);
  });

  test(`convert rounds the numbers of ${input} into an Example only if it is asked to`, async () => {
    const out = `${input}.tfrecord`;
    const { status, stderr } = await tfdata(["convert", input, out], { cwd });
    assert.match(stderr, /^error: .*(line|element) \d.*(time|lat).*--round-floats/m);
    assert.deepEqual([status, existsSync(at(out))], [1, false]);
    for (const flags of [["--round-floats"], ["--features", "time=float32,lat=float32"]]) {
      await run("convert", input, out, "--force", ...flags);
      assert.deepEqual(await readPlain(at(out)), [{ time: [1700000000], lat: [Math.fround(PLACE.lat)] }]);
    }
  });
}

test("declaring a column as float64 does not allow it to be rounded", async () => {
  const args = ["convert", "place.csv", "wide.tfrecord", "--features", "time=float64,lat=float64"];
  const { status, stderr } = await tfdata(args, { cwd });
  assert.match(stderr, /^error: .*--round-floats/m);
  assert.equal(status, 1);
});

test("the floats of a table that pandas saved are kept", async () => {
  const table = fixture("../conversions/pandas.csv");
  const rows = jsonLines(await run("convert", table, "-", "--to", "jsonl")).map(numbersOf);
  assert.deepEqual(
    rows.map(({ lat, price }) => [lat ?? null, price]),
    [
      [37.774929123456, 1234567.89],
      [-122.419416789, 0.1],
      [null, 19.99],
      [1e-50, 2.5],
    ],
  );
});

test("an integer among floats is refused if even float64 would round it", async () => {
  writeFileSync(at("mixed.jsonl"), '{"x": 0.5}\n{"x": 9007199254740993}\n');
  await assertFails(["convert", "mixed.jsonl", "mixed.parquet"], 1, /x: .*9007199254740993/, { cwd });
});

test("convert and split round the float64 of a saved dataset only with --round-floats", async () => {
  const elements = [0.1, PLACE.time].map((number) => ({ x: tensor(number, { dtype: "float64" }) }));
  await saveDataset(at("wide"), elements);
  await assertFails(["convert", "wide", "narrow.tfrecord"], 1, /(row|element) 1.*x.*--round-floats/, { cwd });
  await run("convert", "wide", "narrow.tfrecord", "--round-floats");
  assert.deepEqual(await readPlain(at("narrow.tfrecord")), [{ x: [Math.fround(0.1)] }, { x: [1700000000] }]);
  const split = ["split", "wide", "parts", "--parts", "a=1,b=1", "--to", "tfrecord"];
  await assertFails(split, 1, /--round-floats/, { cwd });
  await run(...split, "--round-floats");
  assert.equal(await (await open(at("parts/b"))).count(), 1);
});
