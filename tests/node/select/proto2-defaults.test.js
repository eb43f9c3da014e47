// A condition on an unset proto2 field compares its declared default, which is what Google's getters give.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { loadSchema } from "tfdata-wasm/schema";
import { jsonLines, output, scratchFolder } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { bytesOf, framed, nested, number } from "../reading/files.js";
import { matches } from "./elements.js";

const PROTO = String.raw`
syntax = "proto2";
enum Kind { CAT = 1; DOG = 2; }
message Box { optional int32 scale = 1 [default = 7]; }
message M {
  optional int32 id = 1;
  optional float weight = 2 [default = 0.1];
  optional bool ok = 3 [default = true];
  optional bool off = 4 [default = false];
  optional Kind kind = 5 [default = DOG];
  optional string name = 6 [default = "a\\n\"é"];
  optional bytes blob = 7 [default = "\001\n\\\303\251"];
  optional uint64 large = 8 [default = 18446744073709551615];
  optional sint32 offset = 9 [default = -0x10];
  optional double limit = 10 [default = -inf];
  optional double ratio = 11 [default = nan];
  optional Box box = 12;
  repeated Box boxes = 13;
  map<string, Box> named = 14;
  oneof choice { int32 left = 15 [default = 3]; int32 right = 16; }
}`;
const records = (await loadSchema(new Map([["m.proto", PROTO]]))).messageType("M");
const weight = (value) => bytesOf([(2 << 3) | 5], new Uint8Array(Float32Array.of(value).buffer));
const file = framed([
  [],
  bytesOf(number(1, 0), weight(0.1), nested(12), nested(13), nested(13, number(1, 1)), number(16, 1)),
  bytesOf(
    weight(0),
    number(3, 0),
    number(5, 1),
    nested(6),
    nested(12, number(1, 0)),
    nested(14, nested(1, "k"), nested(2)),
  ),
]);
const dataset = await open(file, { records });

async function assertMatches(expectations) {
  for (const [condition, expected] of Object.entries(expectations)) {
    assert.deepEqual(await matches(dataset, condition), expected, condition);
  }
}

test("an unset field of each type has its declared default, and a field that is set to zero does not", () =>
  assertMatches({
    "weight == 0.1": [0, 1],
    "weight != 0.1": [2],
    "max(weight) > 0 && sum(weight) > 0": [0, 1],
    ok: [0, 1],
    "off == false": [0, 1, 2],
    'kind == "DOG"': [0, 1],
    [String.raw`name == "a\\n\"é"`]: [0, 1],
    'contains(name, "é")': [0, 1],
    [String.raw`blob == "\x01\n\\é"`]: [0, 1, 2],
    "large == 18446744073709551615": [0, 1, 2],
    "offset == -16": [0, 1, 2],
    "limit == -1e999": [0, 1, 2],
    "isnan(ratio)": [0, 1, 2],
    "left == 3": [0, 1, 2],
  }));

test("a default applies in a nested message, even an unset one, and in each item of a list or a map", () =>
  assertMatches({
    "box.scale == 7": [0, 1],
    "boxes.scale == 7": [1],
    "sum(boxes.scale) == 8": [1],
    "named.k.scale == 7": [2],
  }));

test("has() still tells whether the field is set", () =>
  assertMatches({
    "has(weight) && weight == 0.1": [1],
    "has(box) && box.scale == 7": [1],
    "has(box.scale)": [2],
  }));

test("an unset field that declares no default has no value", () => assertMatches({ "id == 0": [1] }));

test("the elements that match still lack the field", async () => {
  const [first] = await collect(dataset.filter("weight == 0.1 && box.scale == 7"));
  assert.deepEqual(first, records.decode(new Uint8Array(0)));
  assert.equal("weight" in first, false);
});

test("the command compares the default, and prints the field as missing", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "m.proto"), PROTO);
  writeFileSync(join(cwd, "data"), file);
  const args = ["data", "--proto", "m.proto", "--records", "M", "--where", "weight == 0.1"];
  assert.equal(await output(["count", ...args], { cwd }), "2\n");
  assert.deepEqual(
    jsonLines(await output(["cat", ...args], { cwd })).map(({ weight }) => weight && Math.fround(weight)),
    [undefined, Math.fround(0.1)],
  );
});

test("a type that contains itself has its fields and defaults at every depth", async () => {
  const proto = "message T { optional int32 size = 1 [default = 7]; optional T next = 2; repeated T parts = 3; }";
  const records = (await loadSchema(new Map([["t.proto", `syntax = "proto2"; ${proto}`]]))).messageType("T");
  const trees = await open(framed([[], nested(3), nested(2, nested(2, number(1, 1)))]), { records });
  assert.deepEqual(await matches(trees, "next.next.size == 7"), [0, 1]);
  assert.deepEqual(await matches(trees, "parts.next.next.next.size == 7 && has(parts)"), [1]);
  assert.deepEqual(await matches(trees, "has(parts) || next.parts.size == 7"), [1]);
});
