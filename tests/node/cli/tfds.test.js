import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../../scripts/shell.js";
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
