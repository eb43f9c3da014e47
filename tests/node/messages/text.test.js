import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { DictValue, Example, StructuredValue, TensorProto, TensorSpecProto } from "tfdata-wasm";
import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";
import { assertRefused, nested } from "../../support/messages.js";

const spec = TensorSpecProto.create({ name: "a#{b", shape: { dim: [{ size: -1 }, { size: 16 }] }, dtype: "DT_UINT8" });

test("text is read as people write it", () => {
  const texts = [
    '\ufeff# it\'s a spec {\r\nname: "a#{b" # why\r\nshape {\r\n  dim { size: -1 }\r\n  dim { size: 16 }\r\n}\r\ndtype: DT_UINT8\r\n',
    "name: 'a#' \"\\x7b\\142\"; shape: < dim: < size: -1 >, dim < size: 0x10 > >, dtype: 4 # no last newline",
    'dtype:DT_UINT8 name:"a#{b" shape{dim:[{size:-1},<size:020>]}',
    'name: "a#{b" shape { dim [{ size: -1 }] dim # more\n [{ size: 16 }] dim [] } dtype: DT_UINT8',
  ];
  for (const text of texts) assert.deepEqual(fromText(TensorSpecProto, text), spec, text);
  const { floatVal, boolVal } = fromText(TensorProto, "float_val: [1, 2.5f, -inf, NaN, -0] bool_val: [t, False, 1]");
  assert.deepEqual(
    [floatVal, boolVal],
    [
      [1, 2.5, -Infinity, NaN, -0],
      [true, false, true],
    ],
  );
});

test("long comments, strings and lists are no trouble", () => {
  const text = `${"# a comment\n".repeat(50_000)}tensor_content: "${"é\\001".repeat(100_000)}" ${"int_val: 1\n".repeat(50_000)}`;
  const { tensorContent, intVal } = fromText(TensorProto, text);
  assert.deepEqual([tensorContent.length, intVal.length], [300_000, 50_000]);
});

test("wrong text is refused with its line and column", () => {
  const cases = [
    ['name: "x"\r\n  nmae: 1', /^line 2, column 3: .*nmae/],
    ['\ufeffname: "é画" dtype: DT_NOPE', /^line 1, column 19: .*DT_NOPE/],
    ["shape { dim [] dim [{ size: 1.5 }] }", /^line 1, column 29: /],
    ["shape { dim { size: 9223372036854775808 } }", /^line 1, column 21: .*out of range/],
    ["shape {\n  dim {\n\n", /^line 2, column 8: .*end of input/],
    ['name: "\\377"', /^line 1, column 7: .*utf-8/],
    ['name: "a" name: "b"', /^line 1, column 17: .*already set/],
    ['\nname: "😀\ud800"', /^line 2, column 9: .*surrogate/],
    [`dtype: "${"x".repeat(9999)}"`, /^.{1,250}$/],
  ];
  for (const [text, message] of cases)
    assertRefused(() => fromText(TensorSpecProto, text), { code: "malformed", message });
});

test("JSON is read in either spelling, as a value or as text", () => {
  const expected = TensorProto.create({
    dtype: 9,
    tensorShape: {},
    int64Val: [1, 2n ** 53n + 1n],
    floatVal: [1.5, -0],
  });
  const spellings = [
    { dtype: "DT_INT64", tensorShape: {}, int64Val: ["1", "9007199254740993"], floatVal: [1.5, -0], intVal: null },
    { dtype: 9, tensor_shape: {}, int64_val: [1, 2n ** 53n + 1n], float_val: ["1.5", "-0"], intVal: undefined },
    '\ufeff{"dtype": 9,\r\n"tensorShape": {}, "int64Val": [1e0, 9007199254740993], "floatVal": [15e-1, -0]}\r\n',
  ];
  for (const json of spellings) assert.deepEqual(fromJson(TensorProto, json), expected);
  assert.deepEqual(fromJson(TensorProto, { tensorContent: "-_8" }).tensorContent, Uint8Array.of(0xfb, 0xff));
});

test("a quoted integer may have a fraction or an exponent, and is read exactly", () => {
  const spellings = ["1e2", "1E+2", "100.0", "1.5e1", "1200e-2", "-3e0", "0e99", "-0", "-0.0"];
  const { intVal, int64Val } = fromJson(TensorProto, { intVal: spellings, int64Val: spellings });
  assert.deepEqual(intVal, [100, 100, 100, 15, 12, -3, 0, 0, 0]);
  assert.deepEqual(int64Val, intVal.map(BigInt));
  const extremes = { uint32Val: ["4.294967295e9"], uint64Val: ["1.8446744073709551615e19"] };
  assert.deepEqual(
    fromJson(TensorProto, extremes),
    TensorProto.create({ uint32Val: [2 ** 32 - 1], uint64Val: [2n ** 64n - 1n] }),
  );
  assert.equal(fromJson(StructuredValue, { int64Value: "-9.223372036854775808e18" }).int64Value, -(2n ** 63n));
  assert.equal(fromJson(TensorSpecProto, { name: "1e2" }).name, "1e2");

  const invalid = [
    "1.5",
    "1e-1",
    "1.0000000000000000001",
    "1e19",
    "1e999999999",
    "1e",
    "e2",
    "1.",
    ".0",
    " 1e2",
    "0x1e",
  ];
  for (const text of invalid) {
    assertRefused(() => fromJson(TensorProto, { int64Val: [text] }), {
      code: "invalid-argument",
      field: "int64Val[0]",
    });
  }
  assertRefused(() => fromJson(TensorProto, { intVal: ["3e9"] }), { field: "intVal[0]" });
  assertRefused(() => fromJson(TensorProto, { uint32Val: ["-1e0"] }), { field: "uint32Val[0]" });
});

test("wrong JSON is refused with its field", () => {
  const cases = [
    [TensorSpecProto, { shape: { dim: [{}, { sise: 1 }] } }, "shape.dim[1].sise"],
    [TensorSpecProto, { shape: { dim: [{ size: 1.5 }] } }, "shape.dim[0].size"],
    [TensorSpecProto, { dtype: "DT_NOPE" }, "dtype"],
    [TensorSpecProto, { name: 1 }, "name"],
    [TensorSpecProto, { name: "\udc00" }, "name"],
    [TensorProto, { int64Val: [2 ** 53] }, "int64Val[0]"],
    [TensorProto, { intVal: [2 ** 31] }, "intVal[0]"],
    [TensorProto, { floatVal: [1e39] }, "floatVal[0]"],
    [TensorProto, { doubleVal: ["1e999"] }, "doubleVal[0]"],
    [TensorProto, { tensorContent: Uint8Array.of(1) }, "tensorContent"],
    [TensorProto, { intVal: [1], int_val: [2] }, "int_val"],
    [Example, { features: { feature: { a: { floatList: {}, int64List: {} } } } }, "features.feature.a"],
  ];
  for (const [type, json, field] of cases)
    assertRefused(() => fromJson(type, json), { code: "invalid-argument", field });
  assertRefused(() => fromJson(TensorProto, '{\n "dtype": 1,\n}'), {
    code: "malformed",
    message: /^line 3, column 1: /,
  });
  assertRefused(() => fromJson(TensorProto, '{"dtyp": 1}'), { code: "malformed", field: "dtyp" });
  for (const json of [null, [], 1, undefined])
    assertRefused(() => fromJson(TensorProto, json), { code: "invalid-argument" });
});

test("100 levels are accepted and more refused, in text and JSON alike", () => {
  const textOf = (depth) =>
    Array.from({ length: depth }, (_, level) => (level % 2 ? "values <" : "list_value {")).join(" ") +
    Array.from({ length: depth }, (_, level) => ((depth - level) % 2 ? "}" : ">")).join("");
  const deepest = StructuredValue.create(nested(100));
  assert.deepEqual(fromText(StructuredValue, textOf(100)), deepest);
  assert.deepEqual(fromJson(StructuredValue, nested(100)), deepest);
  for (const depth of [101, 100_000]) {
    assertRefused(() => fromText(StructuredValue, textOf(depth)), { code: "limit", message: /^line 1, column 1112/ });
    assertRefused(() => fromJson(StructuredValue, nested(depth)), { code: "limit" });
  }
  assertRefused(() => fromJson(StructuredValue, "[".repeat(100_000)), { code: "limit" });
  assert.ok(fromJson(DictValue, { fields: { a: nested(98) } }).fields.a.listValue);
  assertRefused(() => fromJson(DictValue, { fields: { a: nested(99) } }), { code: "limit" });
  const cyclic = { listValue: { values: [] } };
  cyclic.listValue.values.push(cyclic);
  assertRefused(() => fromJson(StructuredValue, cyclic), { code: "invalid-argument", message: /cycle/ });
});

test("a map is written in key order", () => {
  const keys = [..."qwertyuiop"];
  const message = { fields: Object.fromEntries(keys.map((key) => [key, {}])) };
  assert.deepEqual(Object.keys(toJson(DictValue, message).fields), keys.toSorted());
  assert.deepEqual(toText(DictValue, message).match(/(?<=key: ")./g), keys.toSorted());
});

test("the float whose shortest digits round twice comes back", () => {
  const message = TensorProto.create({ floatVal: new Float32Array(Uint32Array.of(0x15ae43fd).buffer) });
  assert.deepEqual(fromText(TensorProto, toText(TensorProto, message)), message);
  assert.deepEqual(fromJson(TensorProto, toJson(TensorProto, message)), message);
});

test("wrong arguments are refused", () => {
  for (const call of [toText, fromText, toJson, fromJson]) {
    assertRefused(() => call("TensorProto", {}), { code: "invalid-argument", message: /a message type/ });
  }
  assertRefused(() => fromText(TensorProto, new Uint8Array(1)), { code: "invalid-argument" });
  assertRefused(() => toText(TensorProto, { dtyp: 1 }), { code: "invalid-argument", field: "dtyp" });
});

test("the main entry leads to none of the text module", () => {
  const [main, text] = ["tfdata-wasm", "tfdata-wasm/text"].map((name) => fileURLToPath(import.meta.resolve(name)));
  const bundled = buildSync({ entryPoints: [main], bundle: true, write: false, platform: "node", format: "esm" });
  assert.match(readFileSync(text, "utf8"), /textToBytes/);
  assert.doesNotMatch(bundled.outputFiles[0].text, /textToBytes/);
});
