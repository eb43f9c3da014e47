import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, writeTfRecord } from "tfdata-wasm";
import { assertFails, fixture, jsonLines, output, scratchFolder, tfdata } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { range } from "../../support/numbered.js";
import { JPEG, PNG } from "../../support/pictures.js";

const cwd = scratchFolder();
const run = (...args) => output(args, { cwd });
const ids = async (...args) => jsonLines(await run("cat", ...args)).map(({ id }) => id[0]);
const rows = range(20).map((id) => ({
  id: BigInt(id),
  label: BigInt(id % 3),
  box: Float32Array.from(id === 13 ? [0, 0, 1] : [0, 0, 1, id === 6 ? 1.25 : 1]),
}));
await writeTfRecord(join(cwd, "all"), rows);
await writeTfRecord(join(cwd, "a"), rows.slice(0, 8), { compression: "gzip" });
await writeTfRecord(join(cwd, "b"), rows.slice(8), { compression: "gzip" });

test("--where, --shuffle and --range apply in that order", async () => {
  const order = await collect((await open(join(cwd, "all"))).filter("label == 1").shuffle({ seed: 4 }));
  const expected = order.slice(1, 4).map(({ id }) => Number(id.data[0]));
  assert.deepEqual(await ids("all", "--range", "1:4", "--shuffle", "4", "--where", "label == 1"), expected);
  assert.deepEqual(await ids("all", "--range", "-2:"), [18, 19]);
});

test("a condition may name a feature that is dropped or renamed", async () => {
  const flags = ["--where", "label == 2 && id < 3", "--drop", "label,box", "--rename", "id=key"];
  await run("convert", "all", "renamed.tfrecord", ...flags);
  assert.equal(await run("cat", "renamed.tfrecord"), '{"key":[2]}\n');
});

test("wrong flags are refused before anything is written", async () => {
  const cases = [
    [["--rename", "id=label"], /label/],
    [["--range", "5"], /START:END/],
    [["--range", "5:2"], /after the end/],
    [["--where", "lable == 1"], /"label"/],
    [["--where", "label = 1"], /column 7/],
  ];
  for (const [flags, message] of cases)
    await assertFails(["convert", "all", "no.tfrecord", ...flags], 2, message, { cwd });
  await assertFails(["split", "all", "no", "--parts", "a=1,b=0"], 2, /positive/, { cwd });
  await assertFails(["split", "all", "no", "--parts", "a=1,b=1", "--by", "lable"], 2, /"label"/, { cwd });
  assert.deepEqual(
    readdirSync(cwd).filter((name) => /^\.|^no/.test(name)),
    [],
  );
});

test("split writes each part in the input's format", async () => {
  await run("split", "a", "b", "parts", "--parts", "train=80,test=20", "--seed", "1");
  const [train, test] = [await ids("parts/train"), await ids("parts/test")];
  assert.deepEqual([train.length, [...train, ...test].sort((a, b) => a - b)], [16, range(20)]);
  assert.equal((await open(join(cwd, "parts/test"))).compression, "gzip");
  await run("split", fixture("save-gzip/dataset"), "saved", "--parts", "a=1,b=2");
  assert.ok(existsSync(join(cwd, "saved/b/dataset_spec.pb")));
  assert.equal(await run("count", "saved/b"), "4\n");
});

test("find and count say where the elements are", async () => {
  assert.deepEqual(jsonLines(await run("find", "a", "b", "--where", "len(box) != 4 || max(box) > 1")), [
    { index: 6, path: "a", record: 6 },
    { index: 13, path: "b", record: 5 },
  ]);
  assert.equal(await run("count", "all", "--by", "label"), "0\t7\n1\t7\n2\t6\n");
  assert.equal(await run("count", "a", "b", "--per-file"), "a\t8\nb\t12\n");
  assert.match((await tfdata(["count", "all", "--where", "id < 0"], { cwd })).stderr, /^warning: No element matches/);
});

test("stats leads to the element with each extreme", async () => {
  const [box] = JSON.parse(await run("stats", "--json", "a", "b")).fields;
  assert.deepEqual([box.max, box.maxIndex, box.minLength, box.minLengthIndex, box.maxLength], [1.25, 6, 3, 13, 4]);
});

test("index lists the place of each record, and refuses a compressed file", async () => {
  await run("index", "all", "all.idx");
  const bytes = readFileSync(join(cwd, "all"));
  let expected = "";
  for (let offset = 0, length; offset < bytes.length; offset += length) {
    length = bytes.readUInt32LE(offset) + 16;
    expected += `${offset} ${length}\n`;
  }
  assert.equal(readFileSync(join(cwd, "all.idx"), "utf8"), expected);
  assert.match((await tfdata(["index", "a", "a.idx"], { cwd })).stderr, /^error: .*compressed/);
});

test("verify --pictures names each record whose picture is broken", async () => {
  const pictures = [JPEG, JPEG.subarray(0, -40), PNG, PNG.subarray(0, -13), Buffer.from("<html>404</html>"), JPEG];
  await writeTfRecord(
    join(cwd, "pictures"),
    pictures.map((image) => ({ image: [image], name: "x" })),
  );
  const { status, stdout } = await tfdata(["verify", "--pictures", "--json", "pictures"], { cwd });
  assert.deepEqual([status, JSON.parse(stdout).problems.map(({ record }) => record)], [1, [1, 3, 4]]);
  assert.equal(await run("verify", "pictures"), "ok: 6 elements\n");
});

test("a flag that uses a field's new name is told that renaming comes last", async () => {
  const message = /"y" yet, because --rename applies last\. Call it "label" in the other flags/;
  for (const flags of [
    ["--where", "y == 1"],
    ["--unique-by", "y"],
    ["--by", "y"],
  ])
    await assertFails(["count", "all", "--rename", "label=y", ...flags], 2, message, { cwd });
  const nested = ["--split", "train", "--rename", "steps.observation=seen", "--select", "steps.seen.image"];
  await assertFails(["head", fixture("../selecting/rlds"), ...nested], 2, /Call it "steps\.observation\.image"/);
});

test("episodes whose steps are a list of objects can be split into saved datasets", async () => {
  const steps = (count) => range(count).map((step) => ({ action: [step, 0.5] }));
  const input = range(4).map((id) => `${JSON.stringify({ id, steps: steps(id) })}\n`);
  writeFileSync(join(cwd, "episodes.jsonl"), input.join(""));
  await run("convert", "episodes.jsonl", "episodes.parquet");
  for (const kind of ["jsonl", "parquet"]) {
    await run("split", `episodes.${kind}`, `from-${kind}`, "--to", "saved-dataset", "--parts", "a=1,b=1");
    assert.equal(await run("count", `from-${kind}/a`), "2\n");
    const actions = jsonLines(await run("cat", `from-${kind}/b`)).map((element) => element.steps.action);
    assert.deepEqual(
      actions,
      [2, 3].map((count) => steps(count).map(({ action }) => action)),
    );
  }
});
