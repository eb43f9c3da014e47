import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import * as tfdata from "tfdata-wasm";
import { toJson, toText } from "tfdata-wasm/text";
import { checkBinary, checkText, parseCase, seeded, toHex, withoutUnknown } from "../support/messages.js";

const { TF_PYTHON } = process.env;
assert.ok(TF_PYTHON, "TF_PYTHON must name a Python with TensorFlow");

const maker = join(import.meta.dirname, "make_messages.py");
const python = (args, input) =>
  execFileSync(TF_PYTHON, args, { input, encoding: "utf8", maxBuffer: Infinity }).trim().split("\n");

const cases = python([maker, "random", "2026", "10000"]).map(parseCase);

test("10,000 random cases get Google's answers, in binary, text and JSON", () => {
  assert.equal(cases.length, 10_000);
  for (const sample of cases) {
    try {
      checkBinary(sample);
      if (!sample.error) checkText(sample);
    } catch (cause) {
      // Google's parser drops the bits past 64, and prost refuses them. No encoder writes such a varint.
      if (/varint has more than 64 bits/.test(cause.message) && /([89a-f].){9}(0[2-9a-f]|[1-7].)/.test(sample.hex))
        continue;
      throw new Error(`${sample.type.typeName} ${sample.hex}`, { cause });
    }
  }
});

test("Google's parsers read our text and JSON as the message that we encode", () => {
  // The random cases lack the types that TensorFlow's wheel does.
  const ours = tfdata.messageTypes.flatMap((type, index) => {
    const random = seeded(index);
    return Array.from({ length: 20 }, () => ({ type, value: random.message(type) }));
  });
  const keepMinusZero = (_, value) => (Object.is(value, -0) ? "-0" : value);
  const written = [...cases.filter(({ error }) => !error), ...ours].map(({ type, value }) => ({
    type: type.typeName,
    hex: toHex(type.encode(withoutUnknown(type, value))),
    text: toText(type, value),
    json: JSON.stringify(toJson(type, value), keepMinusZero),
  }));
  const input = written.map((sample) => JSON.stringify(sample)).join("\n");
  const read = python([join(import.meta.dirname, "read_messages.py")], input).map((line) => JSON.parse(line));
  assert.equal(read.length, written.length);
  for (const [index, { hex, text, json }] of read.entries()) {
    const sample = written[index];
    assert.equal(text, hex, sample.text);
    assert.equal(json, hex, sample.json);
    // Only the order of a map's entries may differ.
    const hasMap = /^ *key: /m.test(sample.text);
    assert.equal(hasMap ? hex.length : hex, hasMap ? sample.hex.length : sample.hex);
  }
});

test("every message and enum is as TensorFlow's own descriptors have it", () => {
  const declarations = python([maker, "schema"])
    .join("\n")
    .matchAll(/^(message|enum) (\S+)((?:\n {2}.*)*)/gm);
  let count = 0;
  for (const [, kind, name, body] of declarations) {
    // These share files with the types of an event, but are no part of one.
    if (/Worker|Watchdog|RequestedExitCode|SummaryDescription/.test(name)) continue;
    const rows = body
      .split("\n")
      .map((row) => row.trim().split(/ +/))
      .filter(([number]) => /^\d/.test(number));
    if (kind === "enum") {
      const numbers = Object.fromEntries(rows.map(([number, value]) => [value, Number(number)]));
      assert.deepEqual(tfdata[name.split(".").slice(1).join("_")], numbers);
      continue;
    }
    const ours = tfdata.messageType(name).descriptor.fields.map((field) => {
      const { number, name, jsonName, type, typeName = type, repeated, map, oneof } = field;
      const label = map ? "map" : repeated ? "repeated" : "single";
      return [
        `${number}`,
        label,
        map ? `map<string,${typeName}>` : typeName,
        name,
        jsonName,
        ...(oneof ? [`oneof=${oneof}`] : []),
      ];
    });
    assert.deepEqual(
      ours,
      rows.map((row) => row.filter((cell) => cell !== "packed")),
      name,
    );
    count++;
  }
  assert.equal(count, tfdata.messageTypes.length - 2, "all but GetElementResponse and ExampleListWithContext");
});
