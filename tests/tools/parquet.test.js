import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { toParquet } from "tfdata-wasm/parquet";
import { loadSchema } from "tfdata-wasm/schema";
import { fixture } from "../support/command.js";
import {
  collect,
  datasetCases,
  digestOf,
  expectedDigest,
  extraDatasetCases,
  lineOf,
  toCorpusJson,
} from "../support/corpus.js";
import { scratchFolder } from "../support/writing.js";
import { askPython } from "./python.js";

const scratch = scratchFolder();

/** The datasets that Parquet cannot hold, and why. */
const REFUSED = { "save-variable-shapes": /\[2\]: it is a list here, but int32 earlier/ };

const splits = datasetCases(fixture("../tfds")).flatMap(({ splits, ...source }) =>
  Object.entries(splits)
    .slice(0, 1)
    .map(([split, expected]) => ({ ...source, ...expected, name: `tfds-${source.name}`, split })),
);

test("pyarrow and DuckDB read TensorFlow's values from the Parquet of every dataset", async () => {
  const [cases, refusals] = [[], {}];
  for (const source of [...datasetCases(), ...extraDatasetCases(), ...splits].filter(({ error }) => !error)) {
    const dataset = await open(source.path, { split: source.split, formats: [arrayRecord] });
    // A large case has only the digest of what TensorFlow read.
    const elements = await collect(dataset);
    assert.equal(digestOf(elements.map(lineOf), source.ordered !== false), expectedDigest(source), source.name);
    const path = scratch(`${source.name}.parquet`);
    try {
      await writeFile(path, toParquet(dataset, { compression: cases.length % 2 ? "none" : "snappy" }));
      cases.push({ path, elements: elements.map(toCorpusJson), hasFeatures: !dataset.spec && !!dataset.records });
    } catch (error) {
      if (!REFUSED[source.name]?.test(error.message)) refusals[source.name] = error.message;
    }
  }
  assert.deepEqual({ refusals, differences: askPython("read_parquet.py", cases) }, { refusals: {}, differences: [] });
});

test("a proto2 string that is not UTF-8 makes its column binary", async () => {
  const records = (await loadSchema(fixture("../schemas/records/p2.proto"))).messageType("M");
  const path = scratch("latin1.parquet");
  await writeFile(path, toParquet(await open(fixture("../schemas/records/latin1.tfrecord"), { records })));
  const row = (id, name) => ({
    dict: { id: { dtype: "int32", shape: [], hex: id }, name: { dtype: "string", shape: [], strings: [name] } },
  });
  const elements = [row("01000000", "61"), row("02000000", "636166e9")];
  assert.deepEqual(askPython("read_parquet.py", [{ path, elements, hasFeatures: false }]), []);
});
