// The columns that a Parquet file gets, as pyarrow reads them.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { open, writeTfRecord } from "tfdata-wasm";
import { toParquet } from "tfdata-wasm/parquet";
import { fixture, output, scratchFolder } from "../support/command.js";
import { askPython } from "./python.js";

const cwd = scratchFolder();
const at = (...names) => join(cwd, ...names);
const run = (...args) => output(args, { cwd });
const read = (...paths) => askPython("describe_parquet.py", paths);

const BOXES = fixture("../conversions/boxes.tfrecord");

test("a feature with no kind in any record is a column of nulls", async () => {
  await writeTfRecord(at("kindless"), [{ id: 1n, never: null, once: null }, { id: 2n, once: 5n }, { id: 3n }]);
  await writeTfRecord(at("sequences"), [{ context: { never: null }, featureLists: { steps: [null, null] } }]);
  for (const name of ["kindless", "sequences"]) await run("convert", name, `${name}.parquet`);
  const [examples, sequences] = read(at("kindless.parquet"), at("sequences.parquet"));
  assert.deepEqual(examples.columns, { id: [1, 2, 3], never: [null, null, null], once: [null, 5, null] });
  assert.equal(examples.types.never, "null");
  assert.deepEqual(sequences.columns, { context: [{ never: null }], featureLists: [{ steps: [null, null] }] });
});

test("the decimal numbers of JSON lines and CSV are doubles", async () => {
  writeFileSync(at("place.jsonl"), '{"time": 1700000000.5, "lat": 37.774929123456}\n');
  await run("convert", "place.jsonl", "place.parquet");
  await run("convert", fixture("../conversions/pandas.csv"), "pandas.parquet", "--features", "uid=string");
  const [place, pandas] = read(at("place.parquet"), at("pandas.parquet"));
  assert.deepEqual(place, {
    types: { time: "double", lat: "double" },
    columns: { time: [1700000000.5], lat: [37.774929123456] },
  });
  assert.deepEqual(pandas.columns.lat, [37.774929123456, -122.419416789, null, 1e-50]);
  assert.deepEqual(pandas.columns.price, [1234567.89, 0.1, 19.99, 2.5]);
});

test("all the parts of a split, and all their shards, have the schema of the whole", async () => {
  const flags = ["--parts", "train=90,val=10", "--seed", "5", "--to", "parquet"];
  await run("convert", BOXES, "boxes.parquet");
  await run("split", BOXES, "parts", ...flags);
  await run("split", BOXES, "shards", ...flags, "--shards", "2");
  const { val } = (await open(BOXES)).split({ train: 90, val: 10 }, { seed: 5 });
  await writeFile(at("val.parquet"), toParquet(val));

  const filesIn = (...names) => readdirSync(at(...names)).map((name) => at(...names, name));
  const paths = [at("boxes.parquet"), at("val.parquet"), ...filesIn("parts"), ...filesIn("shards", "val")];
  const [whole, ...parts] = read(...paths);
  assert.ok(Object.values(whole.types).includes("list<element: float>"));
  for (const { types } of parts) assert.deepEqual(types, whole.types);
  const rowsOf = ({ columns }) => Object.values(columns)[0].length;
  const [all, some] = [rowsOf(whole), await val.count()];
  assert.deepEqual(parts.map(rowsOf), [some, all - some, some, Math.ceil(some / 2), Math.floor(some / 2)]);
});
