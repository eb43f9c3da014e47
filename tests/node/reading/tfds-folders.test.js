// TensorFlow Datasets folders that are partial, unusual or at odds with their metadata.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { open, tfdsInfo, toPlain, toTfRecord } from "tfdata-wasm";
import { root } from "../../../scripts/shell.js";
import { collect, datasetCase, digestOf, inMemory, linesOf } from "../../support/corpus.js";
import { bytesOf, keyOf } from "./files.js";

const folder = (name) => join(root, "tests/fixtures/folders", name);
const tfdsCase = (name) => datasetCase(name, join(root, "tests/fixtures/tfds"));
const images = tfdsCase("images");
const digest = async (elements) => digestOf(await linesOf(elements));
const episodeId = (episode) => toPlain(episode.episode_metadata.episode_id);

function withInfo(files, changes) {
  const info = { ...JSON.parse(Buffer.from(files.get("dataset_info.json"))), ...changes };
  return files.set("dataset_info.json", bytesOf(JSON.stringify(info)));
}

test("without a split, the only one whose files are there is opened", async () => {
  const files = new Map([...inMemory(images.path)].filter(([name]) => !name.includes("-train.")));
  const nested = new Map([...files].map(([name, bytes]) => [`images/1.0.0/${name}`, bytes]));
  for (const source of [files, nested.set("downloads/a", bytesOf("a")).set("README.md", bytesOf("a"))]) {
    const dataset = await open(source);
    assert.deepEqual([dataset.kind, dataset.warnings, await digest(dataset)], ["tfds", [], images.splits.test.sha256]);
  }
  const plain = await open(files, { kind: "tfrecord" });
  assert.deepEqual([plain.kind, plain.warnings, (await plain.get(0)).label.shape], ["tfrecord", [], [1]]);
});

test("without a split, no other data is passed over", async () => {
  const files = inMemory(folder("float-image"));
  const beside = new Map([...files].map(([name, bytes]) => [`tfds/${name}`, bytes]));
  await assert.rejects(open(beside.set("more.tfrecord", files.get(keyOf(files, "tfrecord")))), {
    reason: "several-datasets",
  });
});

test("a folder with no shards, or with several splits, gives an error that lists the splits", async () => {
  const choices = (await tfdsInfo(images.path)).splits.map(({ name }) => name);
  const metadata = new Map([...inMemory(images.path)].filter(([name]) => !name.includes("tfrecord")));
  await assert.rejects(open(metadata), { code: "incomplete", choices });
  await assert.rejects(open(tfdsCase("template").path), { reason: "split-needed" });
});

test("a missing shard stops only a reader that reaches it", async () => {
  const dataset = await open(folder("partial-download"), { split: "train" });
  const missing = { code: "incomplete", path: /00002-of-00004$/ };
  assert.deepEqual((await collect(dataset.slice(0, 4))).map(episodeId), [0, 4, 1, 5]);
  assert.equal(episodeId(await dataset.get(3)), 5);
  await assert.rejects(dataset.get(4), missing);
  await assert.rejects(dataset.get(-1), missing);
  await assert.rejects(dataset.count(), missing);
  await assert.rejects(collect(dataset), missing);
  await assert.rejects(collect(dataset.slice(0, 5)), missing);
});

test("no element after a missing shard takes the place of one in it", async () => {
  const shards = join(folder("wrong-shard-list"), "1.0.0/arm-train*");
  const missing = { code: "incomplete", path: /00002-of-00004$/ };
  const dataset = await open(shards);
  assert.equal((await collect(dataset.slice(0, 4))).length, 4);
  await assert.rejects(dataset.get(4), missing);
  await assert.rejects(collect(dataset.slice(0, 5)), missing);
  for (const options of [{ order: "interleaved" }, { shard: { index: 0, count: 2 } }]) {
    await assert.rejects((await open(shards, options)).get(0), missing);
  }
});

test("the slice that is advised for a missing shard can be read", async () => {
  const files = inMemory(images.path);
  files.delete(keyOf(files, "train.tfrecord-00000"));
  const { advice } = await (await open(files, { split: "train" })).count().catch((error) => error);
  const [split] = /train\[.*\]/.exec(advice);
  assert.equal(await digest(await open(files, { split })), images.splits["train[1shard]"].sha256);
});

test("files that are numbered otherwise than the metadata says are read only if damage is skipped", async () => {
  const path = folder("wrong-shard-list");
  const disagreement = { code: "incomplete", message: /list of shards and the file names disagree/ };
  await assert.rejects(open(path).then(collect), disagreement);
  await assert.rejects(open(path, { split: "train[:1]", onDamage: "skip" }), disagreement);
  const episodes = await collect(await open(path, { split: "train", onDamage: "skip" }));
  assert.deepEqual(episodes.map(episodeId), [0, 4, 1, 5, 3, 7]);
});

test("shards in an alternative file format are read", async () => {
  for (const fileFormat of ["parquet", "array_record"]) {
    const files = withInfo(inMemory(images.path), { fileFormat, alternativeFileFormats: ["riegeli", "tfrecord"] });
    assert.equal(await digest(await open(files, { split: "train" })), images.splits.train.sha256);
  }
  const files = withInfo(inMemory(images.path), { fileFormat: "parquet", alternativeFileFormats: ["riegeli"] });
  await assert.rejects(open(files, { split: "train" }), { code: "unsupported", message: /"parquet" files/ });
});

test("a blank class name keeps its position, and names that do not number the classes are not used", async () => {
  assert.deepEqual((await open(folder("blank-label"))).classNames, [{ path: ["l"], names: ["a", " ", "b", "c"] }]);
  const { classNames, warnings } = await tfdsInfo(inMemory(folder("blank-label")).set("l.labels.txt", bytesOf("b\nc")));
  assert.deepEqual([classNames, warnings.map(({ field }) => field)], [[], ["l"]]);
});

test("a picture of floats is its tensor, and is written back as a PNG", async () => {
  const files = inMemory(folder("float-image"));
  const depth = { kind: "tensor", dtype: "float32", shape: [2, 2, 1], data: Float32Array.of(1.5, 2.5, 3, 4) };
  assert.deepEqual((await (await open(files)).get(0)).depth, depth);
  const copy = toTfRecord(await open(files), { features: { id: { dtype: "int64", shape: [] } } });
  files.set(keyOf(files, "tfrecord"), new Uint8Array(await new Response(copy).arrayBuffer()));
  assert.deepEqual((await (await open(files)).get(0)).depth, depth);
});

test("a picture of floats that is cut, or has another shape, is a mismatch", async () => {
  const files = inMemory(folder("float-image"));
  const [png] = (await (await open(files, { records: "example" })).get(0)).depth.data;
  const cut = new Uint8Array(await new Response(toTfRecord([{ id: 0n, depth: png.slice(0, 50) }])).arrayBuffer());
  const features = Buffer.from(files.get("features.json")).toString().replace('"2"', '"3"');
  for (const [name, bytes, message] of [
    [keyOf(files, "tfrecord"), cut, /depth: the bytes are not a PNG of floats/],
    ["features.json", bytesOf(features), /depth: the shape \[2, 2, 1\] was found/],
  ]) {
    await assert.rejects(open(new Map(files).set(name, bytes)).then(collect), { code: "mismatch", message });
  }
});

test("a split of 16,000 shards opens, and gives its last element", async () => {
  const count = 16_000;
  const files = inMemory(folder("float-image"));
  const shard = files.get(keyOf(files, "tfrecord"));
  files.delete(keyOf(files, "tfrecord"));
  for (let index = 0; index < count; index++) {
    files.set(`floatimg-train.tfrecord-${String(index).padStart(5, "0")}-of-${count}`, shard);
  }
  const dataset = await open(withInfo(files, { splits: [{ name: "train", shardLengths: Array(count).fill("1") }] }));
  assert.deepEqual([dataset.files.length, toPlain((await dataset.get(count - 1)).id)], [count, 0n]);
});
