import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { open, saveDataset, tensor, writeTfRecord } from "tfdata-wasm";
import { datasetCase, inMemory, linesOf } from "../../support/corpus.js";
import { readPlain, scratchFolder } from "../../support/writing.js";

const scratch = scratchFolder();
const freshPath = () => join(fs.mkdtempSync(scratch("case-")), "out");
const besides = (path) => fs.readdirSync(dirname(path));
const texts = (...all) => all.map((text) => tensor(text));
const readTexts = (path) => readPlain(path, fs.statSync(path).isFile() ? { records: "bytes" } : {});

for (const write of [saveDataset, writeTfRecord]) {
  test(`${write.name} makes parent folders, and replaces only when told to`, async () => {
    const path = join(freshPath(), "deep", "x".repeat(250));
    assert.deepEqual(await write(pathToFileURL(path), texts("old")), { count: 1 });
    await assert.rejects(write(path, texts("new")), { code: "exists", path, message: /overwrite/ });
    assert.deepEqual(await readTexts(path), ["old"]);
    await write(path, texts("new"), { overwrite: true });
    assert.deepEqual([await readTexts(path), besides(path).length], [["new"], 1]);
  });

  test(`${write.name} keeps a link a link, and the permissions`, async () => {
    const path = freshPath();
    await write(`${path}-real`, texts("old"));
    fs.chmodSync(`${path}-real`, 0o700);
    fs.symlinkSync("out-real", path);
    await write(path, texts("new"), { overwrite: true });
    assert.ok(fs.lstatSync(path).isSymbolicLink());
    assert.deepEqual([await readTexts(`${path}-real`), fs.statSync(path).mode & 0o777], [["new"], 0o700]);
  });

  test(`${write.name} leaves the old data and nothing else after an error or an abort`, async () => {
    const path = freshPath();
    await write(path, texts("old"));
    const failure = new Error("the source failed");
    async function* thenEnding(end) {
      yield* new Array(30).fill(tensor("x".repeat(100_000)));
      await end();
    }
    const stop = new AbortController();
    const stall = () => new Promise(() => stop.abort(failure));
    for (const elements of [thenEnding(() => Promise.reject(failure)), thenEnding(stall)]) {
      await assert.rejects(
        write(path, elements, { overwrite: true, signal: stop.signal }),
        (error) => error === failure,
      );
      assert.deepEqual([await readTexts(path), besides(path)], [["old"], ["out"]]);
    }
  });

  test(`of two ${write.name} calls at once, one wins and the other is told`, async () => {
    const path = freshPath();
    const results = await Promise.allSettled(["a", "b"].map((text) => write(path, texts(text))));
    assert.deepEqual(results.map(({ reason }) => reason?.code).sort(), ["exists", undefined]);
    assert.deepEqual([await readTexts(path), besides(path)], [[results[0].reason ? "b" : "a"], ["out"]]);
  });

  test(`${write.name} names a path that cannot be written`, async () => {
    const path = freshPath();
    fs.writeFileSync(path, "");
    await assert.rejects(write(join(path, "below"), texts("a")), { code: "io", path: join(path, "below") });
  });
}

for (const name of [
  "save-checkpointed",
  "save-twice",
  "snapshot-auto",
  "distributed-none",
  "tf2.4-save",
  "tfrecord-gzip",
]) {
  test(`${name} can be written over itself`, async () => {
    const path = freshPath();
    fs.cpSync(datasetCase(name).path, path, { recursive: true });
    const dataset = await open(path);
    const before = await linesOf(dataset);
    await (dataset.records ? writeTfRecord : saveDataset)(path, dataset, { overwrite: true, compression: "zlib" });
    const after = await open(path);
    assert.deepEqual(
      [await linesOf(after), after.compression, after.warnings, besides(path)],
      [before, "zlib", [], ["out"]],
    );
  });
}

test("a folder that holds anything but one dataset is never replaced", async () => {
  const saving =
    (...names) =>
    (path) =>
      saveDataset(join(path, ...names), texts("old"));
  const noting = (name) => (path) => {
    fs.mkdirSync(dirname(join(path, name)), { recursive: true });
    fs.writeFileSync(join(path, name), "mine");
  };
  for (const steps of [
    [noting("notes.txt")],
    [noting("DONE")],
    [saving(), noting("labels.csv")],
    [saving(), noting("7/00000000.shard/notes.txt")],
    [saving(), saving("validation")],
    [saving("train")],
    [saving("1")],
  ]) {
    const path = freshPath();
    for (const step of steps) await step(path);
    const before = inMemory(path);
    await assert.rejects(saveDataset(path, texts("new"), { overwrite: true }), {
      code: "exists",
      message: /not part of/,
    });
    await assert.rejects(writeTfRecord(path, texts("new"), { overwrite: true }), { code: "exists" });
    await assert.rejects(saveDataset(new Map(before), texts("new"), { overwrite: true }), { code: "exists" });
    assert.deepEqual([inMemory(path), besides(path)], [before, ["out"]]);
  }
});

test("nor is one that gained a file during the write, nor a file", async () => {
  const path = freshPath();
  await saveDataset(path, texts("old"));
  function* meddling() {
    fs.writeFileSync(join(path, "notes.txt"), "mine");
    yield tensor("new");
  }
  await assert.rejects(saveDataset(path, meddling(), { overwrite: true }), { code: "exists", message: /notes.txt/ });
  await assert.rejects(saveDataset(join(path, "notes.txt"), texts("new"), { overwrite: true }), { code: "exists" });
  assert.equal(fs.readFileSync(join(path, "notes.txt"), "utf8"), "mine");
});

test("an empty folder is filled, with more shards than stay open", async () => {
  const path = freshPath();
  fs.mkdirSync(path);
  const words = Array.from({ length: 100 }, (_, index) => `word ${index}`);
  await saveDataset(path, texts(...words), { shards: 50, compression: "gzip" });
  assert.deepEqual(await readTexts(path), words);
});

test("pieces that are still being written are not overwritten by the next", async () => {
  const pages = Array.from({ length: 40 }, (_, index) => String(index).padEnd(300_000 + index, `page ${index} `));
  const [folder, file] = [freshPath(), freshPath()];
  await saveDataset(folder, texts(...pages), { shards: 3 });
  await writeTfRecord(file, pages);
  for (const path of [folder, file]) assert.ok((await readTexts(path)).join() === pages.join(), path);
});

test("a Map is changed only by a write that succeeds, and may be its own source", async () => {
  const files = new Map();
  await saveDataset(files, texts("a", "b"));
  const before = new Map(files);
  await assert.rejects(saveDataset(files, texts("c")), { code: "exists" });
  await assert.rejects(saveDataset(files, [tensor("c"), 5], { overwrite: true }), { code: "invalid-argument" });
  assert.deepEqual(files, before);
  await saveDataset(files, await open(files), { overwrite: true, shards: 2 });
  assert.deepEqual([await readPlain(files), files.size], [["a", "b"], 4]);
});

test("a timer can abort a source and a target that never wait", async () => {
  const endless = { [Symbol.iterator]: () => ({ next: () => ({ value: tensor(1) }) }) };
  await assert.rejects(saveDataset(new Map(), endless, { signal: AbortSignal.timeout(10) }), { name: "TimeoutError" });
});
