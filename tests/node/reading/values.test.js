// Single values from messages, and the limits on what a few bytes may claim.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CompressedElement,
  StructuredValue,
  fromTensorProto,
  open,
  specFromProto,
  toPlain,
  uncompressElement,
} from "tfdata-wasm";
import { datasetCase, datasetCases, jsonLine, lineOf } from "../../support/corpus.js";
import * as make from "./files.js";
import {
  bytesOf,
  fixture,
  framed,
  header,
  int64Proto,
  nested,
  plain,
  assertRejected,
  tensorProto,
  variant,
  variantProto,
} from "./files.js";

const plainOf = (message) => toPlain(fromTensorProto(message), { int64: "number" });

test("uncompressElement takes a message or its bytes, in both layouts", () => {
  for (const { name, elements } of datasetCases().filter(({ kind }) => kind === "compressed-element")) {
    for (const input of [fixture(name), CompressedElement.decode(fixture(name))]) {
      assert.equal(lineOf(uncompressElement(input)), jsonLine(elements[0]));
    }
  }
  const text = (shape) => ({ kind: "tensor", dtype: "string", shape });
  const spec = { kind: "dict", fields: { word: text([]), grid: text([2, null]) } };
  assert.equal(toPlain(uncompressElement(fixture("element-strings"), spec)).word, "é");
  assert.throws(() => uncompressElement(fixture("element-strings"), text([])), /2 components, but the spec has 1/);
});

test("specFromProto takes a message or its bytes", () => {
  for (const name of ["save-nested", "save-dict-keys", "save-ragged", "save-sparse", "save-optional"]) {
    const bytes = fixture(name).get("dataset_spec.pb");
    for (const input of [bytes, StructuredValue.decode(bytes)])
      assert.deepEqual(specFromProto(input), datasetCase(name).spec);
  }
  assert.throws(() => specFromProto({ stringValue: "x" }), { code: "malformed" });
});

test("a list in a spec is a tuple", () => {
  const values = [{ tensorSpecValue: { dtype: "DT_INT32", shape: {} } }, { noneValue: {} }];
  assert.deepEqual(specFromProto({ listValue: { values } }), {
    kind: "tuple",
    items: [{ kind: "tensor", dtype: "int32", shape: [] }, { kind: "none" }],
  });
});

test("typed fields repeat their last value, default to zero and drop extras", () => {
  assert.deepEqual(plainOf(int64Proto([4], [1, -2])), [1, -2, -2, -2]);
  assert.deepEqual(plainOf(int64Proto([2], [])), [0, 0]);
  assert.deepEqual(plainOf(int64Proto([1], [5, 6])), [5]);
  const strings = { dtype: "DT_STRING", tensorShape: { dim: [{ size: 3 }] }, stringVal: [bytesOf("a"), bytesOf("b")] };
  assert.deepEqual(plainOf(strings), ["a", "b", "b"]);
});

test("a tensor that contradicts itself is refused", () => {
  const ragged = (splits) =>
    variantProto([], variant("RaggedTensorVariant", int64Proto([3], splits), int64Proto([2], [1, 2])));
  assert.deepEqual(plainOf(ragged([0, 0, 2])), [[], [1, 2]]);
  const wrong = [
    tensorProto(9, [2], nested(4, new Uint8Array(8))),
    tensorProto(10, [1], nested(4, [2])),
    tensorProto(7, [2], nested(4, [1, 5, 97])),
    tensorProto(1, [-1]),
    tensorProto(0, []),
    ragged([0, 3, 2]),
    ragged([0, 1, 1]),
    variantProto([3], ...[[1, 1], [2], [1]].map((shape) => variant("tensorflow::Tensor", int64Proto(shape, [0])))),
  ];
  for (const message of wrong) assert.throws(() => fromTensorProto(message), { code: "malformed" });
  assert.throws(() => fromTensorProto(variantProto([], variant("tensorflow::TensorList"))), /TensorList/);
  assert.throws(
    () => fromTensorProto(variantProto([], variant("tensorflow::DatasetVariantWrapper"))),
    /nested dataset/,
  );
});

test("a few bytes that claim terabytes are refused", async () => {
  const optional = (held) => variantProto([], bytesOf(variant("tensorflow::data::Optional", held), nested(2, [1])));
  const claims = [
    int64Proto([2 ** 40], [1]),
    int64Proto([2 ** 40, 2 ** 40], []),
    int64Proto([2n ** 60n, 0], []),
    tensorProto(7, [10 ** 9]),
    tensorProto(7, [10 ** 6], nested(8, "x".repeat(5000))),
    make.range(0, 80).reduce(optional, int64Proto([], [1])),
  ];
  for (const message of claims) assert.throws(() => fromTensorProto(message), { code: "limit" });
  const element = {
    data: bytesOf(make.varint(2 ** 32 - 1)),
    componentMetadata: [{ dtype: 4, uncompressedBytes: [2 ** 32 - 1] }],
  };
  assert.throws(() => uncompressElement(element), { code: "limit" });
  await assertRejected(bytesOf(header(2n ** 60n), "x"), "limit", /1152921504606846976 bytes.*recordBytes/);
  await assertRejected(bytesOf(header(2 ** 29), "x"), "truncated", /536870912 bytes/);
  await assertRejected(
    bytesOf(make.snappyBlock(framed(["a"])), [0, 0, 0, 9], make.varint(2 ** 32 - 1), "abcd"),
    "limit",
    /snappy/,
  );
});

test("limits can be lowered, and what exceeds them skipped", async () => {
  const file = framed(["short", "x".repeat(100), "again"]);
  for (const limits of [{ recordBytes: 99 }, { elementBytes: 99 }]) {
    assert.equal((await assertRejected(file, "limit", new RegExp(Object.keys(limits)[0]), { limits })).record, 1);
    assert.deepEqual(await plain(file, { limits, onDamage: "skip" }), ["short", "again"]);
  }
  assert.equal(await (await open(file, { limits: { recordBytes: 100, elementBytes: Infinity } })).count(), 3);
});
