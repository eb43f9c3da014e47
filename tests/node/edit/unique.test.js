// The first of each set of equal elements.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { assertFails, jsonLines, output, scratchFolder } from "../../support/command.js";
import { example, framed, intFeature, range } from "../reading/files.js";
import { indexesOf } from "../select/elements.js";
import { RLDS, linesOf, openFrames, openLines, recordsOf } from "./inputs.js";

const cwd = scratchFolder();

test("the order of an Example's features is no difference, and the first record is copied", async () => {
  const [a, b] = [intFeature(1), intFeature(2)];
  const records = [example({ b, a }), example({ a, b }), example({ a: b, b: a }), example({ a })];
  writeFileSync(join(cwd, "in"), framed(records));
  await output(["convert", "in", "out.tfrecord", "--unique"], { cwd });
  assert.deepEqual(await recordsOf(await open(join(cwd, "out.tfrecord"))), [records[0], records[2], records[3]]);
});

test("repeats are found across batches", async () => {
  const dataset = await open(framed(range(0, 5000).map((id) => example({ id: intFeature(id % 1500) }))));
  assert.deepEqual(await indexesOf(dataset.unique()), range(0, 1500));
});

test("values that only look alike stay apart", async () => {
  const values = [["ab", "c"], ["a", "bc"], [], null, undefined, "", [[]], "1", 1, [1]];
  assert.equal(await (await openLines([...values, ...values].map((v) => ({ v })))).unique().count(), values.length);
});

test("a field may be nested, or renamed", async () => {
  const episodes = await open(RLDS, { split: "train", rename: { steps: "s" } });
  assert.deepEqual(await indexesOf(episodes.explode("s").unique("s.language_instruction")), [0, 2, 9]);
  assert.deepEqual(await indexesOf(episodes.unique("s.is_first")), [0, 1, 2]);
  assert.deepEqual(await indexesOf((await openFrames()).explode("cameras").unique("cameras.name")), [0, 1]);
  await assert.rejects((await openLines([{ text: 1 }])).unique("txt").count(), /"txt".*"text"/);
});

test("the library compares the fields that it shows, and the command selects afterwards", async () => {
  const rows = [1, 2, 2].map((id) => ({ id, label: 0 }));
  assert.equal(await (await openLines(rows, { select: ["label"] })).unique().count(), 1);
  const lines = await output(["cat", "-", "--select", "label", "--unique"], { input: linesOf(rows) });
  assert.deepEqual(jsonLines(lines), [{ label: 0 }, { label: 0 }]);
});

test("no edit may replace its own input", async () => {
  writeFileSync(join(cwd, "own.jsonl"), linesOf([{ a: [1] }]));
  for (const flags of [["--unique"], ["--unique-by", "a"], ["--explode", "a"], ["--replace", "a:1=2"]])
    await assertFails(["convert", "own.jsonl", "own.jsonl", "--force", ...flags], 2, /not replaced/, { cwd });
});
