import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";
import { exportDataset, open } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { fixture } from "../support/command.js";
import { collect, datasetCases, digestOf, expectedDigest, lineOf, toCorpusJson } from "../support/corpus.js";
import { scratchFolder } from "../support/writing.js";
import { askPython } from "./python.js";

const scratch = scratchFolder();

const splits = datasetCases(fixture("../tfds")).map(({ splits, ...source }) => {
  const [[split, expected]] = Object.entries(splits);
  return { ...source, ...expected, name: `tfds-${source.name}`, split };
});

test("pyarrow reads TensorFlow's values from the Arrow stream of every dataset, nested episodes included", async () => {
  // In the one that is left out, a component changes its rank.
  const sources = [...datasetCases(), ...splits].filter(({ error, name }) => !error && name !== "save-variable-shapes");
  assert.ok(sources.some(({ name }) => name === "tfds-episodes"));
  const cases = [];
  for (const source of sources) {
    const dataset = await open(source.path, { split: source.split, formats: [arrayRecord] });
    const elements = await collect(dataset);
    assert.equal(digestOf(elements.map(lineOf), source.ordered !== false), expectedDigest(source), source.name);
    const path = scratch(`${source.name}.arrow`);
    await writeFile(path, exportDataset(dataset, { format: "arrow" }));
    cases.push({ path, elements: elements.map(toCorpusJson), hasFeatures: !dataset.spec && !!dataset.records });
  }
  assert.deepEqual(askPython("read_parquet.py", cases), []);
});
