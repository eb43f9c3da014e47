// How the fields of elements that are not flat lists become features.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, saveDataset, tensor, toTfRecord, writeDataset } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { invalidArgument, ragged, readPlain, sparse } from "../../support/writing.js";

async function savedDataset(elements) {
  const files = new Map();
  await saveDataset(files, elements);
  return open(files);
}

async function written(source, options) {
  const files = new Map();
  await writeDataset(files, source, { format: "tfrecord", shards: 1, ...options });
  return readPlain(files);
}

test("nested keys are joined with a slash, in a dataset and in rows", async () => {
  const elements = [{ id: tensor(1n), step: { image: { png: tensor("a") }, reward: tensor([0.5, 1]) } }];
  const expected = [{ id: [1n], "step/image/png": ["a"], "step/reward": [0.5, 1] }];
  assert.deepEqual(await written(await savedDataset(elements)), expected);
  assert.deepEqual(await written(elements), expected);
  assert.deepEqual(await written([{ a: { b: 3 } }], { features: { "a/b": "int64" } }), [{ "a/b": [3n] }]);
});

test("two fields may not become one feature", async () => {
  const rows = [{ a: { b: 1n } }, { "a/b": 2n }, { a: { b: 1n }, "a/b": 2n }];
  assert.deepEqual(await written(rows.slice(0, 2)), [{ "a/b": [1n] }, { "a/b": [2n] }]);
  await assert.rejects(written(rows), invalidArgument(/"a\/b"/, { reason: "name-collision", record: 2 }));
});

test("a tensor loses its shape only with flatten, which the short forms imply", async () => {
  const dataset = await savedDataset([{ x: tensor([[1n], [2n]]) }]);
  await assert.rejects(written(dataset), invalidArgument(/\[2, 1\].*`flatten`/, { field: "x", record: 0 }));
  assert.deepEqual(await written(dataset, { flatten: true }), [{ x: [1n, 2n] }]);
  assert.deepEqual(await written(dataset, { features: { x: { dtype: "int64", shape: [2, 1] } } }), [{ x: [1n, 2n] }]);
  assert.deepEqual(await readPlain(toTfRecord(dataset)), [{ x: [1n, 2n] }]);
});

for (const [name, x] of Object.entries({
  "a tuple": [tensor(1)],
  "a ragged tensor": ragged(tensor([1]), [0, 1]),
  "a sparse tensor": sparse([[0]], tensor([1]), [2]),
  "an optional": { kind: "optional", value: tensor(1) },
})) {
  test(`${name} is no feature`, async () => {
    const refusal = invalidArgument(new RegExp(`^element 0: in.x: is ${name}`), { field: "in.x" });
    await assert.rejects(written(await savedDataset([{ in: { x } }]), { flatten: true }), refusal);
  });
}

test("the error is about the first element that does not fit, whichever field that is in", async () => {
  const wide = (number) => tensor(number, { dtype: "float64" });
  const elements = [0, 1, 2].map((at) => ({ a: wide(at === 2 ? 1 / 3 : 0), b: wide(at === 1 ? 1 / 3 : 0) }));
  await assert.rejects(
    written(await savedDataset(elements)),
    invalidArgument(/roundFloats/, { field: "b", record: 1 }),
  );
});

test("a None of a saved dataset is a feature with no kind", async () => {
  assert.deepEqual(await written(await savedDataset([{ a: tensor(1n), b: null }])), [{ a: [1n], b: null }]);
});

test("SequenceExamples come back from a saved dataset", async () => {
  const rows = [1n, 2n].map((id) => ({ context: { id: [id] }, featureLists: { steps: [[id, id], [3n]] } }));
  const sequences = await open(await new Response(toTfRecord(rows)).blob());
  assert.deepEqual(await written(await savedDataset(sequences)), rows);
});

test("a declared feature that a record lacks is written with its default, beside the others", async () => {
  const file = await new Response(toTfRecord([{ b: 1n }, { a: 2n, b: 3n }, {}])).blob();
  const features = { a: { dtype: "int8", shape: [], default: 7 } };
  const dataset = await open(file, { features, otherFeatures: "keep", rename: { a: "c" } });
  assert.deepEqual(await written(dataset), [{ b: [1n], c: [7n] }, { b: [3n], c: [2n] }, { c: [7n] }]);
});

test("integers that a number holds keep their value and their sign", async () => {
  const numbers = [0, -1, 2 ** 31, -(2 ** 31) - 1, 2 ** 32, -(2 ** 32), 2 ** 53 - 1, 1 - 2 ** 53];
  const rows = numbers.map((x) => ({ x }));
  assert.deepEqual(
    await written(rows, { features: { x: "int64" } }),
    numbers.map((x) => ({ x: [BigInt(x)] })),
  );
});

test("the splits of one output get one spec, with the dense shape that their sparse tensors share", async () => {
  const element = (length) => ({ x: tensor(new Float32Array(length)), y: sparse([[0, 0]], tensor([1]), [4, length]) });
  const files = new Map();
  await writeDataset(files, { a: [element(1)], b: [element(2)] }, { format: "saved-dataset" });
  for (const [name, length] of Object.entries({ a: 1, b: 2 })) {
    const own = [...files].filter(([path]) => path.startsWith(name)).map(([path, bytes]) => [path.slice(2), bytes]);
    const dataset = await open(new Map(own));
    assert.deepEqual([dataset.spec.fields.x.shape, dataset.spec.fields.y.shape], [[null], [4, null]]);
    assert.deepEqual(await collect(dataset), [element(length)]);
  }
});

const jsonLines = (...rows) => open(new Blob(rows.map((row) => `${JSON.stringify(row)}\n`)), { kind: "jsonl" });

test("a key of JSON lines may not change its kind, however late", async () => {
  const dataset = await jsonLines(...new Array(3000).fill({ a: 1 }), { a: "x" });
  await assert.rejects(written(dataset), { message: /line 3001: a: is text here, but an integer on an earlier line/ });
});

test("the feature lists of JSON lines become tensors in a saved dataset", async () => {
  const rows = [[[1], [2]], [[3]]].map((steps) => ({ context: { id: 7 }, featureLists: { steps } }));
  const { spec } = await savedDataset(await jsonLines(...rows));
  assert.deepEqual(
    [spec.fields.context.fields.id.shape, spec.fields.featureLists.fields.steps.shape],
    [[1], [null, 1]],
  );
});

test("a null in JSON lines stops a saved dataset at its own line", async () => {
  await assert.rejects(savedDataset(await jsonLines({ a: null }, { a: 1 })), { message: /line 1: a: is null/ });
});

test("a list of objects becomes one feature for each of their keys", async () => {
  const steps = (one, two) => [
    { id: one, seen: { word: "a" } },
    { id: two, seen: { word: "b" } },
  ];
  const expected = [{ "steps/id": [1n, 2n], "steps/seen/word": ["a", "b"] }];
  assert.deepEqual(await written(await jsonLines({ steps: steps(1, 2) })), expected);
  assert.deepEqual(await written([{ steps: steps(1n, 2n) }]), expected);
});

test("the lists in a list of objects are joined only with flatten", async () => {
  const dataset = await jsonLines({ steps: [{ words: ["a", "b"] }, { words: ["c"] }] });
  await assert.rejects(written(dataset), invalidArgument(/`flatten`/, { field: "steps.words" }));
  assert.deepEqual(await written(dataset, { flatten: true }), [{ "steps/words": ["a", "b", "c"] }]);
});
