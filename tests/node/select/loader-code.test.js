// The generated Python reads whole files, so a dataset that differs from its files gets a refusal with the way on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Example, loaderCode, open } from "tfdata-wasm";
import { fixture, output, tfdata } from "../../support/command.js";
import { datasetCase } from "../../support/corpus.js";
import { folderWith, range } from "../../support/numbered.js";
import { fileOf } from "./elements.js";

const file = await fileOf(range(6).map((id) => ({ id: BigInt(id), label: BigInt(id % 3) })));
const saved = datasetCase("save-three-shards").path;
const refusal = { code: "unsupported", reason: "copy-needed", advice: /writeTfRecord or saveDataset/ };

test("every selection is refused", async () => {
  for (const dataset of [
    await open(file),
    await open(saved),
    await open(fixture("../tfds/episodes"), { split: "train" }),
  ]) {
    const selections = [
      dataset.filter("$index > 0"),
      dataset.filter((_, index) => index > 0),
      dataset.slice(1),
      dataset.shuffle({ seed: 1 }),
      dataset.split({ a: 1, b: 1 }).a,
    ];
    for (const selection of selections) await assert.rejects(loaderCode(selection), refusal);
    await assert.rejects(loaderCode(selections[0], { summary: await selections[0].summary() }), refusal);
  }
});

test("every option that the Python would ignore is refused", async () => {
  const cases = [
    [file, { shard: { index: 0, count: 2 } }],
    [[file, file], { shard: { index: 1, count: 2 } }],
    [saved, { shard: { index: 0, count: 3 } }],
    [file, { drop: ["label"] }],
    [file, { rename: { label: "class" } }],
    [file, { records: Example, select: ["features"] }],
    [[file, file], { order: "interleaved" }],
    [saved, { order: "sequential" }],
  ];
  for (const [source, options] of cases) await assert.rejects(loaderCode(await open(source, options)), refusal);
});

test("an option that changes nothing changes no code", async () => {
  const cases = [
    [file, { shard: { index: 0, count: 1 } }],
    [file, { order: "interleaved" }],
    [[file, file], { order: "sequential" }],
    [saved, { order: "interleaved" }],
  ];
  for (const [source, options] of cases) {
    assert.equal(await loaderCode(await open(source, options)), await loaderCode(await open(source)));
  }
});

test("the Python parses only the features that `select` names", async () => {
  const code = await loaderCode(await open(file, { select: ["id"] }));
  assert.deepEqual([code.includes('"id"'), code.includes('"label"')], [true, false]);
});

test("info describes a selection, and its note leads to Python for it", async (t) => {
  const cwd = folderWith(t, { all: file });
  const cases = [
    [["--where", "label == 1"], 2],
    [["--range", ":4"], 4],
    [["--shuffle", "1"], 6],
    [["--shard", "0/2"], 3],
    [["--drop", "label"], 6],
    [["--rename", "label=class"], 6],
  ];
  for (const [index, [flags, count]] of cases.entries()) {
    const { status, stdout, stderr } = await tfdata(["info", "all", ...flags], { cwd });
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stdout, /tensorflow/);
    assert.match(stderr, /^note: no Python .*tfdata convert/);
    const info = JSON.parse(await output(["info", "--json", "all", ...flags], { cwd }));
    assert.deepEqual([info.count, info.python], [count, null]);

    await output(["convert", "all", `${index}.tfrecord`, ...flags], { cwd });
    const copy = JSON.parse(await output(["info", "--json", `${index}.tfrecord`], { cwd }));
    assert.deepEqual([copy.count, copy.features], [count, info.features]);
    assert.match(copy.python, /TFRecordDataset/);
  }
});
