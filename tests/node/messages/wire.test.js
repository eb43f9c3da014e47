import assert from "node:assert/strict";
import { test } from "node:test";
import { inspectWire } from "tfdata-wasm";
import { fromHex, messageCase } from "../../support/messages.js";

const range = (start, end) => ({ start, end });

/** Just the numbers: `[number, content]` for a field that has fields, and a `!` on one that is cut. */
function outline(fields) {
  return fields.map(({ number, cut, fields: inner }) => {
    const label = cut ? `${number}!` : number;
    return inner ? [label, outline(inner)] : label;
  });
}

test("each wire type shows its number, ranges and value", () => {
  const input = fromHex("089601 11000000000000f83f 1a02c3a9 a301 0801 a401 2d0000c0bf");
  const view = inspectWire(input);
  input.fill(0);
  const at = (number, wireType, tag, payload) => ({ number, wireType, offset: tag.start, tag, payload });
  assert.deepEqual(view, {
    fields: [
      { ...at(1, "varint", range(0, 1), range(1, 3)), value: 150n },
      { ...at(2, "fixed64", range(3, 4), range(4, 12)), value: 0x3ff8000000000000n, float: 1.5 },
      { ...at(3, "delimited", range(12, 13), range(14, 16)), length: range(13, 14), value: fromHex("c3a9"), text: "é" },
      {
        ...at(20, "group", range(16, 18), range(18, 20)),
        value: fromHex("0801"),
        fields: [{ ...at(1, "varint", range(18, 19), range(19, 20)), value: 1n }],
      },
      { ...at(5, "fixed32", range(22, 23), range(23, 27)), value: 0xbfc00000n, float: -1.5 },
    ],
  });
});

test("a payload shows fields only where all of it reads as a message", () => {
  assert.deepEqual(outline(inspectWire(fromHex("1204 1202 0803  1a03 0801 07  2200")).fields), [[2, [[2, [1]]]], 3, 4]);
});

test("broken bytes show all that is readable, and where it stops", () => {
  const cases = [
    ["0801 0f 0802", [1], "malformed", 2],
    ["0801 1080", [1], "truncated", 2],
    ["0801 1220 0805 1a08 0807 10", [1, ["2!", [1, ["3!", [1]]]]], "truncated", 2],
    ["1b 0801", [["3!", [1]]], "truncated", 3],
    ["0a ffffffffffffffff7f", ["1!"], "truncated", 0],
  ];
  for (const [hex, expected, code, offset] of cases) {
    const { fields, problem } = inspectWire(fromHex(hex));
    assert.deepEqual([outline(fields), problem.code, problem.offset], [expected, code, offset], hex);
  }
  assert.deepEqual(inspectWire(new Uint8Array(0)), { fields: [] });
});

test("the tree stops at 100 levels", () => {
  let { fields } = inspectWire(messageCase("refuse-messages-101-deep").bytes);
  let depth = 0;
  for (; fields[0].fields; depth++) fields = fields[0].fields;
  assert.equal(depth, 100);
  assert.equal(inspectWire(messageCase("refuse-groups-101-deep").bytes).problem.code, "limit");
});

test("and at a million fields", () => {
  const { fields, problem } = inspectWire(Buffer.alloc(2_000_010, "0801", "hex"));
  assert.deepEqual([fields.length, problem.code, problem.offset], [1_000_000, "limit", 2_000_000]);
});
