// TensorFlow runs the code that loaderCode writes for TFDS splits and declared features.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { loaderCode, open, tensor, writeTfRecord } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { root } from "../../scripts/shell.js";
import { datasetCases, digestOf, jsonLine, linesOf } from "../support/corpus.js";
import { askPython, scratchFolder } from "../support/writing.js";

const scratch = scratchFolder();
const [codes, digests] = [{}, {}];
for (const { name, path, splits } of datasetCases(join(root, "tests/fixtures/tfds"))) {
  for (const [split, { sha256 }] of Object.entries(splits)) {
    codes[`${name} ${split}`] = await loaderCode(await open(path, { split, formats: [arrayRecord] }));
    digests[`${name} ${split}`] = sha256;
  }
}

const features = {
  label: { dtype: "int16", shape: [] },
  weight: { dtype: "float32", shape: [2], default: 1.5 },
  name: { dtype: "string", shape: [], default: "none" },
  pixels: { dtype: "uint16", shape: [null, 2], encoding: "raw" },
  depth: { dtype: "float64", shape: [2], encoding: "zlib" },
  grid: { dtype: "int32", shape: [null, null], encoding: "tensor" },
};
const rows = [
  {
    label: -3,
    weight: [1, 2],
    name: "a",
    pixels: [
      [1, 2],
      [3, 4],
    ],
    depth: [0.1, 0.2],
    grid: [[1], [2]],
  },
  { label: 4, depth: [1, 2] },
];
const featureLists = {
  pixels: features.pixels,
  depth: features.depth,
  label: features.label,
  words: "string",
  grid: { dtype: "int32", shape: [2], encoding: "tensor" },
};
const lists = {
  pixels: [
    [[1, 2]],
    [
      [3, 4],
      [5, 6],
    ],
  ],
  depth: [[1, 2]],
  label: [1, 2],
  words: [["a"], tensor([], { dtype: "string" })],
  grid: [
    [1, 2],
    [3, 4],
  ],
};
const declared = {
  examples: [rows, { features }],
  sequences: [[{ context: rows[0], featureLists: lists }], { features, featureLists }],
};
for (const [name, [elements, options]] of Object.entries(declared)) {
  await writeTfRecord(scratch(name), elements, options);
  const dataset = await open(scratch(name), options);
  [codes[name], digests[name]] = [await loaderCode(dataset), digestOf(await linesOf(dataset))];
}

const results = askPython(new URL("run_loaders.py", import.meta.url), codes);
for (const [name, { elements, error }] of Object.entries(results)) {
  test(name, () => {
    assert.equal(error, undefined, `${error}\n${codes[name]}`);
    assert.equal(digestOf(elements.map(jsonLine)), digests[name], codes[name]);
  });
}
