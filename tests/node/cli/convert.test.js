import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { open, saveDataset, tensor, toNpy, toPlain, writeTfRecord } from "tfdata-wasm";
import { assertFails, ending, fixture, output, scratchFolder, start, tfdata } from "../../support/command.js";

const scratch = scratchFolder();
let made = 0;
const fresh = (name = "out") => join(scratch, `${made++}-${name}`);
const examples = fixture("tfrecord-example/data.tfrecord");
const many = fixture("tfrecord-gzip/data.tfrecord.gz");

async function elementsOf(path, options) {
  const elements = [];
  for await (const element of await open(path, options)) elements.push(element);
  return elements;
}

async function converted(path, to, ...flags) {
  const out = fresh();
  await output(["convert", path, out, "--to", to, ...flags]);
  return out;
}

describe("convert", { concurrency: 2 }, () => {
  const recordFiles = [
    examples,
    fixture("tfrecord-sequence-example/sequences.tfrecord"),
    fixture("tfrecord-bytes-misnamed/data.tfrecord.gz"),
  ];
  for (const path of recordFiles) {
    test(`${path.split("/").at(-2)} to JSON lines and back keeps kinds and values`, async () => {
      const back = await converted(await converted(path, "jsonl"), "tfrecord");
      assert.deepEqual(toPlain(await elementsOf(back)), toPlain(await elementsOf(path)));
      assert.deepEqual(await (await open(back)).summary(), await (await open(path)).summary());
    });
  }

  test("a name with two kinds, which would not come back, is warned of", async () => {
    const path = fresh();
    await writeTfRecord(path, [{ x: 1n }, { x: Float32Array.of(2) }, { x: 3n }]);
    const { stdout, stderr } = await tfdata(["convert", path, "-", "--to", "jsonl"]);
    assert.equal(stdout, '{"x":[1]}\n{"x":[2.0]}\n{"x":[3]}\n');
    assert.match(stderr, /^warning: x is both int64 and float32.*\n$/);
  });

  test("a saved dataset to JSON lines and back, with --spec-from", async () => {
    const path = fixture("save-nested/dataset");
    const back = await converted(await converted(path, "jsonl"), "saved-dataset", "--spec-from", path);
    assert.deepEqual((await open(back)).spec, (await open(path)).spec);
    assert.deepEqual(await elementsOf(back), await elementsOf(path));
  });

  test("to a saved dataset and back, compressed and in shards", async () => {
    const saved = await converted(many, "saved-dataset", "--out-compression", "snappy", "--shards", "3");
    const records = await converted(saved, "tfrecord", "--out-compression", "zlib", "--shards", "2");
    const [first, second] = [await open(saved), await open(records)];
    assert.deepEqual([first.compression, first.files.length, second.compression], ["snappy", 3, "zlib"]);
    assert.deepEqual(readdirSync(records), ["part-00000-of-00002.tfrecord", "part-00001-of-00002.tfrecord"]);
    assert.deepEqual(await elementsOf(records, { order: "interleaved" }), await elementsOf(many));
  });

  test("records that are only copied keep every byte", async () => {
    const input = readFileSync(fixture("tfrecord-unpacked/data.tfrecord"));
    assert.deepEqual((await tfdata(["convert", "-", "-", "--to", "tfrecord"], { input })).bytes, input);
  });

  test("JSON lines are told by their content, and a record of 123 bytes is not taken for them", async () => {
    const input = '\ufeff{"x":1}\r\n\r\n{"x":1.5}';
    assert.equal(await output(["convert", "-", "-", "--to", "csv"], { input }), "x\n1.0\n1.5\n");
    const misnamed = fresh("records.jsonl");
    await writeTfRecord(misnamed, ["a".repeat(123)]);
    assert.equal(await output(["convert", misnamed, "-", "--to", "jsonl"]), `"${"a".repeat(123)}"\n`);
  });

  test("an error in JSON lines names the line and the flag, and leaves no output", async () => {
    const [out, input] = [fresh(), '{"a":1}\n\n{"tags":[]}\n'];
    const args = ["convert", "-", out, "--to", "tfrecord"];
    await assertFails(args, 1, /line 3: tags: .*--features tags=int64/, { input });
    assert.equal(existsSync(out), false);
    await output([...args, "--features", "tags=string"], { input });
    assert.deepEqual((await elementsOf(out))[1], { tags: tensor([], { dtype: "string" }) });
  });

  test("npy is a file for each field, under a safe name", async () => {
    // The long string comes after several flushes, so the rows before it must be padded again.
    const words = Array.from({ length: 30_000 }, (_, index) => [index === 29_000 ? "the longest" : String(index)]);
    const pairs = words.map((_, index) => [index, 1]);
    const path = fresh();
    const rows = words.map((word, index) => ({ "../word": word, "a/b": pairs[index], a_b: true }));
    await writeTfRecord(path, rows, { features: { "a/b": "float32" } });
    const out = await converted(path, "npy");
    assert.deepEqual(readdirSync(out).sort(), ["_._word.npy", "a_b.npy", "a_b_2.npy"]);
    assert.ok(readFileSync(join(out, "_._word.npy")).equals(toNpy(tensor(words))));
    assert.ok(readFileSync(join(out, "a_b.npy")).equals(toNpy(tensor(pairs))));
  });

  test("where something would be lost, it says what and stops", async () => {
    const [pictures, out] = [fresh(), fresh()];
    const image = tensor([1n, 2n, 3n, 4n], { shape: [2, 2] });
    await saveDataset(pictures, [{ image, weight: tensor(Float64Array.of(0.123456789012)) }]);
    const stops = (path, to, message, ...flags) =>
      assertFails(["convert", path, out, "--to", to, ...flags], 1, message);
    await stops(pictures, "tfrecord", /image has the shape \[2, 2\].*--flatten/);
    await stops(pictures, "tfrecord", /would round .*--features weight=float32/, "--flatten");
    await stops(fixture("save-gzip/dataset"), "tfrecord", /is a tuple/);
    await stops(fixture("save-ragged/dataset"), "npy", /is ragged/);
    await stops(examples, "npy", /ends in a zero byte/);
    await stops(examples, "saved-dataset", /element 2/);
    assert.equal(existsSync(out), false);
    const flat = await converted(pictures, "tfrecord", "--flatten", "--select", "image");
    assert.deepEqual(toPlain(await elementsOf(flat)), [{ image: [1n, 2n, 3n, 4n] }]);
  });

  for (const to of ["saved-dataset", "tfrecord", "csv", "npy"]) {
    test(`${to}: an existing OUT is replaced only with --force, and never a folder of other things`, async () => {
      const out = fresh();
      await output(["convert", "-", out, "--to", to], { input: '{"old":1}' });
      await assertFails(["convert", many, out, "--to", to], 2, /--force/);
      await output(["convert", many, out, "--to", to, "--force", "--select", "id"]);
      if (to === "npy") assert.deepEqual(readdirSync(out), ["id.npy"]);
      else if (to === "csv") assert.match(readFileSync(out, "utf8"), /^id\n/);
      else assert.deepEqual(Object.keys(await (await open(out)).get(0)), ["id"]);

      const other = fresh();
      mkdirSync(other);
      writeFileSync(join(other, "notes.txt"), "");
      await assertFails(["convert", many, other, "--to", to, "--force"], 2, /never replaced/);
      assert.deepEqual(readdirSync(other), ["notes.txt"]);
    });
  }

  for (const flags of [["saved-dataset"], ["tfrecord"], ["tfrecord", "--shards", "2"], ["jsonl"], ["npy"]]) {
    test(`${flags.join(" ")}: Ctrl-C leaves nothing behind`, async () => {
      const folder = fresh();
      mkdirSync(folder);
      const child = start(["convert", "-", join(folder, "out"), "--to", ...flags]);
      const ended = ending(child);
      child.stdin.write('{"a":[1,2,3]}\n'.repeat(100));
      while (readdirSync(folder).length === 0 && child.exitCode === null) await delay(20);
      child.kill("SIGINT");
      const { signal, stderr } = await ended;
      assert.deepEqual([signal, stderr, readdirSync(folder)], ["SIGINT", "", []]);
    });
  }
});

describe("repair", { concurrency: 2 }, () => {
  test("keeps each intact record as it was", async () => {
    const [damaged, out] = [fixture("tfrecord-bad-checksum/data.tfrecord"), fresh()];
    const { status, stderr } = await tfdata(["repair", damaged, out]);
    assert.equal(status, 0);
    assert.match(stderr, /record 3[^]*skipped 1 problem/);
    const bytes = readFileSync(damaged);
    const starts = [0];
    while (starts.length < 5) starts.push(starts.at(-1) + bytes.readUInt32LE(starts.at(-1)) + 16);
    assert.deepEqual(readFileSync(out), Buffer.concat([bytes.subarray(0, starts[3]), bytes.subarray(starts[4])]));
  });

  test("repairs a saved dataset that lost a shard", async () => {
    const [damaged, out] = [fresh(), fresh()];
    const elements = [0n, 1n, 2n, 3n].map((id) => tensor(id));
    await saveDataset(damaged, elements, { shards: 2 });
    writeFileSync((await open(damaged)).files[1].path, "");
    await output(["repair", damaged, out]);
    assert.deepEqual(toPlain(await elementsOf(out)), [0n, 2n]);
  });

  test("never replaces its input", async () => {
    const path = fresh();
    copyFileSync(examples, path);
    await assertFails(["repair", path, path, "--force"], 2, /new place/);
  });
});
