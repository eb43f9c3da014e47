import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import * as tfdata from "tfdata-wasm";
import { assertRefused, fromHex, nested, toHex } from "../../support/messages.js";

const { CompressedElement, DictValue, Example, StructuredValue, TensorProto, TensorSpecProto } = tfdata;

test("every spelling of a value gives the same message", () => {
  const plain = TensorProto.create({
    dtype: "DT_INT64",
    versionNumber: 7,
    tensorContent: Uint8Array.of(1, 0, 2, 0),
    floatVal: [1, 0.5],
    intVal: [-3],
    int64Val: [-1n, 2n ** 53n - 1n, -(2n ** 63n)],
    boolVal: [true, false],
    uint64Val: [2n ** 64n - 1n],
  });
  const loose = {
    dtype: 9,
    tensorShape: null,
    versionNumber: 7n,
    tensorContent: Uint16Array.of(9, 1, 2).subarray(1),
    floatVal: [1n, 0.5],
    doubleVal: undefined,
    intVal: Int8Array.of(-3),
    int64Val: [-1, Number.MAX_SAFE_INTEGER, "-9223372036854775808"],
    boolVal: Uint8Array.of(1, 0),
    uint64Val: BigUint64Array.of(2n ** 64n - 1n),
    $unknown: new ArrayBuffer(0),
  };
  assert.deepEqual(TensorProto.create(loose), plain);
});

test("a Map, a class with getters, and objects with no or a foreign prototype are read whole", () => {
  class Spec {
    get name() {
      return "x";
    }
  }
  for (const init of [new Spec(), { __proto__: null, name: "x" }, runInNewContext("({ name: 'x' })")]) {
    assert.equal(toHex(TensorSpecProto.encode(init)), "0a0178");
  }
  const fields = new Map([["__proto__", { boolValue: true }]]);
  assert.deepEqual(Object.entries(DictValue.create({ fields }).fields), [["__proto__", { boolValue: true }]]);
});

test("a getter may itself encode", () => {
  const init = {
    version: 1,
    get data() {
      return CompressedElement.encode({ data: new Uint8Array(2 << 20) }).subarray(0, 1);
    },
  };
  assert.equal(toHex(CompressedElement.encode(init)), "0a010a1801");
});

const REFUSED = [
  [TensorSpecProto, { nmae: "x" }, "nmae", /It has name, shape, dtype/],
  [TensorSpecProto, { nmae: undefined }, "nmae", /no such field/],
  [TensorSpecProto, { constructor: 1 }, "constructor", /no such field/],
  [TensorSpecProto, JSON.parse('{"__proto__": {}}'), "__proto__", /no such field/],
  [TensorProto, { tensor_shape: {} }, "tensor_shape", /Did you mean tensorShape\?/],
  [TensorSpecProto, { shape: { dim: [{}, { size: 1.5 }] } }, "shape.dim[1].size", /integer/],
  [TensorSpecProto, { shape: { dim: [null] } }, "shape.dim[0]", /got null/],
  [TensorSpecProto, { shape: [2, 3] }, "shape", /got Array/],
  [TensorSpecProto, { shape: { dim: {} } }, "shape.dim", /an array/],
  [TensorSpecProto, { shape: { unknownRank: 1 } }, "shape.unknownRank", /true or false/],
  [TensorSpecProto, { dtype: "float32" }, "dtype", /DataType, such as "DT_FLOAT"/],
  [TensorSpecProto, { dtype: "toString" }, "dtype", /DataType/],
  [TensorSpecProto, { dtype: 2 ** 31 }, "dtype", /out of range/],
  [TensorSpecProto, { name: 5 }, "name", /a string/],
  [TensorSpecProto, { name: "a\ud800" }, "name", /surrogate/],
  [TensorProto, { int64Val: [2 ** 53] }, "int64Val[0]", /safe integer/],
  [TensorProto, { int64Val: [2n ** 63n] }, "int64Val[0]", /out of range/],
  [TensorProto, { int64Val: ["0x10"] }, "int64Val[0]", /integer/],
  [TensorProto, { int64Val: [""] }, "int64Val[0]", /integer/],
  [TensorProto, { uint64Val: [-1] }, "uint64Val[0]", /out of range/],
  [TensorProto, { uint32Val: [2 ** 32] }, "uint32Val[0]", /out of range/],
  [TensorProto, { intVal: [0, NaN] }, "intVal[1]", /integer/],
  [TensorProto, { intVal: Float32Array.of(0.5) }, "intVal[0]", /integer/],
  [TensorProto, { intVal: new Array(2 ** 30) }, "intVal[0]", /got undefined/],
  [TensorProto, { floatVal: [1e39] }, "floatVal[0]", /out of range/],
  [TensorProto, { floatVal: [2n ** 24n + 1n] }, "floatVal[0]", /exactly/],
  [TensorProto, { boolVal: Uint8Array.of(2) }, "boolVal[0]", /true or false/],
  [TensorProto, { stringVal: ["text"] }, "stringVal[0]", /expected bytes/],
  [StructuredValue, { boolValue: false, int64Value: 0 }, "int64Value", /boolValue is set too/],
  [Example, { features: { feature: { a: { floatList: 1 } } } }, 'features.feature["a"].floatList', /FloatList/],
  [DictValue, { fields: new Map([[1, {}]]) }, "fields[1]", /a string/],
  [DictValue, { fields: [] }, "fields", /an object or a Map/],
  [TensorSpecProto, { $unknown: fromHex("4a05") }, "$unknown", /ends inside/],
  [TensorSpecProto, { $unknown: fromHex("0a00") }, "$unknown", /must be given as name/],
];

for (const [type, init, field, message] of REFUSED) {
  test(`${field} is refused: ${message.source}`, () => {
    for (const call of [type.encode, type.create, type.hash, (a) => type.merge({}, a), (a) => type.equals({}, a)]) {
      assertRefused(() => call(init), { code: "invalid-argument", field, message });
    }
    assert.equal(type.encodedLength({}), 0);
  });
}

test("what is no message at all is refused", () => {
  for (const init of [undefined, null, "x", 1, [], new Map(), new Uint8Array(2), Promise.resolve({})]) {
    assertRefused(() => TensorSpecProto.encode(init), { code: "invalid-argument", message: /TensorSpecProto/ });
  }
});

test("100 levels are accepted and 101 refused, a map's entry being one", () => {
  assert.ok(StructuredValue.equals(StructuredValue.create(nested(100)), nested(100)));
  assertRefused(() => StructuredValue.encode(nested(101)), { code: "limit" });
  assertRefused(() => StructuredValue.encode(nested(100_000)), { code: "limit" });
  assert.ok(DictValue.create({ fields: { a: nested(98) } }).fields.a.listValue);
  assertRefused(() => DictValue.encode({ fields: { a: nested(99) } }), { code: "limit" });
});

test("a cycle is named, and a message that is only used twice is none", () => {
  const shared = { stringValue: "x" };
  const cyclic = { listValue: { values: [shared, shared] } };
  assert.equal(StructuredValue.create(cyclic).listValue.values.length, 2);
  cyclic.listValue.values.push(cyclic);
  const expected = { code: "invalid-argument", field: "listValue.values[2]", message: /cycle/ };
  assertRefused(() => StructuredValue.encode(cyclic), expected);
});
