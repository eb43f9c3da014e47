// len() is a field's first dimension, and size() its number of values.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, tensor } from "tfdata-wasm";
import { loadSchema } from "tfdata-wasm/schema";
import { fixture, jsonLines, output } from "../../support/command.js";
import { datasetCase } from "../../support/corpus.js";
import { bytesOf, framed, nested, number } from "../reading/files.js";
import { datasetOf, fileOf, matches } from "./elements.js";

const product = (shape) => shape.reduce((count, size) => count * size, 1);

/** Gives the path, the first dimension and the number of values of each tensor in an element that TensorFlow read. */
function measure(json, path = "") {
  if (json === null) return [];
  if (json.dict)
    return Object.entries(json.dict).flatMap(([key, item]) => measure(item, path ? `${path}.${key}` : key));
  if (json.tuple) return json.tuple.flatMap((item, index) => measure(item, `${path}[${index}]`));
  if ("optional" in json) return measure(json.optional, path);
  const name = path || "value";
  if (json.ragged) return [[name, json.ragged.rowSplits[0].shape[0] - 1, product(json.ragged.values.shape)]];
  if (!json.sparse) return [[name, json.shape[0] ?? 1, product(json.shape)]];
  const rows = Buffer.from(json.sparse.denseShape.hex, "hex").readBigInt64LE();
  return [[name, rows, product(json.sparse.values.shape)]];
}

async function assertMeasures(dataset, elements) {
  assert.ok(elements.length > 0);
  for (const [index, element] of elements.entries()) {
    for (const [name, length, size] of measure(element)) {
      const condition = `$index == ${index} && len(\`${name}\`) == ${length} && size(\`${name}\`) == ${size}`;
      assert.deepEqual(await matches(dataset, condition), [index], condition);
    }
  }
}

for (const name of [
  "range",
  "nested",
  "floats",
  "strings",
  "variable-shapes",
  "empty-tensors",
  "ragged",
  "sparse",
  "optional",
]) {
  test(`len() and size() agree with TensorFlow's shapes in save-${name}`, async () => {
    const { path, elements } = datasetCase(`save-${name}`);
    await assertMeasures(await open(path), elements);
  });
}

for (const name of ["episodes", "sequences", "shapes", "detection"]) {
  test(`len() and size() agree with the shapes that TFDS gives in ${name}`, async () => {
    const { path, splits } = datasetCase(name, fixture("../tfds"));
    await assertMeasures(await open(path, { split: "train" }), splits.train.elements);
  });
}

const episodes = datasetCase("episodes", fixture("../tfds"));

test("an episode's steps have a length, a size and a presence", async () => {
  const dataset = await open(episodes.path, { split: "train" });
  for (const [index, { dict }] of episodes.splits.train.elements.entries()) {
    const [steps] = dict.steps.dict.reward.shape;
    const size = measure(dict.steps).reduce((sum, [, , values]) => sum + values, 0);
    const conditions = [
      `len(steps) == ${steps}`,
      `len(steps.observation) == ${steps}`,
      `size(steps) == ${size}`,
      "has(steps)",
    ];
    for (const condition of conditions) assert.ok((await matches(dataset, condition)).includes(index), condition);
  }
  await assert.rejects(matches(dataset, "steps > 1"), { reason: "unknown-field", message: /group of fields/ });
  await assert.rejects(matches(dataset, "len(step) > 1"), { reason: "unknown-field", field: "step" });
});

test("the command finds episodes by their number of steps", async () => {
  // These episodes have 2, 3, 4, 2, 3, 4, 2 and 3 steps, and each action has 3 numbers.
  const find = ["find", fixture("../selecting/rlds"), "--split", "train", "--where"];
  for (const condition of ["len(steps) > 3", "len(steps.action) > 3", "size(steps.action) == 12"]) {
    assert.deepEqual(
      jsonLines(await output([...find, condition])).map(({ index }) => index),
      [2, 5],
      condition,
    );
  }
});

test("a group whose fields differ in length has no length", async () => {
  const features = { a: { dtype: "int64", shape: [2] }, b: { dtype: "int64", shape: [3] } };
  const featureLists = { c: { dtype: "int64", shape: [] } };
  const file = await fileOf([{ context: { a: [1, 2], b: [1, 2, 3] }, featureLists: { c: [7] } }], {
    features,
    featureLists,
  });
  const dataset = await open(file, { features, featureLists });
  assert.deepEqual(await matches(dataset, "size(context) == 5 && len(featureLists) == 1"), [0]);
  await assert.rejects(matches(dataset, "len(context) > 0"), {
    reason: "invalid-condition",
    message: /context\.a.*context\.b/,
  });
});

test("a feature is a flat list unless its shape is declared, and a missing one has the length 0", async () => {
  const rows = [{ x: [1n, 2n, 3n, 4n, 5n, 6n], text: "several bytes" }, { text: ["a", "b"] }];
  const [plain, declared] = [
    await datasetOf(rows),
    await datasetOf(rows, { features: { x: { dtype: "int64", shape: [null, 3] } } }),
  ];
  assert.deepEqual(await matches(plain, "len(x) == 6 && size(x) == 6 && len(text) == 1"), [0]);
  assert.deepEqual(await matches(plain, "len(x) == 0 && size(x) == 0 && size(text) == 2"), [1]);
  assert.deepEqual(await matches(declared, "len(x) == 2 && size(x) == 6"), [0]);
});

test("the length of a feature list is its number of steps", async () => {
  const step = (...values) => tensor(values, { dtype: "int64" });
  const lists = [[step(1, 2, 3), step(4, 5, 6)], [step(1), null, step()], [null, null, null, null], []];
  const dataset = await datasetOf(
    lists.map((x) => ({ context: {}, featureLists: { x } })),
    { records: "sequence-example" },
  );
  for (const [index, [length, size]] of [
    [2, 6],
    [3, 1],
    [4, 0],
    [0, 0],
  ].entries()) {
    assert.deepEqual(await matches(dataset, `len(x) == ${length} && size(featureLists.x) == ${size}`), [index]);
  }
});

test("the length of a repeated field of a message is its number of items", async () => {
  const proto = 'syntax = "proto3"; message M { repeated M parts = 1; repeated int32 sizes = 2; int32 id = 3; }';
  const records = (await loadSchema(new Map([["m.proto", proto]]))).messageType("M");
  const message = bytesOf(nested(1), nested(1), nested(2, [1, 2, 3]), number(3, 9));
  const dataset = await open(framed([message, []]), { records });
  assert.deepEqual(
    await matches(dataset, "len(parts) == 2 && len(parts.id) == 2 && len(sizes) == 3 && len(id) == 1"),
    [0],
  );
  assert.deepEqual(await matches(dataset, "len(parts) == 0 && len(sizes) == 0 && len(id) == 1"), [1]);
});
