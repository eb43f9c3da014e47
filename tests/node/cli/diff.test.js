import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertFails, fixture, output, scratchFolder, tfdata } from "../../support/command.js";

const cwd = scratchFolder();
const RLDS = join(import.meta.dirname, "../../fixtures/selecting/rlds");
const write = (name, ...rows) => writeFileSync(join(cwd, name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
const diff = (...args) => tfdata(["diff", ...args], { cwd });

write("a.jsonl", { id: 1, text: "one" }, { id: 2, text: "two" }, { id: 3, text: "three" });
write("b.jsonl", { id: 1, text: "one" }, { id: 2, text: "\u001b[2J\u202e", "new\u009b": [0.5, 1.5] });

test("a conversion is equal to its input", async () => {
  await output(["convert", "a.jsonl", "a.tfrecord"], { cwd });
  assert.equal(await output(["diff", "a.jsonl", "a.tfrecord"], { cwd }), "equal, 3 elements\n");
});

test("the differences are shown with both values, as safe text", async () => {
  const { status, stdout } = await diff("a.jsonl", "b.jsonl");
  assert.equal(status, 1);
  assert.deepEqual(stdout.split("\n"), [
    "different, 1 element in both, 2 only in the first, 1 only in the second",
    "fields only in the second: new\\u009b",
    "the second ends after 2 elements",
    "",
    "index  field      first    second",
    "1      new\\u009b  missing  [0.5, 1.5]",
    '1      text       "two"    "\\u001b[2J\\u202e"',
    "",
  ]);
});

test("the reading flags apply to both", async () => {
  const { status, stdout } = await diff("--json", "--unordered", "--select", "id", "a.jsonl", "b.jsonl");
  const fields = { onlyInFirst: [], onlyInSecond: [] };
  assert.deepEqual(JSON.parse(stdout), {
    equal: false,
    inBoth: 2,
    onlyInFirst: 1,
    onlyInSecond: 0,
    fields,
    differences: [],
  });
  assert.equal(status, 1);
});

test("datasets with splits are compared split by split, and a split with a file", async () => {
  assert.match(await output(["diff", RLDS, RLDS]), /^train: equal, 8 elements\nval: equal, \d elements\n$/);
  await output(["convert", RLDS, "--split", "train", "train.jsonl"], { cwd });
  assert.equal(await output(["diff", "--split", "train", RLDS, "train.jsonl"], { cwd }), "equal, 8 elements\n");
  await output(["convert", RLDS, "--split", "train", "--to", "huggingface", "hub"], { cwd });
  const { status, stdout } = await diff("--json", RLDS, "hub");
  const { equal, inBoth, splits } = JSON.parse(stdout);
  assert.deepEqual([status, equal, inBoth, splits.train.equal, splits.val.equal], [1, false, 8, true, false]);
});

test("any error ends with 2", async () => {
  const damaged = fixture("tfrecord-bad-checksum/data.tfrecord");
  await assertFails(["diff", "a.jsonl", "absent.jsonl"], 2, /absent\.jsonl/, { cwd });
  await assertFails(["diff", "a.jsonl", damaged], 2, /checksum/, { cwd });
  await assertFails(["diff", "a.jsonl"], 2, /second/, { cwd });
  await assertFails(["diff", "-", "-"], 2, /standard input/);
});

test("a field that only one of them has can be dropped, but not one that neither has", async () => {
  await output(["convert", RLDS, "smaller", "--to", "tfds", "--drop", "steps.action"], { cwd });
  for (const paths of [
    [RLDS, "smaller"],
    ["smaller", RLDS],
  ])
    assert.match(await output(["diff", ...paths, "--drop", "steps.action"], { cwd }), /^train: equal, 8 elements/);
  await assertFails(["diff", RLDS, "smaller", "--drop", "steps.acton"], 2, /--drop names "steps.acton"/, { cwd });
});
