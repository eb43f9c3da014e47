// `select`, `drop` and `rename` take paths into an element.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, saveDataset, tensor, writeTfRecord } from "tfdata-wasm";
import { assertFails, jsonLines, output, scratchFolder } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { datasetOf, fileOf } from "../select/elements.js";
import { FRAMES, RLDS, linesOf, openFrames, openTfds, plainOf } from "./inputs.js";

const cwd = scratchFolder();
const cat = async (rows, ...flags) => jsonLines(await output(["cat", "-", ...flags], { input: linesOf(rows) }));

test("a path leads through the steps of an episode, and the spec follows", async () => {
  const whole = await plainOf(await open(RLDS, { split: "train" }));
  const select = ["steps.reward", "steps.observation"];
  const options = { split: "train", select, drop: ["steps.observation.image"], rename: { "steps.reward": "gain" } };
  const dataset = await open(RLDS, options);
  assert.deepEqual(Object.keys(dataset.spec.fields.steps.fields), ["gain", "observation"]);
  assert.deepEqual(
    await plainOf(dataset),
    whole.map(({ steps }) => ({ steps: { gain: steps.reward, observation: { state: steps.observation.state } } })),
  );
});

test("a dropped field is not decoded", async () => {
  cpSync(RLDS, join(cwd, "wrong"), { recursive: true });
  const path = join(cwd, "wrong/1.0.0/features.json");
  writeFileSync(path, readFileSync(path, "utf8").replace('"bool"', '"string"'));
  await assertFails(["cat", "wrong", "--split", "train"], 1, /steps\.is_(first|last)/, { cwd });
  const flags = ["--split", "train", "--drop", "steps.is_first,steps.is_last"];
  assert.equal(jsonLines(await output(["cat", "wrong", ...flags], { cwd })).length, 8);
  assert.equal(jsonLines(await output(["cat", "wrong", ...flags, "--explode", "steps"], { cwd })).length, 23);
});

test("a path leads through lists of objects, and a name that exists as written wins", async () => {
  const rows = [{ turns: [{ who: "a", text: "hi" }], "m.x": 1, m: { x: 2, y: 3 } }];
  assert.deepEqual(await cat(rows, "--drop", "turns.who,m.x"), [{ turns: [{ text: "hi" }], m: { x: 2, y: 3 } }]);
  assert.deepEqual(await cat(rows, "--select", "m.x,m.y"), [{ "m.x": 1, m: { y: 3 } }]);
  assert.deepEqual(await cat(rows, "--select", "turns", "--rename", "turns.who=turns.role,turns=chat"), [
    { chat: [{ role: "a", text: "hi" }] },
  ]);
});

test("class names follow a nested field", async () => {
  const renamed = await openTfds("sequences", { rename: { "frames.objects.kind": "label", frames: "video" } });
  assert.deepEqual(renamed.classNames, [{ path: ["video", "objects", "label"], names: ["a", "b"] }]);
  assert.deepEqual((await openTfds("sequences", { drop: ["frames.objects.kind"] })).classNames, []);
});

test("the other features of a TFDS record stay as they are stored", async () => {
  const options = { drop: ["steps.observation.image"], rename: { "steps.tokens": "words" } };
  await writeTfRecord(join(cwd, "edited"), await openTfds("episodes", options));
  const expected = (await plainOf(await openTfds("episodes", { records: "example" }))).map((features) => {
    const kept = Object.entries(features).filter(([name]) => name !== "steps/observation/image");
    return Object.fromEntries(kept.map(([name, values]) => [name.replace("steps/tokens", "steps/words"), values]));
  });
  assert.deepEqual(await plainOf(await open(join(cwd, "edited"))), expected);
});

test("a feature of a SequenceExample may be named with its part", async () => {
  const dataset = await datasetOf([{ context: { x: [1n] }, featureLists: { x: [[2n]] } }], { drop: ["context.x"] });
  await writeTfRecord(join(cwd, "sequences"), dataset);
  assert.deepEqual(await plainOf(await open(join(cwd, "sequences"))), [{ context: {}, featureLists: { x: [[2]] } }]);
});

test("a path leads through repeated messages", async () => {
  assert.deepEqual(
    await collect(await openFrames({ select: ["cameras.name"], rename: { "cameras.name": "id" } })),
    FRAMES.map(({ cameras }) => ({ cameras: cameras.map(({ name }) => ({ id: name })) })),
  );
});

test("the large columns of a batch keep their own values", async () => {
  const filled = (value) => tensor(new Uint8Array(1 << 19).fill(value));
  const files = new Map();
  await saveDataset(files, [{ a: filled(1), b: filled(2), c: filled(3) }]);
  const [{ columns }] = await collect((await open(files, { drop: ["b"], rename: { a: "z" } })).batches({ size: 2 }));
  assert.deepEqual([columns.c.data[0], columns.z.data[0]], [3, 1]);
});

test("a wrong path or a new name that is taken is refused", async () => {
  const opening = (options) => open(RLDS, { split: "train", ...options });
  await assert.rejects(opening({ drop: ["steps.rewrd"] }), /"steps.rewrd".*"steps.reward"/);
  await assert.rejects(opening({ rename: { "steps.reward": "action" } }), { reason: "name-collision" });
  await assert.rejects(opening({ rename: { "steps.reward": "episode_metadata.reward" } }), /cannot move/);
});

test("a name that no element has stops a conversion, but not one that only other elements have", async () => {
  writeFileSync(join(cwd, "rare"), await fileOf([{ label: [1n] }, { label: [2n], rare: [1n] }]));
  for (const [flag, name] of [
    ["--select", "label.x"],
    ["--drop", "lable"],
  ]) {
    await assertFails(["convert", "rare", "out.jsonl", flag, name], 2, RegExp(`"${name}".*"label"`), { cwd });
    assert.ok(!existsSync(join(cwd, "out.jsonl")));
  }
  await output(["convert", "rare", "out.jsonl", "--range", ":1", "--drop", "rare"], { cwd });
  assert.deepEqual(jsonLines(readFileSync(join(cwd, "out.jsonl"), "utf8")), [{ label: [1] }]);
});
