import assert from "node:assert/strict";
import { test } from "node:test";
import * as tfdata from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { assertRefused, fromHex, joined, messageCase, toHex } from "../../support/messages.js";

const { CompressedElement, Example, GetElementResponse, StructuredValue, TensorSpecProto } = tfdata;

test("a long string or unknown field is well within the limit on decoded size", () => {
  const name = "a".repeat(20e6);
  assert.ok(TensorSpecProto.decode(TensorSpecProto.encode({ name })).name === name);
  const unknown = TensorSpecProto.encode({ name });
  unknown[0] = (15 << 3) | 2;
  assert.equal(TensorSpecProto.decode(unknown).$unknown.length, unknown.length);
});

test("any view or buffer is read, and only its own bytes", () => {
  const padded = fromHex("ffff 0a026162 ffff");
  const inputs = [padded.subarray(2, 6), new DataView(padded.buffer, 2, 4), new Uint16Array(padded.buffer, 2, 2)];
  for (const input of [...inputs, padded.buffer.slice(2, 6), Buffer.from("0a026162", "hex")]) {
    assert.deepEqual(TensorSpecProto.decode(input), { name: "ab", dtype: "DT_INVALID" });
  }
  for (const input of [undefined, "0a00", [10, 0]]) {
    assertRefused(() => TensorSpecProto.decode(input), { code: "invalid-argument", message: /expected bytes/ });
  }
});

test("results own their memory, at every size", () => {
  const results = [0, 1, 32, 36, 48, 49, 5000, 3 << 20].map((length) => {
    const data = Uint8Array.from({ length }, (_, index) => index + length);
    const bytes = CompressedElement.encode({ data, version: 3 });
    assert.equal(bytes.buffer.byteLength, bytes.length);
    const message = CompressedElement.decode(bytes);
    bytes.fill(0);
    return [message, data];
  });
  for (const [message, data] of results) {
    assert.deepEqual(message, { data, componentMetadata: [], version: 3 });
    assert.equal(message.data.buffer.byteLength, data.length);
  }
});

test("strings of every length come back, ASCII or not", () => {
  for (let length = 0; length < 70; length++) {
    for (const name of ["x".repeat(length), `${"x".repeat(length)}é`, `${"x".repeat(length)}\u0100`]) {
      const bytes = TensorSpecProto.encode({ name });
      assert.equal(toHex(bytes.subarray(2)), toHex(Buffer.from(name)));
      assert.equal(TensorSpecProto.decode(bytes).name, name);
    }
  }
});

const BROKEN = [
  ["a cut string", TensorSpecProto, "1801 0a05 6162", { code: "truncated", offset: 2, field: "name" }],
  ["a length of 4 GiB", CompressedElement, "0a 8180808010 78", { code: "truncated", offset: 0, field: "data" }],
  ["a cut tag", TensorSpecProto, "1801 80", { code: "truncated", offset: 2 }],
  ["bad UTF-8", TensorSpecProto, "1207 1200 1203 1201ff", { code: "malformed", offset: 6, field: "shape.dim[1].name" }],
  [
    "a field past its parent",
    TensorSpecProto,
    "1202 1202 0801",
    { code: "malformed", offset: 2, field: "shape.dim[0]" },
  ],
  [
    "a map's value",
    Example,
    "0a08 0a06 0a0161 1201 07",
    { code: "malformed", offset: 9, field: 'features.feature["a"]' },
  ],
];

for (const [about, type, hex, expected] of BROKEN) {
  test(`${about} is refused with its place, and the next call works`, () => {
    assertRefused(() => type.decode(fromHex(hex)), expected);
    assertRefused(() => type.merge({ $unknown: fromHex("f87f01") }, fromHex(hex)), expected);
    assert.deepEqual(type.decode(new Uint8Array(0)), type.create());
  });
}

test("the deepest message may hold an unknown field, but no group", () => {
  const wrapped = (innermost) => {
    let bytes = fromHex(innermost);
    for (let level = 100; level > 0; level--) {
      const length = bytes.length < 128 ? [bytes.length] : [bytes.length | 128, bytes.length >> 7];
      bytes = joined(fromHex(level % 2 ? "9a03" : "0a"), Uint8Array.from(length), bytes);
    }
    return bytes;
  };
  assert.deepEqual(StructuredValue.encode(StructuredValue.decode(wrapped("4801"))), wrapped("4801"));
  assertRefused(() => StructuredValue.decode(wrapped("4b4c")), { code: "limit" });
});

test("a oneof with another field among its numbers is written in number order, and keeps its last member", () => {
  const reply = { uncompressed: {}, elementIndex: 7, skipTask: true, endOfSequence: true };
  assert.equal(toHex(GetElementResponse.encode(reply)), "100120012a003007");
  assert.deepEqual(
    GetElementResponse.decode(fromHex("1a021801 2a00")),
    GetElementResponse.create({ uncompressed: {} }),
  );
  assert.deepEqual(
    GetElementResponse.decode(fromHex("1a021801 2a00 1a00")),
    GetElementResponse.create({ compressed: {} }),
  );
  assertRefused(() => GetElementResponse.encode({ compressed: {}, uncompressed: {} }), { field: "uncompressed" });
});

test("a default in bytes replaces a value in a merge, and one in a message does not", () => {
  assert.equal(CompressedElement.merge({ version: 7 }, fromHex("1800")).version, 0);
  assert.equal(CompressedElement.merge({ version: 7 }, { version: 0 }).version, 7);
});

test("NaNs are equal whatever their bits, and zeros of two signs are not", () => {
  const oddNan = new Float64Array(BigUint64Array.of(0xfff8000000000123n).buffer);
  const [a, b] = [oddNan, [NaN]].map((values) => ({ doubleVal: values, floatVal: values }));
  assert.ok(tfdata.TensorProto.equals(a, b));
  assert.equal(tfdata.TensorProto.hash(a), tfdata.TensorProto.hash(b));
  assert.ok(!StructuredValue.equals({ float64Value: 0 }, { float64Value: -0 }));
});

test("types describe themselves, and are found by either name", () => {
  assert.deepEqual(TensorSpecProto.fieldNumbers, { name: 1, shape: 2, dtype: 3 });
  assert.deepEqual(GetElementResponse.descriptor.fields.slice(0, 2), [
    { name: "end_of_sequence", jsonName: "endOfSequence", number: 2, type: "bool", repeated: false },
    {
      ...{ name: "compressed", jsonName: "compressed", number: 3, type: "message", repeated: false },
      ...{ typeName: "tensorflow.data.CompressedElement", oneof: "element" },
    },
  ]);
  assert.equal(tfdata.DataType.DT_BFLOAT16, 14);
  assert.equal(tfdata.messageType("tensorflow.TensorShapeProto.Dim"), tfdata.TensorShapeProto_Dim);
  const exported = Object.entries(tfdata).filter(([, value]) => value.descriptor);
  assert.equal(exported.length, tfdata.messageTypes.length);
  for (const [name, type] of exported) assert.equal(tfdata.messageType(name), type);
  assertRefused(() => tfdata.messageType("constructor"), { code: "invalid-argument" });
});

test("a TFRecord file of messages is opened with their type", async () => {
  const { type, bytes, value } = messageCase("element-nested-unknown-fields");
  const fileOf = (...records) => new Response(tfdata.toTfRecord(records, { records: "bytes" })).blob();
  assert.deepEqual(await collect(await tfdata.open(await fileOf(bytes, bytes), { records: type })), [value, value]);
  const broken = await fileOf(bytes, bytes.subarray(0, -1));
  await assert.rejects(async () => collect(await tfdata.open(broken, { records: type })), {
    code: "malformed",
    record: 1,
  });
});
