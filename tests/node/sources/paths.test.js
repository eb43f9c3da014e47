import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, renameSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { open } from "tfdata-wasm";
import { folderWith, numberOf, numberedRecords, numbersIn, numbersOf, range } from "../../support/numbered.js";

const one = (number) => numberedRecords(1, { first: number });
const large = numberedRecords(8000);

test("a file is read by path or file: URL, in passes that may overlap", async (t) => {
  const path = join(folderWith(t, { "é [1] 50%.tfrecord": large }), "é [1] 50%.tfrecord");
  for (const source of [path, pathToFileURL(path), pathToFileURL(path).href]) {
    const dataset = await open(source);
    assert.deepEqual(dataset.files, [{ path, size: large.length }]);
    assert.deepEqual(await Promise.all([numbersOf(dataset), numbersOf(dataset)]), [range(8000), range(8000)]);
  }
});

test("a relative path is shown as given, and outlasts a change of directory", async (t) => {
  const before = process.cwd();
  process.chdir(folderWith(t, { "data/a": one(0) }));
  const dataset = await open("./data/").finally(() => process.chdir(before));
  assert.equal(dataset.files[0].path, "./data/a");
  assert.deepEqual(await numbersOf(dataset), [0]);
});

test("patterns", async (t) => {
  const folder = folderWith(t, {
    "[a] cafe\u0301/part-10": one(10),
    "[a] cafe\u0301/part-2": one(2),
    "[a] cafe\u0301/.hidden": "no records",
    "day-1/log": one(21),
    "day-2/log": one(22),
    "day-3/other": one(23),
    "train-00000-of-00002.gz": one(30),
    "train-00001-of-00002.gz": one(31),
    "train-extra-00000-of-00002": one(32),
    "train-00000-of-00001": one(33),
    "real*/x": one(40),
    "really/x": one(41),
    "real@1": one(42),
    "why?": one(50),
    whys: one(51),
  });
  const expected = {
    "[a] cafe\u0301/*": [2, 10],
    "[a] caf\u00e9*/part-*": [2, 10],
    "day-*/log": [21, 22],
    "*y-2": [22],
    "train@2": [30, 31],
    "train@2.gz": [30, 31],
    "train-0*-of-*1": [33],
    "real*": [40],
    "real*/*": [40],
    "real@1": [42],
    "train-?????-of-?????": [33],
    "train-?????-of-?????.gz": [30, 31],
    "day-?/log": [21, 22],
    "[a] caf?/part-?": [2],
    "why?": [50],
    "why?*": [50],
    "wh??": [50, 51],
  };
  for (const [pattern, numbers] of Object.entries(expected)) {
    assert.deepEqual(await numbersIn(join(folder, pattern)), numbers, pattern);
  }
  assert.deepEqual(await numbersIn([join(folder, "day-2/log"), join(folder, "[a]*/p*")]), [22, 2, 10]);
  await assert.rejects(open(join(folder, "train@3")), { code: "io", message: /matches .*train-\*-of-00003/ });
  await assert.rejects(open(join(folder, "day-??/log")), { code: "io", reason: "file-not-found" });
});

test("a missing shard of a pattern is named", async (t) => {
  const folder = folderWith(t, { "train-00000-of-00002": one(0) });
  for (const pattern of ["train@2", "train-?????-of-?????"]) {
    await assert.rejects(numbersIn(join(folder, pattern)), { code: "incomplete", message: /train-00001-of-00002/ });
  }
});

test("links are followed, and a dangling one matters only if it is needed", async (t) => {
  const folder = folderWith(t, { "blobs/x": one(0), "data/part-1": one(1) });
  const link = (target, path) => symlinkSync(target, join(folder, path));
  link("../blobs/x", "data/part-0");
  link("nowhere", "data/README.md");
  link("data", "latest");
  assert.deepEqual(await numbersIn(join(folder, "latest")), [0, 1]);
  link("../blobs/y", "data/part-2");
  for (const source of ["latest", "data/part-*", "data/part-2"]) {
    await assert.rejects(numbersIn(join(folder, source)), {
      code: "io",
      message: /part-2: is a link to \.\.\/blobs\/y/,
    });
  }
});

test("a file that changes after open() is an error, never a short read", async (t) => {
  const path = join(folderWith(t), "data");
  const changes = [
    () => truncateSync(path, 7_000_000),
    () => appendFileSync(path, one(8000)),
    () => {
      writeFileSync(`${path}.new`, large);
      utimesSync(`${path}.new`, 1, 1);
      renameSync(`${path}.new`, path);
    },
  ];
  const changed = { code: "io", path, message: /changed since it was opened/ };
  for (const change of changes) {
    writeFileSync(path, large);
    const dataset = await open(path, { onDamage: "skip" });
    change();
    await assert.rejects(numbersOf(dataset), changed);
  }
  for (const change of changes.slice(0, 2)) {
    writeFileSync(path, large);
    await assert.rejects(async () => {
      for await (const element of await open(path)) if (numberOf(element) === 0) change();
    }, changed);
  }
});

test("no file stays open after a pass, a break or get()", async (t) => {
  const path = join(folderWith(t, { data: large }), "data");
  await numbersIn(path);
  const before = readdirSync("/dev/fd").length;
  const dataset = await open(path);
  for await (const element of dataset) if (numberOf(element) === 3000) break;
  assert.equal(numberOf(await dataset.get(5000)), 5000);
  assert.equal(readdirSync("/dev/fd").length, before);
});

test("standard input and pipes are streams", (t) => {
  const data = join(folderWith(t, { data: large }), "data");
  const script = `import { open } from "tfdata-wasm"; console.log(await (await open(process.argv[1])).count());`;
  const count = `"$NODE" --input-type=module -e "$SCRIPT"`;
  const env = { ...process.env, NODE: process.execPath, SCRIPT: script, DATA: data };
  const run = (line, input) => execFileSync("bash", ["-c", line], { env, input, encoding: "utf8" });
  assert.equal(run(`${count} /dev/stdin`, large), "8000\n");
  assert.equal(run(`cat "$DATA" | ${count} /dev/stdin; ${count} <(cat "$DATA")`), "8000\n8000\n");
});

test("a pipe that lies in a folder is named, not waited for", async (t) => {
  const folder = folderWith(t, { "part-0": one(0) });
  execFileSync("mkfifo", [join(folder, "part-1")]);
  await assert.rejects(numbersIn(folder), { code: "io", message: /part-1: is a pipe/ });
});
