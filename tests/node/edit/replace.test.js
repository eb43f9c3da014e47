// Replacing some values of one field.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, saveDataset, tensor, writeTfRecord } from "tfdata-wasm";
import { assertFails, jsonLines, output, scratchFolder } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { bytesOf, example, framed, intFeature, nested, number } from "../reading/files.js";
import { datasetOf } from "../select/elements.js";
import { Frame, linesOf, openFrames, openLines, openTfds, plainOf, recordsOf, tfdsPath } from "./inputs.js";

const cwd = scratchFolder();
const pairs = (...values) => new Map(values);
const cat = async (rows, ...flags) => jsonLines(await output(["cat", "-", ...flags], { input: linesOf(rows) }));

test("the values are replaced all at once, and only once whatever follows", async () => {
  const rows = [1n, 2n, 3n].map((v) => ({ v: [v] }));
  for (const dataset of [await datasetOf(rows), await openLines([{ v: [1] }, { v: [2] }, { v: [3] }])]) {
    const swapped = dataset.replace("v", pairs([1, 2], [2, 1]));
    const kept = swapped.filter("v < 3").filter(() => true);
    assert.deepEqual(await plainOf(kept.unique()), [{ v: [2] }, { v: [1] }]);
    assert.deepEqual(await plainOf([await swapped.get(1), await kept.get(0)]), [{ v: [1] }, { v: [2] }]);
  }
});

test("every other byte of a record is kept", async () => {
  const unpacked = nested(3, number(1, 7), number(1, 8));
  const record = (label) => bytesOf(example({ z: unpacked, label: intFeature(label), a: unpacked }), number(9, 1));
  writeFileSync(join(cwd, "in"), framed([4, 3].map(record)));
  await output(["convert", "in", "out.tfrecord", "--records", "example", "--replace", "label:4=1"], { cwd });
  assert.deepEqual(await recordsOf(await open(join(cwd, "out.tfrecord"), { records: "bytes" })), [1, 3].map(record));
});

test("class names stand for numbers, and stay", async () => {
  const images = await openTfds("images", { rename: { label: "animal" }, drop: ["id"] });
  const merged = images.replace("animal", pairs(["Ölkäfer", "cat"]));
  assert.deepEqual(merged.classNames, [{ path: ["animal"], names: ["cat", "dog", "Ölkäfer"] }]);
  assert.deepEqual(
    await plainOf(merged),
    (await plainOf(images)).map((image) => ({ ...image, animal: image.animal === 2 ? 0 : image.animal })),
  );
  assert.throws(() => images.replace("animal", pairs(["cat", "dgo"])), /"dgo".*"dog"/);
  assert.throws(() => images.replace("animal", pairs([0, 3])), /3 is not a class/);
});

test("values inside nested sequences, tensors and feature lists are replaced", async () => {
  const sequences = await openTfds("sequences");
  const kinds = async (dataset) => (await plainOf(dataset)).map(({ frames }) => frames.objects.kind);
  assert.deepEqual(
    await kinds(sequences.replace("frames.objects.kind", pairs(["a", "b"], ["b", "a"]))),
    (await kinds(sequences)).map((frames) => frames.map((all) => all.map((kind) => (kind < 0 ? kind : 1 - kind)))),
  );
  const files = new Map();
  await saveDataset(files, [{ x: tensor(Float32Array.of(0.1, NaN, -0, 2)) }]);
  const floats = (await open(files)).replace("x", pairs([0.1, 5], [NaN, 6], [0, 7]));
  assert.deepEqual(await plainOf(floats), [{ x: [5, 6, 7, 2] }]);
  const lists = await datasetOf([{ context: {}, featureLists: { words: [["a", "b"], ["a"]] } }]);
  assert.deepEqual(await plainOf(lists.replace("words", pairs(["a", "long"]))), [
    { context: {}, featureLists: { words: [["long", "b"], ["long"]] } },
  ]);
});

test("a TFDS field that is stored as several features is put back into its record", async () => {
  const sequences = await openTfds("sequences");
  const swap = (dataset) => dataset.replace("frames.objects.kind", pairs([0, 1], [1, 0]));
  assert.notDeepEqual(await recordsOf(swap(sequences)), await recordsOf(sequences));
  assert.deepEqual(await recordsOf(swap(swap(sequences))), await recordsOf(sequences));
  const episodes = await openTfds("episodes", { select: ["steps.tokens"] });
  const [first] = await plainOf(episodes.replace("steps.tokens", pairs([518760539, 1])));
  assert.deepEqual(first, { steps: { tokens: [[1, 1528631664]] } });
});

test("messages stay messages of their type", async () => {
  const edited = (await openFrames())
    .replace("cameras.side", pairs(["BACK", "FRONT"]))
    .replace("cameras.size", pairs([3, 30]));
  await writeTfRecord(join(cwd, "frames"), edited);
  const frames = await collect(await open(join(cwd, "frames"), { records: Frame }));
  assert.deepEqual(frames, await collect(edited));
  assert.deepEqual(
    frames.flatMap(({ cameras }) => cameras.map(({ name, side, size }) => `${name} ${side} ${size.join()}`)),
    ["a FRONT 4,30", "b FRONT ", "a FRONT 30"],
  );
});

test("the flag takes text, quotes and several fields, and applies after --where", async () => {
  const rows = ["a,b", "", "two words"].map((text, id) => ({ id, text }));
  const flags = ["--replace", `text:"a,b"=c, ''=none`, "--replace", "text:two words=2", "--replace", "id:0=9"];
  assert.deepEqual(await cat(rows, ...flags, "--where", "id < 3"), [
    { id: 9, text: "c" },
    { id: 1, text: "none" },
    { id: 2, text: "2" },
  ]);
});

test("a value that does not fit, or a field that no element has, writes nothing", async () => {
  writeFileSync(join(cwd, "rows.jsonl"), linesOf([{ label: 1, meta: { a: 1 } }]));
  const cases = [
    [["rows.jsonl"], "label:1=1.5", 1, /label: .*1\.5.* int64/],
    [["rows.jsonl"], "label:cat=1", 1, /label: .*"cat".* int64/],
    [["rows.jsonl"], "lable:1=2", 2, /"lable".*"label"/],
    [["rows.jsonl"], "meta:1=2", 1, /group of fields/],
    [["rows.jsonl"], "label:1=2,1=3", 2, /twice/],
    [["rows.jsonl"], "label=2", 2, /FIELD:OLD=NEW/],
    [[tfdsPath("episodes")], "steps.observation.depth:1=70000", 2, /70000.* uint16/],
  ];
  for (const [input, replacement, status, message] of cases) {
    await assertFails(["convert", ...input, "no.jsonl", "--replace", replacement], status, message, { cwd });
    assert.ok(!existsSync(join(cwd, "no.jsonl")));
  }
});
