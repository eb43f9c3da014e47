// What --force may replace.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { COMMAND, assertFails, output } from "../../support/command.js";
import { filesBelow, folderWith, range } from "../../support/numbered.js";
import { example, framed, idFile, intFeature } from "../reading/files.js";

const labelled = framed(range(6).map((id) => example({ id: intFeature(id), label: intFeature(id % 3) })));
const SECOND = "sh/part-00001-of-00002.tfrecord";
const shards = { "sh/part-00000-of-00002.tfrecord": idFile(0, 2), [SECOND]: idFile(2, 4) };

async function assertRefused(cwd, args, message) {
  const content = () => filesBelow(cwd).map((name) => [name, readFileSync(join(cwd, name))]);
  const before = content();
  await assertFails([...args, "--force"], 2, message, { cwd });
  assert.deepEqual(content(), before);
}

describe("the input", { concurrency: 2 }, () => {
  for (const flags of [
    ["--where", "label == 7"],
    ["--range", "50:"],
    ["--skip-damage", "--parse", "id=float32[]"],
    ["--shuffle", "1"],
    ["--shard", "0/2"],
    ["--select", "id"],
    ["--drop", "id"],
    ["--rename", "id=key"],
    ["--features", "id=float32"],
    ["--where", "label == 7", "--to", "csv"],
    ["--plain", "--to", "jsonl"],
    ["--records", "example", "--to", "parquet"],
  ]) {
    test(`is not replaced after ${flags.join(" ")}`, async (t) => {
      const cwd = folderWith(t, { "a.tfrecord": labelled });
      await assertRefused(cwd, ["convert", "a.tfrecord", "a.tfrecord", ...flags], new RegExp(`input, and ${flags[0]}`));
    });
  }

  test("is recognised through a link, a pattern or standard input", async (t) => {
    const cwd = folderWith(t, { "a.tfrecord": labelled });
    symlinkSync("a.tfrecord", join(cwd, "link"));
    const flags = ["--to", "csv", "--range", "50:"];
    for (const paths of [
      ["link", "a.tfrecord"],
      ["a.tfrecord", "link"],
      ["a.*", "missing/../a.tfrecord"],
    ]) {
      await assertRefused(cwd, ["convert", ...paths, ...flags], /is the input/);
    }
    const line = `"$0" convert - a.tfrecord --force ${flags.join(" ")} < a.tfrecord`;
    assert.throws(() => execFileSync("sh", ["-c", line, COMMAND], { cwd, stdio: "pipe" }), /is the input/);
  });

  test("is recompressed and resharded in place", async (t) => {
    const cwd = folderWith(t, { "a.tfrecord": labelled, ...shards });
    await output(["convert", "a.tfrecord", "a.tfrecord", "--force", "--out-compression", "gzip"], { cwd });
    await output(["convert", "sh", "sh", "--force", "--to", "tfrecord", "--shards", "3"], { cwd });
    await output(["convert", "sh/*", "sh", "--force", "--to", "tfrecord", "--shards", "4"], { cwd });
    assert.equal(await output(["count", "a.tfrecord", "--compression", "gzip"], { cwd }), "6\n");
    assert.deepEqual([await output(["count", "sh"], { cwd }), filesBelow(join(cwd, "sh")).length], ["4\n", 4]);
  });

  for (const command of ["convert", "repair", "index"]) {
    test(`${command} --shard does not replace the file of another part`, async (t) => {
      await assertRefused(folderWith(t, shards), [command, "sh/*", SECOND, "--shard", "0/2"], /one of several/);
    });
  }

  test("one shard does not replace the folder of all", async (t) => {
    const args = ["convert", SECOND, "sh", "--to", "tfrecord", "--shards", "2"];
    await assertRefused(folderWith(t, shards), args, /also part-00000-of-00002/);
  });

  test("one of several text files is not replaced", async (t) => {
    const cwd = folderWith(t, { "1.jsonl": '{"id": 1}\n', "2.jsonl": '{"id": 2}\n' });
    await assertRefused(cwd, ["convert", "*.jsonl", "2.jsonl"], /one of several/);
  });
});

describe("a folder", { concurrency: 2 }, () => {
  const split = ["split", "a", "o", "--parts", "train=8,test=2"];

  for (const path of ["train/sub/notes.txt", "train/notes.txt", "train/mine.npy", "train/1/0.shard/notes.txt"]) {
    test(`is not replaced by split if it holds ${path}`, async (t) => {
      const cwd = folderWith(t, { a: idFile(0, 10) });
      mkdirSync(dirname(join(cwd, "o", path)), { recursive: true });
      writeFileSync(join(cwd, "o", path), "mine");
      await assertRefused(cwd, split, /holds train\/.*never replaced/);
    });
  }

  for (const flags of [[], ["--shards", "2"], ["--to", "saved-dataset"], ["--to", "npy"]]) {
    test(`that split ${flags.join(" ")} wrote is replaced`, async (t) => {
      const cwd = folderWith(t, { a: idFile(0, 10) });
      await output([...split, ...flags], { cwd });
      const { length } = filesBelow(cwd);
      await output([...split, ...flags, "--force"], { cwd });
      assert.equal(filesBelow(cwd).length, length);
    });
  }

  test("of photographs is not replaced by --to pictures", async (t) => {
    const cwd = folderWith(t, { a: labelled, "photos/20240101.jpg": "mine" });
    await assertRefused(cwd, ["convert", "a", "photos", "--to", "pictures"], /holds 20240101\.jpg/);
  });
});
