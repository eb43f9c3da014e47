// Small inputs that stand for very large messages. Each call gives its result or a `limit` error, in bounded memory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { evaluateWithCaps } from "../support/caps.js";

const HELPERS = `
  import * as tfdata from "tfdata-wasm";
  import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";
  const { BytesList, Features, ListValue, TensorProto, UncompressedElement } = tfdata;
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

const CASES = [
  [`TensorProto.decode(field("3a", repeated("01", 140e6)))`, LIMIT],
  [`TensorProto.decode(field("3a", repeated("01", 33e6))).intVal.length`, 33e6],
  [`TensorProto.decode(field("52", repeated("01", 14e6)))`, LIMIT],
  [`BytesList.decode(repeated("0a00", 50e6))`, LIMIT],
  [`UncompressedElement.decode(repeated("0a00", 10e6))`, LIMIT],
  [`UncompressedElement.decode(repeated("0a00", 0.6e6)).components.length`, 0.6e6],
  [`Features.decode(repeated("0a00", 17e6))`, LIMIT],
  [`TensorProto.decodeAllDelimited(repeated("00", 10e6))`, LIMIT],
  [`tfdata.guessMessageTypes(repeated("0a00", 17e6))`, LIMIT],

  [`toText(TensorProto, TensorProto.decode(field("3a", repeated("01", 10e6))))`, LIMIT],
  [`toJson(TensorProto, TensorProto.decode(field("3a", repeated("01", 10e6))))`, LIMIT],
  [`toText(UncompressedElement, UncompressedElement.decode(repeated("0a020801", 249e3))) !== undefined`, true],
  [`toText(UncompressedElement, UncompressedElement.decode(repeated("0a020801", 499e3)))`, LIMIT],
  [`toText(TensorProto, { floatVal: new Float32Array(3.9e6).fill(0.5) }).length`, 3.9e6 * "float_val: 0.5\n".length],
  [`toText(TensorProto, { tensorContent: new Uint8Array(70e6) })`, LIMIT],
  [`toText(ListValue, ListValue.decode(deeplyNested(repeated("0a027001", 249e3)))).length > 100e6`, true],

  [`fromText(TensorProto, "int_val: [" + "1,".repeat(10e6) + "1]")`, LIMIT],
  [`fromJson(TensorProto, '{"intVal":' + "[1],".repeat(10e6))`, LIMIT],
];

for (const [expression, expected] of CASES) {
  test(`${expression} gives ${expected}`, (t) => assert.equal(evaluateWithCaps(t, HELPERS, expression), expected));
}
