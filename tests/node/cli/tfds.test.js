import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../../scripts/shell.js";
import { serveFolder } from "../../support/browser.js";
import { assertFails, fixture, jsonLines, output, tfdata } from "../../support/command.js";
import { datasetCase, inMemory } from "../../support/corpus.js";
import { folderWith } from "../../support/numbered.js";

const images = datasetCase("images", join(root, "tests/fixtures/tfds"));

test("info describes a TFDS folder without its shards", async (t) => {
  const metadata = [...inMemory(images.path)].filter(([name]) => !name.includes("tfrecord"));
  const text = await output(["info", folderWith(t, Object.fromEntries(metadata))]);
  assert.match(
    text,
    new RegExp(`train +${images.splits.train.count} [^]*label +int64[^]*${images.classNames[0].names[0]}`),
  );
});

test("--split chooses the elements, and is asked for if it is needed", async (t) => {
  assert.equal(
    await output(["count", images.path, "--split", "train[:50%]"]),
    `${images.splits["train[:50%]"].count}\n`,
  );
  const files = [...inMemory(images.path)].map(([name, bytes]) => [`images/1.0.0/${name}`, bytes]);
  await assertFails(["count", folderWith(t, Object.fromEntries([...files, ["downloads/a", ""]]))], 2, /--split.*train/);
});

test("--parse declares one feature, and leaves the others as they are", async () => {
  const examples = fixture("tfrecord-zlib-no-extension/train-00000-of-00001");
  const [first] = jsonLines(
    await output(["head", examples, "--parse", "score=float32[?,1]", "--parse", "label=int8[]"]),
  );
  assert.deepEqual(first, { label: 0, score: [[0], [-1.5]], text: ["row 0"] });
  assert.match((await tfdata(["head", examples, "--parse", "lable=int32"])).stderr, /^warning: .*"lable".*"label"/);
  await assertFails(["cat", examples, "--parse", "text=uint8[5]"], 1, /declare the encoding raw/);
  await assertFails(["cat", examples, "--split", "train"], 2, /train-00000-of-00001 is not a folder, but --split/);
  await assertFails(["cat", examples, "--parse", "score=float32[3]"], 1, /record 0.*score: 2 values/);
  await assertFails(["cat", examples, "--parse", "score=float[2]"], 2, /--parse score/);
});

test("an ArrayRecord file is converted and repaired with no flag", async (t) => {
  const { path, count } = datasetCase("default", join(root, "tests/fixtures/array-record"));
  const damaged = readFileSync(path);
  damaged[5000] ^= 1;
  const cwd = folderWith(t, { damaged });
  await output(["convert", path, "copy", "--to", "tfrecord"], { cwd });
  assert.equal(await output(["cat", "copy"], { cwd }), await output(["cat", path]));
  await output(["repair", "damaged", "repaired"], { cwd });
  assert.equal(await output(["count", "repaired"], { cwd }), `${count - 1}\n`);
});

const cwd = join(root, "tests/fixtures/folders");

test("without --split, verify and info cover every split that the metadata lists", async (t) => {
  const server = await serveFolder(images.path);
  t.after(server.close);
  const { count } = images.splits.all;
  for (const path of [images.path, String(server.url)]) {
    assert.equal(await output(["verify", path]), `ok: ${count} elements\n`);
  }
  assert.equal(JSON.parse(await output(["info", images.path, "--json", "--records", "example"])).count, count);
  for (const [path, problem] of [
    ["missing-split", /arm-train\.tfrecord-00000-of-00001: this shard is missing/],
    ["drift", /^mismatch: .*episode_metadata\.episode_number/],
  ]) {
    const { status, stdout } = await tfdata(["verify", path], { cwd });
    assert.match(stdout, problem);
    assert.equal(status, 1);
  }
});

test("other commands open the only split that is there, unless --kind says otherwise", async () => {
  assert.equal(await output(["count", "missing-split"], { cwd }), "2\n");
  assert.deepEqual(jsonLines(await output(["head", "float-image"], { cwd }))[0].depth.flat(2), [1.5, 2.5, 3, 4]);
  assert.equal(await output(["verify", "drift", "--kind", "tfrecord"], { cwd }), "ok: 8 elements\n");
  assert.equal(JSON.parse(await output(["info", "drift", "--kind", "tfrecord", "--json"], { cwd })).kind, "tfrecord");
});

test("head needs only the shards that it reaches", async () => {
  assert.equal(jsonLines(await output(["head", "-n", "1", "partial-download", "--split", "train"], { cwd })).length, 1);
  await assertFails(["head", "-n", "5", "partial-download"], 1, /00002-of-00004: this shard is missing/, { cwd });
});

test("verify says that the list of shards is wrong, and its advice reads the episodes", async () => {
  const { status, stdout } = await tfdata(["verify", "wrong-shard-list", "--split", "train"], { cwd });
  assert.match(stdout, /^.*file names disagree.*--split train and --skip-damage\n.*1 problem, 6 intact elements\n$/);
  assert.equal(status, 1);
  assert.equal(await output(["count", "wrong-shard-list", "--split", "train", "--skip-damage"], { cwd }), "6\n");
});

test("a record that lacks an optional text gives two ways on", async () => {
  await assertFails(["cat", "optional-text"], 1, /record 1.*t: .*--records example.*--select/, { cwd });
  const read = async (...flags) => jsonLines(await output(["cat", "optional-text", ...flags], { cwd }));
  assert.deepEqual(await read("--records", "example"), [{ id: [0], t: ["a"] }, { id: [1] }]);
  assert.deepEqual(await read("--select", "id"), [{ id: 0 }, { id: 1 }]);
});
