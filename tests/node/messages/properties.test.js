import assert from "node:assert/strict";
import { test } from "node:test";
import { TfDataError, guessMessageTypes, inspectWire, messageTypes } from "tfdata-wasm";
import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";
import { joined, seeded, withoutUnknown } from "../../support/messages.js";

/** Runs `check(type, random)` some times for each type. A failure names its seed. */
function property(name, rounds, check) {
  test(name, () => {
    for (let seed = 0; seed < rounds * messageTypes.length; seed++) {
      const type = messageTypes[seed % messageTypes.length];
      try {
        check(type, seeded(seed));
      } catch (cause) {
        throw new Error(`${type.typeName}, seed ${seed}`, { cause });
      }
    }
  });
}

property("a message survives encoding, with or without a length, and clone and create", 20, (type, random) => {
  const message = random.message(type);
  const bytes = type.encode(message);
  assert.deepEqual(type.decode(bytes), message);
  assert.equal(type.encodedLength(message), bytes.length);
  const delimited = type.encodeDelimited(message);
  assert.deepEqual(type.decodeDelimited(joined(delimited, bytes)), { message, bytesRead: delimited.length });
  assert.deepEqual(type.clone(message), message);
  assert.deepEqual(type.create(message), message);
});

property("its known fields survive text and JSON", 8, (type, random) => {
  const message = random.message(type);
  const known = withoutUnknown(type, message);
  assert.deepEqual(fromText(type, toText(type, message)), known);
  assert.deepEqual(fromJson(type, toJson(type, message)), known);
});

property("merge is the decoding of one encoding after the other, and changes neither", 10, (type, random) => {
  const [a, b] = [random.message(type), random.message(type)];
  const before = structuredClone([a, b]);
  const expected = type.decode(joined(type.encode(a), type.encode(b)));
  assert.deepEqual(type.merge(a, b), expected);
  assert.deepEqual(type.merge(a, type.encode(b)), expected);
  assert.deepEqual([a, b], before);
});

function reversedKeys(value) {
  if (Array.isArray(value)) return value.map(reversedKeys);
  if (typeof value !== "object" || ArrayBuffer.isView(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, inner]) => [key, reversedKeys(inner)]),
  );
}

property("equals is deep equality, and hash follows it", 10, (type, random) => {
  const [a, b] = [random.message(type), random.message(type)];
  assert.ok(type.equals(a, reversedKeys(a)));
  assert.equal(type.hash(a), type.hash(reversedKeys(a)));
  const compare = type.equals(a, b) ? assert.deepEqual : assert.notDeepEqual;
  compare(a, b);
  // A collision is allowed, but these seeds have none.
  compare(type.hash(a), type.hash(b));
});

property("garbled bytes decode or are refused with a place, and the other calls agree", 30, (type, random) => {
  const bytes = joined(type.encode(random.message(type)), Uint8Array.of(0xf8, 0x7f, 0));
  bytes[random.below(bytes.length)] = random.below(256);
  const garbled = bytes.subarray(0, random.below(4) ? bytes.length : random.below(bytes.length));
  const fits = guessMessageTypes(garbled).some(({ typeName }) => typeName === type.typeName);
  if (fits) {
    const message = type.decode(garbled);
    assert.deepEqual(type.clone(message), message);
    assert.equal(inspectWire(garbled).problem, undefined);
  } else {
    const isPlaced = (error) => error instanceof TfDataError && error.offset < garbled.length;
    assert.throws(() => type.decode(garbled), isPlaced);
    assert.ok(Array.isArray(inspectWire(garbled).fields));
  }
});
