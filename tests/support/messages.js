// The message cases that Google's protobuf answered, and random messages of any type.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import * as tfdata from "tfdata-wasm";
import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";

const { TfDataError, messageType } = tfdata;
const FOLDER = join(import.meta.dirname, "../fixtures/messages");

/** Spaces are for the reader. */
export const fromHex = (hex) => Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));
export const toHex = (bytes) => Buffer.from(bytes).toString("hex");
export const joined = (...parts) => new Uint8Array(Buffer.concat(parts));

const TAGS = { $bigint: BigInt, $bytes: fromHex, $float: Number };

/** A case's JSON, with its `type` looked up, its `bytes`, and real values in place of the tagged ones. */
export function parseCase(line) {
  const parsed = JSON.parse(line, (_, value) => {
    const [key] = Object.keys(Object(value));
    return Object.hasOwn(TAGS, key) && typeof value[key] === "string" ? TAGS[key](value[key]) : value;
  });
  return { ...parsed, type: messageType(parsed.type), bytes: fromHex(parsed.hex) };
}

export function messageCase(name) {
  return { name, ...parseCase(readFileSync(join(FOLDER, `${name}.json`), "utf8")) };
}

export function messageCases() {
  return readdirSync(FOLDER).map((file) => messageCase(basename(file, ".json")));
}

/** Checks that `action` throws a `TfDataError` with these properties. */
export function assertRefused(action, expected = {}) {
  assert.throws(action, TfDataError);
  assert.throws(action, expected);
}

/** Calls `visit(message, type)` on a message and on all that lie within it. */
function eachLevel(type, message, visit) {
  visit(message, type);
  for (const { jsonName, type: kind, typeName, repeated, map } of type.descriptor.fields) {
    if (kind !== "message" || !message[jsonName]) continue;
    const inner = repeated || map ? Object.values(message[jsonName]) : [message[jsonName]];
    for (const item of inner) eachLevel(messageType(typeName), item, visit);
  }
}

export function withoutUnknown(type, message) {
  const copy = structuredClone(message);
  eachLevel(type, copy, (level) => delete level.$unknown);
  return copy;
}

/** Google's upb writes a key after the longer ones that begin with it; its other encoders, and ours, before. */
function hasPrefixedKeys(type, message) {
  let found = false;
  eachLevel(type, message, (level, { descriptor }) => {
    for (const keys of descriptor.fields.filter(({ map }) => map).map(({ jsonName }) => Object.keys(level[jsonName]))) {
      found ||= keys.some((key) => keys.some((other) => other !== key && other.startsWith(key)));
    }
  });
  return found;
}

export function checkBinary({ type, bytes, value, canonical, error }) {
  if (error) {
    return assertRefused(
      () => type.decode(bytes),
      ({ code, offset }) => ["truncated", "malformed", "limit"].includes(code) && offset < bytes.length,
    );
  }
  assert.deepEqual(type.decode(bytes), value);
  const encoded = type.encode(value);
  assert.equal(type.encodedLength(value), canonical.length / 2);
  if (hasPrefixedKeys(type, value)) assert.deepEqual(type.decode(encoded), value);
  else assert.equal(toHex(encoded), canonical);
}

export function checkText({ type, value, text, json }) {
  const known = withoutUnknown(type, value);
  assert.deepEqual(fromText(type, text), known);
  assert.deepEqual(fromJson(type, json), known);
  assert.deepEqual(fromText(type, toText(type, value)), known);
  assert.deepEqual(fromJson(type, toJson(type, value)), known);
}

/** A `StructuredValue` with `depth` levels of messages below it. */
export function nested(depth) {
  let inner = {};
  for (let level = depth; level > 0; level--) inner = level % 2 ? { listValue: inner } : { values: [inner] };
  return inner;
}

const EDGES = [0n, 1n, -1n, 127n, 128n, 2n ** 31n, 2n ** 32n - 1n, 2n ** 53n + 1n, 2n ** 63n, 2n ** 63n - 1n];
const REALS = [0, -0, 1, 0.1, -2.5, 1e21, 1e-7, 2 ** -149, 3.4028234663852886e38, NaN, Infinity, -Infinity];
const STRINGS = ["", "a", "ab", "abc", "__proto__", "$unknown", "constructor", "9", "10", "\ufeffx", "é画😀\0\n\"'\\"];
/** Field 2047 in each wire type. */
const UNKNOWN = ["f87f 01", "f97f 0102030405060708", "fa7f 02 ff00", "fb7f 0801 fc7f", "fd7f 01020304"].map(fromHex);

/** Gives `{ below, pick, message }`, which repeat for a `seed`. A message is in its decoded form. */
export function seeded(seed) {
  let state = seed;
  const below = (limit) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
  const pick = (items) => items[below(items.length)];
  const several = (make) => Array.from({ length: below(4) }, make);
  const bits = () => (below(2) ? pick(EDGES) : (BigInt(below(2 ** 32)) << 32n) | BigInt(below(2 ** 32)));
  const scalars = {
    int32: () => Number(BigInt.asIntN(32, bits())),
    uint32: () => Number(BigInt.asUintN(32, bits())),
    int64: () => BigInt.asIntN(64, bits()),
    sint64: () => BigInt.asIntN(64, bits()),
    uint64: () => BigInt.asUintN(64, bits()),
    float: () => Math.fround(pick(REALS)),
    double: () => pick(REALS),
    bool: () => below(2) === 1,
    string: () => pick(STRINGS).repeat(pick([1, 1, 1, 5, 40])),
    bytes: () => Uint8Array.from({ length: pick([0, 1, 3, 4, 37, 130]) }, () => below(256)),
    enum: (typeName) => pick([...Object.keys(tfdata[typeName.split(".").slice(1).join("_")]), -7, 1000]),
  };
  function message(type, depth = 0) {
    const { fields } = type.descriptor;
    const member = pick(fields.filter(({ oneof }) => oneof));
    const made = {};
    for (const field of fields) {
      const isMessage = field.type === "message";
      const item = () =>
        isMessage ? message(messageType(field.typeName), depth + 1) : scalars[field.type](field.typeName);
      const isLeftOut = isMessage && depth >= 4;
      if (field.map)
        made[field.jsonName] = isLeftOut ? {} : Object.fromEntries(several(() => [scalars.string(), item()]));
      else if (field.repeated) made[field.jsonName] = isLeftOut ? [] : several(item);
      else if (!isLeftOut && (field.oneof ? field === member : !isMessage || below(3))) made[field.jsonName] = item();
    }
    if (below(5) === 0) made.$unknown = joined(pick(UNKNOWN), pick(UNKNOWN));
    return made;
  }
  return { below, pick, message };
}
