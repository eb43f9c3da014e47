// Folders that TensorFlow Datasets wrote and read back.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { loaderCode, open, saveDataset, tfdsInfo, toTfRecord } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { root } from "../../../scripts/shell.js";
import { serveFolder } from "../../support/browser.js";
import { collect, datasetCase, datasetCases, digestOf, inMemory, lineOf, linesOf } from "../../support/corpus.js";
import { bytesOf, keyOf } from "./files.js";

const TFDS = join(root, "tests/fixtures/tfds");
const formats = [arrayRecord];
const images = datasetCase("images", TFDS);
const digest = async (elements) => digestOf(await linesOf(elements));

function editJson(files, name, edit) {
  const json = JSON.parse(Buffer.from(files.get(name)));
  edit(json);
  return files.set(name, bytesOf(JSON.stringify(json)));
}

for (const expected of datasetCases(TFDS)) {
  test(`${expected.name} reads as in TFDS`, async () => {
    const { classNames } = await tfdsInfo(expected.path);
    const sorted = (list) => list.map(({ path, names }) => JSON.stringify([path, names])).sort();
    assert.deepEqual(sorted(classNames), sorted(expected.classNames));
    for (const [split, { count, sha256 }] of Object.entries(expected.splits)) {
      for (const onDamage of ["throw", "skip"]) {
        const dataset = await open(expected.path, { split, formats, onDamage });
        const backwards = [];
        for (let index = count - 1; index >= 0; index--) backwards.unshift(lineOf(await dataset.get(index)));
        assert.deepEqual([digestOf(backwards), await digest(dataset)], [sha256, sha256], split);
        assert.deepEqual([dataset.kind, await dataset.count(), dataset.warnings], ["tfds", count, []]);
      }
      const [dataset, saved] = [await open(expected.path, { split, formats }), new Map()];
      await saveDataset(saved, dataset);
      assert.equal(await digest(await open(saved)), sha256, `${split}, saved`);
    }
  });
}

test("a folder opens from above, from memory and from a URL", async (t) => {
  const server = await serveFolder(images.path);
  t.after(server.close);
  for (const source of [
    join(TFDS, "images"),
    inMemory(images.path),
    server.url,
    new URL("?token=secret", server.url),
  ]) {
    const dataset = await open(source, { split: "train[2:11]+test" });
    assert.equal(await digest(dataset), images.splits["train[2:11]+test"].sha256);
    assert.doesNotMatch(await loaderCode(dataset), /secret/);
  }
});

test("a slice needs only its own shards, and any other names the missing file", async () => {
  const files = inMemory(images.path);
  const missing = keyOf(files, "train.tfrecord-00000");
  files.delete(missing);
  assert.equal(await digest(await open(files, { split: "train[1shard:]" })), images.splits["train[1shard:]"].sha256);
  await assert.rejects(open(files, { split: "train" }).then(collect), { code: "incomplete", path: missing });
});

test("a wrong split is explained", async () => {
  const cases = {
    trian: /no split "trian".*train/,
    "train[5]": /not a split/,
    "train[:999]": /out of range/,
    "all[:5]": /sliced/,
  };
  for (const [split, message] of Object.entries(cases)) {
    await assert.rejects(open(images.path, { split }), { code: "invalid-argument", message });
  }
  await assert.rejects(open(images.path), { reason: "split-needed", message: /`split`.*train/ });
  await assert.rejects(open(images.path, { split: "train[5shard:]" }), { message: /out of range.* 3 shards/ });
});

test("no name in the metadata leads out of the folder", async () => {
  for (const template of ["../{SHARD_INDEX}", "/etc/{SHARD_INDEX}", "a\\..\\..\\{SHARD_INDEX}"]) {
    const files = editJson(
      inMemory(images.path),
      "dataset_info.json",
      (info) => (info.splits[0].filepathTemplate = template),
    );
    await assert.rejects(open(files, { split: "all" }), { code: "malformed", message: /inside the folder/ });
  }
});

test("what features.json does not explain keeps its raw values", async () => {
  const files = editJson(
    inMemory(images.path),
    "features.json",
    (json) => (json.featuresDict.features.label.pythonClassName = "my.Label"),
  );
  const dataset = await open(files, { split: "test" });
  const { label, image } = await dataset.get(0);
  assert.deepEqual([label.shape, image.shape, dataset.warningDetails[0].field], [[1], [], "label"]);
  for (const broken of [
    files.set("features.json", bytesOf("{")),
    new Map([...files].filter(([name]) => name !== "features.json")),
  ]) {
    const raw = await open(broken, { split: "test" });
    assert.deepEqual([(await raw.get(0)).image.shape, raw.warningDetails[0].reason], [[1], "unknown-feature-class"]);
  }
});

test("a cut or changed features.json never causes an internal error", async () => {
  const files = inMemory(datasetCase("sequences", TFDS).path);
  const text = JSON.stringify(JSON.parse(Buffer.from(files.get("features.json"))));
  const changes = Array.from(text.matchAll(/"[^"]*"(?=[,}\]])|\{\}/g)).flatMap(({ 0: value, index }, at) => [
    text.slice(0, index) +
      ["null", '"0"', "[]", '"9007199254740991"', '"zlib"'][at % 5] +
      text.slice(index + value.length),
    ...(at % 10 ? [] : [text.slice(0, index)]),
  ]);
  assert.ok(changes.length > 30);
  for (const changed of changes) {
    const outcome = await open(files.set("features.json", bytesOf(changed)), { split: "train" })
      .then(collect)
      .catch((error) => error);
    assert.ok(Array.isArray(outcome) || ["mismatch", "unsupported"].includes(outcome.code), `${outcome}\n${changed}`);
  }
});

test("a split is copied to a TFRecord file as it is stored", async () => {
  const files = inMemory(images.path);
  const copy = await new Response(toTfRecord(await open(files, { split: "train[1shard]" }))).arrayBuffer();
  assert.deepEqual(new Uint8Array(copy), files.get(keyOf(files, "train.tfrecord-00001")));
});
