// Values that nested lists and null cannot tell apart must still come back from JSON lines unchanged.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exportDataset, fromJsonLines, tensor } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";

const empty = (shape, dtype = "float32") => tensor([], { dtype, shape });
const dense = (shape, dtype = "float32") => ({ kind: "tensor", dtype, shape });
const optional = (value) => ({ kind: "optional", value });
const ragged = (values, splits) => ({ kind: "ragged", values, rowSplits: [tensor(splits, { dtype: "int32" })] });
const raggedSpec = (shape) => ({ kind: "ragged", dtype: "float32", shape, raggedRank: 1, rowSplitsDtype: "int32" });
const lookalikeSpec = { kind: "dict", fields: { $optional: dense([]) } };

const CASES = [
  [empty([0, 3]), dense([null, null]), '{"$empty":"float32[0,3]"}'],
  [empty([0, 3]), dense([null, 3]), "[]"],
  [empty([0, 0]), dense([null, null]), "[]"],
  [empty([0, 0]), dense(null), '{"$empty":"float32[0,0]"}'],
  [empty([2, 0]), dense(null), "[[],[]]"],
  [empty([2, 0, 5], "string"), dense([2, null, null], "string"), '{"$empty":"string[2,0,5]"}'],
  [empty([0, 2], "complex64"), dense([null, null], "complex64"), '{"$empty":"complex64[0,2]"}'],
  [empty([2, 0], "complex64"), dense([null, null], "complex64"), "[[],[]]"],
  [
    { a: [empty([0, 3]), optional(empty([0, 3]))] },
    { kind: "dict", fields: { a: { kind: "tuple", items: [dense([null, null]), optional(dense([null, 3]))] } } },
    '{"a":[{"$empty":"float32[0,3]"},[]]}',
  ],
  [ragged(empty([0, 3]), [0, 0, 0]), raggedSpec([2, null, 3]), "[[],[]]"],
  [
    ragged(empty([0, 3]), [0, 0, 0]),
    raggedSpec([2, null, null]),
    '{"values":{"$empty":"float32[0,3]"},"rowSplits":[[0,0,0]]}',
  ],
  [optional(null), optional(optional(dense([]))), "null"],
  [optional(optional(null)), optional(optional(dense([]))), '{"$optional":null}'],
  [optional(optional(tensor(1))), optional(optional(dense([]))), "1.0"],
  [optional(optional(optional(null))), optional(optional(optional(dense([])))), '{"$optional":{"$optional":null}}'],
  [optional(optional({ $optional: tensor(1) })), optional(optional(lookalikeSpec)), '{"$optional":{"$optional":1.0}}'],
];

for (const [element, spec, line] of CASES) {
  test(`${line} under ${JSON.stringify(spec)}`, async () => {
    const lines = await new Response(exportDataset(Object.assign([element], { spec, records: null }))).blob();
    assert.equal(await lines.text(), `${line}\n`);
    assert.deepEqual(await collect(fromJsonLines(lines, { spec })), [element]);
  });
}

test("the shape of an empty tensor is kept without a spec too", async () => {
  const elements = [{ boxes: empty([0, 2]) }, { boxes: tensor([[0.5, 1]]) }];
  const lines = await new Response(exportDataset(elements)).blob();
  assert.deepEqual(await collect(fromJsonLines(lines, { to: "saved-dataset" })), elements);
});

test("a tag that contradicts the spec is an error", async () => {
  for (const spec of [dense([null, 4]), dense([null, null], "int64")]) {
    const elements = fromJsonLines(new Blob(['{"$empty":"float32[0,3]"}']), { spec });
    await assert.rejects(collect(elements), { code: "malformed", message: /^line 1: .*but the spec says/ });
  }
});
