import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { CompressedElement, compressElement, open, saveDataset, tensor, writeTfRecord } from "tfdata-wasm";
import {
  datasetCase,
  datasetCases,
  digestOf,
  expectedDigest,
  extraDatasetCases,
  lineOf,
  linesOf,
} from "../support/corpus.js";
import { COMPRESSIONS, Random, randomDataset, randomRows } from "../support/random-datasets.js";
import { askPython, scratchFolder } from "../support/writing.js";

const scratch = scratchFolder();

/** Has TensorFlow read each `{ read, expected }`, in one process, and holds its answers against the keys expected. */
function assertReadBack(cases) {
  assert.notEqual(cases.length, 0);
  const results = askPython(
    new URL("read_back.py", import.meta.url),
    cases.map(({ read }) => read),
  );
  const byPath = (pick) => Object.fromEntries(cases.map((each, at) => [each.read.path, pick(each, results[at])]));
  const only = (result, keys) => Object.fromEntries(keys.map((key) => [key, result[key]]));
  assert.deepEqual(
    byPath(({ expected }, result) => result.error ?? only(result, Object.keys(expected))),
    byPath(({ expected }) => expected),
  );
}

async function written(name, { elements, options }) {
  const path = scratch(name);
  const { compression, records, spec } = options;
  await (records ? writeTfRecord : saveDataset)(path, elements, options);
  const expected = { count: elements.length, sha256: digestOf(elements.map(lineOf)) };
  if (records) return { read: { kind: "tfrecord", path, compression, records }, expected };
  const saved = { ...expected, cardinality: elements.length, ...(spec && { spec }) };
  return { read: { kind: "saved-dataset", path, compression }, expected: saved };
}

test("TensorFlow reads every fixture and extra dataset, written again in each compression", async () => {
  const cases = [];
  const sources = [...datasetCases(), ...extraDatasetCases()];
  for (const source of sources.filter(({ error }) => !error)) {
    const { name, records, spec, count } = source;
    for (const [index, compression] of COMPRESSIONS.entries()) {
      const path = scratch(`${name}-${compression}`);
      const dataset = await open(source.path);
      const read = { path, compression, unordered: source.ordered === false };
      const expected = { count, sha256: expectedDigest(source) };
      if (records) {
        await writeTfRecord(path, dataset, { compression });
        cases.push({ read: { ...read, kind: "tfrecord", records }, expected });
      } else {
        await saveDataset(path, dataset, { compression, shards: index + 1 });
        const saved = { ...expected, cardinality: count, ...(spec && { spec }) };
        cases.push({ read: { ...read, kind: "saved-dataset" }, expected: saved });
      }
    }
  }
  assertReadBack(cases);
});

test("TensorFlow reads the parts of a filtered, shuffled and split dataset", async () => {
  const cases = [];
  for (const name of ["save-ragged", "save-three-shards", "tfrecord-gzip", "tfrecord-sequence-example"]) {
    const dataset = await open(datasetCase(name).path);
    const parts = dataset.filter("$index != 1").shuffle({ seed: 1 }).split({ a: 1, b: 1 }, { seed: 2 });
    for (const [part, selection] of Object.entries(parts)) {
      const [path, { records }] = [scratch(`${name}-${part}`), dataset];
      await (records ? writeTfRecord : saveDataset)(path, selection);
      const read = records ? { kind: "tfrecord", path, records } : { kind: "saved-dataset", path };
      cases.push({ read: { ...read, compression: "none" }, expected: { sha256: digestOf(await linesOf(selection)) } });
    }
  }
  assertReadBack(cases);
});

test("TensorFlow reads random datasets and TFRecord files", async () => {
  const cases = [];
  for (let seed = 0; seed < 400; seed++) {
    const dataset = randomDataset(seed);
    cases.push(await written(`dataset-${seed}`, dataset));
    if (seed >= 100) continue;
    cases.push(await written(`rows-${seed}`, randomRows(seed)));
    const inferred = { ...dataset, options: { ...dataset.options, spec: undefined } };
    if (dataset.elements.length > 0) cases.push(await written(`inferred-${seed}`, inferred));
  }
  assertReadBack(cases);
});

test("TensorFlow reads files of many pieces, records above a snappy block, and many shards", async () => {
  const random = new Random(1);
  const large = random.list(9, (at) => {
    return tensor(random.bytes(at % 3 ? 700_000 : 262_144 - at, at % 2 ? 255 : 3), { dtype: "string" });
  });
  const small = random.list(3000, (at) => tensor(BigInt(at)));
  const cases = [];
  for (const compression of COMPRESSIONS) {
    cases.push(
      await written(`large-${compression}`, { elements: large, options: { compression, shards: 2 } }),
      await written(`long-${compression}`, { elements: large, options: { compression, records: "bytes" } }),
      await written(`many-${compression}`, { elements: small, options: { compression, shards: 70 } }),
    );
  }
  assertReadBack(cases);
});

test("TensorFlow uncompresses random elements, alone and saved under a variant spec", async () => {
  const cases = [];
  for (let seed = 0; seed < 100; seed++) {
    const random = new Random(seed);
    const leaves = random.list(1 + random.below(4), () => random.spec(3));
    const element = leaves.map((leaf) => random.value(leaf));
    const path = scratch(`element-${seed}`);
    writeFileSync(path, CompressedElement.encode(compressElement(element)));
    cases.push({ read: { kind: "compressed-element", path }, expected: { sha256: digestOf([lineOf(element)]) } });
    const options = { spec: { kind: "tensor", dtype: "variant", shape: [] }, compression: "none" };
    cases.push(await written(`variants-${seed}`, { elements: [element, [element]], options }));
  }
  assertReadBack(cases);
});
