// The commands on inputs and outputs that have several splits.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listSplits, open, outputFormats } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { arrow, parquet } from "tfdata-wasm/parquet";
import { assertFails, fixture, output, tfdata } from "../../support/command.js";
import { datasetCase, inMemory } from "../../support/corpus.js";
import { folderWith, numberedRecords } from "../../support/numbered.js";
import { PNG } from "../../support/pictures.js";

const formats = [arrayRecord, arrow, parquet];
const TABLES = { "in/train.csv": "x\n1\n2\n3\n", "in/test.csv": "x\n4\n" };
const images = datasetCase("images", fixture("../tfds"));
const runner = (cwd) => (line) => output(line.split(" "), { cwd });

/** The kind and the count of each split. */
async function contentsOf(path) {
  const describe = async (split) => {
    const dataset = await open(path, { split, formats });
    return [split, `${dataset.kind} ${await dataset.count()}`];
  };
  return Object.fromEntries(await Promise.all((await listSplits(path, { formats })).map(describe)));
}

test("info and verify cover every split, and the other commands ask for one", async (t) => {
  const cwd = folderWith(t, TABLES);
  const { count, splits } = JSON.parse(await runner(cwd)("info in --json"));
  assert.deepEqual([count, splits.map(({ name, count }) => `${name} ${count}`)], [4, ["train 3", "test 1"]]);
  assert.match(await runner(cwd)("info in"), /train +3 .*\ntest +1 /);
  await assertFails(["convert", "in", "out.parquet"], 2, /--split. The splits are train, test/, { cwd });
  writeFileSync(join(cwd, "in/test.csv"), 'x\n4\n"5\n');
  const { status, stdout } = await tfdata(["verify", "in"], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /test\.csv.*\n.*1 problem, 4 intact elements/);
});

test("convert writes every split, and ends with how to load them", async (t) => {
  const cwd = folderWith(t, TABLES);
  const { stderr } = await tfdata(["convert", "in", "data/rows", "--to", "tfds"], { cwd });
  assert.match(stderr, /tfds\.load\("rows", data_dir="data"\)\n$/);
  await runner(cwd)("convert data/rows hub --to huggingface");
  assert.deepEqual(await contentsOf(join(cwd, "hub")), { train: "parquet 3", test: "parquet 1" });
});

test("SPLIT=PATH names a split, unless that path exists", async (t) => {
  const cwd = folderWith(t, { ...TABLES, "year=1.csv": "x\n1\n" });
  await runner(cwd)("convert a=in/train.csv b=in/test.csv a=year=1.csv named --to tfds");
  assert.deepEqual(await contentsOf(join(cwd, "named")), { a: "tfds 4", b: "tfds 1" });
  await runner(cwd)("convert year=1.csv plain --to tfds");
  assert.deepEqual(await contentsOf(join(cwd, "plain")), { train: "tfds 1" });
  const convert = ["convert", "a=in/train.csv"];
  await assertFails([...convert, "in/test.csv", "out", "--to", "tfds"], 2, /SPLIT=in\/test.csv/, { cwd });
  await assertFails([...convert, "b=in/test.csv", "out.parquet"], 2, /written as a folder/, { cwd });
  await assertFails([...convert, "b c=in/test.csv", "out", "--to", "csv"], 2, /"b c" does not suit a file/, { cwd });
});

test("split makes one dataset of TFDS or Hugging Face", async (t) => {
  const cwd = folderWith(t, { "rows.csv": "x\n1\n2\n3\n4\n" });
  const run = runner(cwd);
  await run("convert rows.csv rows --to tfds --file-format array-record");
  await run("split rows parts --parts train=3,val=1");
  assert.deepEqual(await contentsOf(join(cwd, "parts")), { train: "tfds 3", val: "tfds 1" });
  assert.ok(readdirSync(join(cwd, "parts/1.0.0")).includes("parts-val.array_record-00000-of-00001"));
  await run("convert rows.csv hub --to huggingface");
  await run("split hub hub_parts --parts a=1,b=1");
  assert.deepEqual(readdirSync(join(cwd, "hub_parts/data")), ["a-00000-of-00001.parquet", "b-00000-of-00001.parquet"]);
});

test("one shard of a split is not taken for all of it", async (t) => {
  const cwd = folderWith(t, { "in/a.tfrecord-00000-of-00002": numberedRecords(2) });
  await assertFails(["count", "in", "--split", "a"], 1, /no split "a"/, { cwd });
});

test("the kind tfds opens a TFDS folder as detection does", async (t) => {
  const cwd = folderWith(t, { "photos/train/cat/0.png": PNG, "photos/test/dog/0.png": PNG });
  await runner(cwd)("convert photos pets --to tfds");
  assert.deepEqual(await listSplits(join(cwd, "pets"), { kind: "tfds" }), ["train", "test"]);
  await runner(cwd)("convert pets one --to tfds --kind tfds --split test");
  const { classNames } = await open(join(cwd, "one"), { kind: "tfds" });
  assert.deepEqual(classNames, [{ path: ["label"], names: ["cat", "dog"] }]);
});

test("a dataset with splits is not written over itself, and no flag is blamed", async (t) => {
  const cwd = folderWith(t, TABLES);
  await runner(cwd)("convert in rows --to tfds");
  await assertFails(["convert", "rows", "rows", "--to", "tfds", "--force"], 2, /input, which has splits/, { cwd });
});

for (const to of ["tfds", "huggingface"]) {
  test(`an empty split of ${to} is not said to be written, and an empty dataset opens again`, async (t) => {
    const cwd = folderWith(t, { "photos/train/cat/0.png": PNG, "photos/test/dog/0.png": PNG });
    const convert = async (...args) => (await tfdata(["convert", ...args, "--to", to], { cwd })).stderr;
    const messages = await convert("photos", "some", "--where", "label == 0");
    assert.match(messages, /the split "?test"? (is left out|has no elements)/);
    assert.doesNotMatch(messages, /wrote 0/);
    assert.match(await convert("photos/train", "none", "--range", ":0"), /cannot load a dataset with no elements\n$/);
    assert.equal(await runner(cwd)("count none"), "0\n");
  });
}

for (const format of outputFormats().filter(({ hasSplits }) => !hasSplits)) {
  test(`the parts of ${format.name} open again, and are split into the same format`, async (t) => {
    const cwd = folderWith(t, {
      "rows.csv": "x\n1\n2\n3\n4\n",
      ...Object.fromEntries([1, 2, 3, 4].map((name) => [`photos/${name}.png`, PNG])),
    });
    await runner(cwd)(
      `split ${format.name === "pictures" ? "photos" : "rows.csv"} parts --parts a=1,b=1 --to ${format.name}`,
    );
    // A part has no extension, and only that would tell CSV from other text.
    const kind = format.name === "csv" ? "csv" : undefined;
    await runner(cwd)(`split parts/a again --parts c=1,d=1${kind ? ` --kind ${kind}` : ""}`);
    const part = await open(join(cwd, "again", "d"), { kind, formats });
    assert.deepEqual([part.kind, await part.count()], [format.name, 1]);
    const named = await open(join(cwd, "parts"), { split: "b", kind, formats });
    assert.deepEqual([named.kind, await named.count()], [format.name, 2]);
    await assert.rejects(open(join(cwd, "parts"), { split: "c", kind, formats }), { message: /no split "c"/ });
  });
}

test("repair keeps ArrayRecord, unless the extension names another format", async (t) => {
  const { path, count } = datasetCase("default", fixture("../array-record"));
  const damaged = readFileSync(path);
  damaged[5000] ^= 1;
  const cwd = folderWith(t, { damaged });
  for (const [out, kind] of Object.entries({ copy: "array-record", "copy.tfrecord": "tfrecord" })) {
    await runner(cwd)(`repair damaged ${out}`);
    const copy = await open(join(cwd, out), { formats });
    assert.deepEqual([copy.kind, await copy.count()], [kind, count - 1]);
  }
});

test("repair of a TFDS folder is a TFDS folder, and that of one split is a file", async (t) => {
  const files = [...inMemory(images.path)];
  const [shard] = files.find(([name]) => name.includes("test.tfrecord"));
  const cut = files.map(([name, bytes]) => [`in/${name}`, name === shard ? bytes.subarray(0, -1) : bytes]);
  const cwd = folderWith(t, Object.fromEntries(cut));
  await runner(cwd)("repair in whole");
  const { train, test } = images.splits;
  assert.deepEqual(await contentsOf(join(cwd, "whole")), {
    train: `tfds ${train.count}`,
    test: `tfds ${test.count - 1}`,
  });
  await runner(cwd)("repair in one --split test");
  assert.equal((await open(join(cwd, "one"))).kind, "tfrecord");
});
