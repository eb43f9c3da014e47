// Small inputs that stand for very large messages. Each call gives its result or a `limit` error, in bounded memory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { evaluateWithCaps } from "../support/caps.js";

const HELPERS = `
  import * as tfdata from "tfdata-wasm";
  import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";
  const { BytesList, Features, ListValue, TensorProto, TensorShapeProto, UncompressedElement } = tfdata;
  const repeated = (hex, count) => Buffer.alloc((hex.length / 2) * count, hex, "hex");
  const field = (tag, bytes) => Buffer.concat([Buffer.from(tag, "hex"), lengthOf(bytes), bytes]);
  function lengthOf({ length }) {
    return TensorProto.encode({ versionNumber: length }).subarray(1);
  }
  /** Puts an encoded ListValue 98 levels below another one. */
  function deeplyNested(list) {
    for (let level = 0; level < 49; level++) list = field("0a", field("9a03", list));
    return list;
  }`;

const LIMIT = "message-limit";

// Each limit has a case above it, and one just below it, where the memory that is used is greatest.
const CASES = [
  [`TensorProto.decode(field("3a", repeated("01", 140e6)))`, LIMIT],
  [`TensorProto.decode(field("3a", repeated("01", 33e6))).intVal.length`, 33e6],
  [`TensorProto.decode(field("52", repeated("01", 14e6)))`, LIMIT],
  [`TensorProto.decode(field("52", repeated("01", 13e6))).int64Val.length`, 13e6],
  [`BytesList.decode(repeated("0a00", 50e6))`, LIMIT],
  [`BytesList.decode(repeated("0a00", 3.3e6)).value.length`, 3.3e6],
  [`UncompressedElement.decode(repeated("0a00", 10e6))`, LIMIT],
  [`UncompressedElement.decode(repeated("0a00", 0.6e6)).components.length`, 0.6e6],
  [`TensorShapeProto.decode(repeated("1200", 4.7e6)).dim.length`, 4.7e6],
  [`TensorShapeProto.decode(repeated("12021801", 5e6))`, LIMIT],
  [`Features.decode(repeated("0a00", 17e6))`, LIMIT],
  [`TensorProto.decodeAllDelimited(repeated("00", 10e6))`, LIMIT],
  [`TensorProto.merge({}, field("3a", repeated("01", 140e6)))`, LIMIT],
  [`tfdata.guessMessageTypes(repeated("0a00", 17e6))`, LIMIT],
  [`tfdata.inspectWire(deeplyNested(repeated("0a00", 5e6))).problem.reason`, LIMIT],

  ...["toText", "toJson"].flatMap((convert) => [
    [`${convert}(TensorProto, TensorProto.decode(field("3a", repeated("01", 10e6))))`, LIMIT],
    [`${convert}(TensorProto, TensorProto.decode(field("3a", repeated("01", 33e6))))`, LIMIT],
    [`${convert}(BytesList, BytesList.decode(repeated("0a00", 3.3e6))) !== undefined`, true],
    [`${convert}(TensorShapeProto, TensorShapeProto.decode(repeated("1200", 4.7e6)))`, LIMIT],
    [`${convert}(UncompressedElement, UncompressedElement.decode(repeated("0a020801", 499e3))) !== undefined`, true],
  ]),
  [`toText(TensorProto, { floatVal: new Float32Array(3.9e6).fill(0.5) }).length`, 3.9e6 * "float_val: 0.5\n".length],
  [`toJson(TensorProto, { int64Val: new Int8Array(3.9e6) }).int64Val.length`, 3.9e6],
  [`toText(TensorProto, { tensorContent: new Uint8Array(70e6) })`, LIMIT],
  [`toText(ListValue, ListValue.decode(deeplyNested(repeated("0a027001", 499e3))))`, LIMIT],

  [`fromText(TensorProto, "int_val: [" + "1,".repeat(10e6) + "1]")`, LIMIT],
  [`fromText(TensorShapeProto, "dim{size:1}".repeat(5e6))`, LIMIT],
  [`fromText(TensorShapeProto, "dim{size:1}".repeat(500e3)).dim.length`, 500e3],
  [`fromJson(TensorProto, '{"intVal":[' + "1,".repeat(10e6) + "1]}")`, LIMIT],
  [`fromJson(TensorProto, '{"intVal":' + "[1],".repeat(10e6))`, LIMIT],
  [`fromJson(TensorShapeProto, { dim: Array(499e3).fill({ size: 1 }) }).dim.length`, 499e3],
];

for (const [expression, expected] of CASES) {
  test(`${expression} gives ${expected}`, (t) => assert.equal(evaluateWithCaps(t, HELPERS, expression), expected));
}
