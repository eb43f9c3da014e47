// Tests the ranking of `guessMessageTypes`.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as tfdata from "tfdata-wasm";
import { fromHex, messageCase } from "../../support/messages.js";

const { guessMessageTypes } = tfdata;

/** The short names of the guessed types, best first. */
const ranking = (bytes) => guessMessageTypes(bytes).map(({ typeName }) => typeName.split(".").at(-1));

test("a message from Google's encoder that uses its fields is guessed first", () => {
  const names = ["spec-every-field", "example-every-kind", "sequence-example", "tensor-every-field", "metadata-record"];
  for (const name of [...names, "element-every-field", "structured-every-kind", "graph-transfer-info"]) {
    const { type, bytes } = messageCase(name);
    assert.deepEqual(guessMessageTypes(bytes)[0], { typeName: type.typeName, unknownBytes: 0 }, name);
  }
});

const AMBIGUOUS = [
  ["a readable name and a dtype", "0a05696d616765 1804", "TensorSpecProto"],
  ["a name alone", "0a0178", "TensorSpecProto"],
  ["a spec with an unknown field", "0a05696d616765 1204 12020803 1801 7a066b6565706d65", "TensorSpecProto"],
  ["the same fields, where the first is a snappy block", "0a05 0308616263 1801", "CompressedElement"],
  ["a spec and the name of a compression", "0a05 8a02021801 1204475a4950", "DistributedSnapshotMetadata"],
  ["two readable strings", "0a03313233 1203343536", "SnapshotMetadataRecord"],
  ["a field that occurs twice", "0a0161 0a0162", "BytesList"],
  ["sizes that are too few bytes for a tensor", "0801 12041202 0803 22010c", "CompressedComponentMetadata"],
  ["a number that is a dtype", "0803", "TensorProto"],
];

for (const [about, hex, expected] of AMBIGUOUS) {
  test(`${about}: ${expected} is guessed first`, () => assert.equal(ranking(fromHex(hex))[0], expected));
}

test("an implausible value moves a type down the ranking, but does not remove it", () => {
  const cases = [
    ["a number that is no dtype", "0a0178 1863", "GraphTransferConstNodeInfo", "TensorSpecProto"],
    ["a name with control characters", "0a03 010203", "BytesList", "TensorSpecProto"],
    ["a snappy block that ends early", "0a05 0408616263", "BytesList", "CompressedElement"],
  ];
  for (const [about, hex, better, worse] of cases) {
    const names = ranking(fromHex(hex));
    assert.ok(names.includes(better) && names.indexOf(better) < names.indexOf(worse), about);
  }
});

test("a large compressed element is recognized from the start of its data", () => {
  const values = Int32Array.from({ length: 100_000 }, (_, index) => index % 1000);
  const { data } = tfdata.compressElement(tfdata.tensor(values));
  assert.equal(ranking(tfdata.CompressedElement.encode({ data }))[0], "CompressedElement");
});

test("guesses are ranked by their unknown bytes first, and text that is not protobuf has no guess", () => {
  const guesses = guessMessageTypes(fromHex("0a0178 1801 f87f01"));
  const unknown = guesses.map(({ unknownBytes }) => unknownBytes);
  assert.deepEqual(
    unknown,
    unknown.toSorted((a, b) => a - b),
  );
  assert.deepEqual(guesses[0], { typeName: "tensorflow.TensorSpecProto", unknownBytes: 3 });
  assert.deepEqual(guessMessageTypes(Buffer.from("not protobuf")), []);
});
