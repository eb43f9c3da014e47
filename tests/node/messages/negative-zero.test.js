import assert from "node:assert/strict";
import { test } from "node:test";
import { exportDataset, open } from "tfdata-wasm";
import { loadSchema } from "tfdata-wasm/schema";
import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";
import { fixture, output } from "../../support/command.js";
import { framed } from "../reading/files.js";

const cwd = fixture("../schemas/records");
const proto = `syntax = "proto3";
  import "google/protobuf/any.proto";
  import "google/protobuf/wrappers.proto";
  message A {
    float single = 1;
    double wide = 2;
    repeated float list = 3;
    map<string, double> map = 4;
    oneof choice { float member = 5; }
    google.protobuf.DoubleValue wrapped = 6;
    repeated google.protobuf.FloatValue wrapped_list = 7;
    map<int32, google.protobuf.FloatValue> wrapped_map = 8;
  }
  message B { google.protobuf.Any any = 1; }`;
const { messageType } = await loadSchema(new Map([["a.proto", proto]]));
const A = messageType("A");
const zeros = {
  single: -0,
  wide: -0,
  list: [-0, 0],
  map: { a: -0, b: 0 },
  member: -0,
  wrapped: { value: -0 },
  wrappedList: [{ value: 0 }, { value: -0 }],
  wrappedMap: { 7: { value: -0 } },
};

test("the binary format, the text format and ProtoJSON keep the sign of zero in every kind of field", () => {
  assert.deepEqual(A.encode({ single: -0 }), Uint8Array.of(0x0d, 0, 0, 0, 0x80));
  assert.deepEqual(A.decode(A.encode(zeros)), zeros);
  assert.deepEqual(fromText(A, toText(A, zeros)), zeros);
  assert.deepEqual(fromJson(A, toJson(A, zeros)), zeros);
});

test("ProtoJSON keeps the sign of zero within an Any", () => {
  const B = messageType("B");
  for (const [type, message] of [
    [A, zeros],
    [messageType("DoubleValue"), { value: -0 }],
  ]) {
    const any = { typeUrl: `type.googleapis.com/${type.typeName}`, value: type.encode(message) };
    assert.deepEqual(type.decode(fromJson(B, toJson(B, { any })).any.value), message);
  }
});

test("JSON lines and CSV keep the sign of a message's zero", async () => {
  const dataset = await open(framed([A.encode({ single: -0, wide: -0, list: [-0], map: { a: -0 } })]), { records: A });
  const exported = (format) => new Response(exportDataset(dataset, { format })).text();
  const { single, wide, list, map } = JSON.parse(await exported("jsonl"));
  assert.deepEqual([single, wide, list, map], [-0, -0, [-0], { a: -0 }]);
  assert.match(await exported("csv"), /\n-0\.0,-0\.0,"\[-0\.0\]",-0\.0,/);
});

test("the command prints negative zero with its sign", async () => {
  const cat = ["cat", "negative-zero.tfrecord"];
  assert.equal(await output([...cat, "--proto", "v.proto", "--records", "V"], { cwd }), '{"x":-0.0}\n');
  assert.match(await output([...cat, "--format", "wire"], { cwd }), /\(-0\.0\)/);
  const decode = ["decode", "--proto", "v.proto", "--type", "V", "--format", "json"];
  assert.equal(await output(decode, { cwd, input: Uint8Array.of(0x0d, 0, 0, 0, 0x80) }), '{\n  "x": -0.0\n}\n');
});
