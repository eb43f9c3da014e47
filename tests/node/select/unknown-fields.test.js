// A misspelt field is an error, and a rare one is not.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { loadSchema } from "tfdata-wasm/schema";
import { assertFails, fixture, jsonLines, output, scratchFolder, tfdata } from "../../support/command.js";
import { bytesOf, example, framed, intFeature, nested, number, range } from "../reading/files.js";
import { indexesOf } from "./elements.js";

const row = (id, more) => example({ id: intFeature(id), label: intFeature(id % 3), ...more });
const early = framed(range(0, 5000).map((id) => row(id)));
const late = framed([row(5000, { late: intFeature(2) }), row(5001)]);
const cwd = scratchFolder();
writeFileSync(join(cwd, "p-0"), early);
writeFileSync(join(cwd, "p-1"), late);
const misspelt = { code: "invalid-argument", reason: "unknown-field", field: "lable", message: /"label"/ };

test("head gives the error for a misspelt field, and no elements", async () => {
  for (const flags of [[], ["--plain"], ["--at", "1"], ["--format", "csv"], ["--range", ":3"]]) {
    const args = ["head", "-n", "2", "p-0", "--where", "!(lable == 1)", ...flags];
    const { stdout } = await assertFails(args, 2, /no element has the field "lable".*"label"/, { cwd });
    assert.equal(stdout, "");
  }
});

test("a stream is read on until the field appears or the input ends", async () => {
  const [head, input] = [["head", "-n", "2", "-", "--where"], bytesOf(early, late)];
  await assertFails([...head, "!(lable == 1)"], 2, /"lable".*"label"/, { input });
  assert.equal(jsonLines(await output([...head, "!(late == 1)"], { input })).length, 2);
});

test("every way to stop early gives the error", async () => {
  const selection = (await open(early)).filter("!(lable == 1)");
  await assert.rejects(selection.slice(0, 2).count(), misspelt);
  await assert.rejects(selection.get(0), misspelt);
  await assert.rejects(selection.summary({ limit: 1 }), misspelt);
  await assert.rejects(selection[Symbol.asyncIterator]().next(), misspelt);
  await assert.rejects(selection.batches({ size: 2 })[Symbol.asyncIterator]().next(), misspelt);
});

test("reading on stops where the field appears", async () => {
  const damagedLater = [early, late, bytesOf(early, [1, 2, 3])];
  assert.deepEqual(await indexesOf((await open(damagedLater)).filter("!(late == 1)").slice(0, 2)), [0, 1]);
});

test("a selection that lacks a rare field does not fail on it", async () => {
  const dataset = await open([early, late]);
  for (const selection of [dataset.slice(0, 10), dataset.filter("id < 10")]) {
    assert.equal(await selection.filter("late > 1").count(), 0);
    assert.equal(await selection.filter("!(late > 1)").count(), 10);
    assert.deepEqual(await selection.countBy("late"), [{ value: null, dtype: null, count: 10 }]);
    await assert.rejects(selection.filter("lable > 1").count(), misspelt);
    await assert.rejects(selection.countBy("lable"), misspelt);
  }
});

test("a shard that lacks a rare field does not fail on it", async () => {
  const count = (shard, ...flags) => output(["count", "p-*", "--shard", shard, ...flags], { cwd });
  assert.equal(await count("0/2", "--where", "late > 1"), "0\n");
  assert.equal(await count("1/2", "--where", "late > 1"), "1\n");
  assert.equal(await count("0/2", "--where", "!(late > 1)"), "5000\n");
  assert.equal(await count("0/2", "--by", "late"), "");
  // With fewer files than shards, each shard takes every third element.
  const strided = await Promise.all(["0/3", "1/3", "2/3"].map((shard) => count(shard, "--where", "late > 1")));
  assert.deepEqual(strided, ["0\n", "0\n", "1\n"]);
});

test("a shard warns of a field that it lacks, with the closest name", async () => {
  for (const command of [["count"], ["head", "-n", "1"]]) {
    const { status, stderr } = await tfdata([...command, "p-*", "--shard", "0/2", "--where", "!(lable == 1)"], { cwd });
    assert.equal(status, 0);
    assert.match(stderr, /^warning: .*"lable".*"label"/);
  }
});

test("a shard does fail on a field that its spec or its message type rules out", async () => {
  const shard = { index: 0, count: 2 };
  const episodes = await open(fixture("../tfds/episodes"), { split: "train", shard });
  await assert.rejects(episodes.filter("steps.rewrd > 0").count(), { reason: "unknown-field" });
  const proto = 'syntax = "proto3"; message M { int32 label = 1; map<string, int32> tags = 2; }';
  const records = (await loadSchema(new Map([["m.proto", proto]]))).messageType("M");
  const messages = await open(framed([number(1, 1), nested(2, nested(1, "rare"), number(2, 5))]), { records, shard });
  await assert.rejects(messages.filter("lable > 0").count(), misspelt);
  assert.equal(await messages.filter("tags.rare > 0").count(), 0);
});

test("a loop that leaves a stream early gives the error", async () => {
  async function first(condition) {
    const stream = new Blob([early, late]).stream();
    for await (const element of (await open(stream)).filter(condition)) return element;
  }
  await assert.rejects(first("!(lable == 1)"), misspelt);
  assert.equal((await first("!(late == 1)")).id.data[0], 0n);
});

test("a slice before the filter still stops reading a stream", async () => {
  const dataset = await open(new Blob([early, Uint8Array.of(1, 2, 3)]).stream());
  await assert.rejects(dataset.slice(0, 2).filter("!(lable == 1)").count(), misspelt);
});

test("the only shard is the whole dataset", async () => {
  await assert.rejects((await open(early, { shard: { index: 0, count: 1 } })).filter("lable > 0").count(), misspelt);
});

test("no name is misspelt in an empty file", async () => {
  assert.equal(await (await open(new Uint8Array(0))).filter("label > 0").count(), 0);
});
