// Splits that are known by the names of files and folders.
import assert from "node:assert/strict";
import { test } from "node:test";
import { listSplits, open, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { fixture } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { PNG } from "../../support/pictures.js";
import { idFile } from "./files.js";

const folder = (files) => new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]));
const table = (...ids) => `id\n${ids.join("\n")}\n`;
const idsIn = async (source, options) =>
  (await collect(await open(source, options))).map(({ id }) => Number(id.data[0]));

/** Each file holds its position as its only id. */
const tables = (...paths) => folder(Object.fromEntries(paths.map((path, id) => [path, table(id)])));

for (const [paths, expected] of [
  [["test.csv", "train.csv"], { train: [1], test: [0] }],
  [["my_Train_10.csv", "my_Train_2.csv", "dev.csv"], { train: [1, 0], dev: [2] }],
  [["train.csv", "test.csv", "holdout.csv"], { train: [0], test: [1], holdout: [2] }],
  [["val/a.csv", "train2017/a.csv", "train2017/b.csv"], { train: [1, 2], val: [0] }],
  [["train/a.csv", "test_a/a.csv", "test_b/a.csv"], { train: [0], test_a: [1], test_b: [2] }],
  [["download/set/train.csv", "download/set/test.csv"], { train: [0], test: [1] }],
  [["data/extra-00000-of-00001-a1b2.csv", "data/train_sft-00000-of-00001.csv"], { extra: [0], train_sft: [1] }],
  [["part-00000-of-00002.csv", "part-00001-of-00002.csv"], {}],
  [["contest.csv", "training_costs.csv"], {}],
]) {
  test(`finds the splits of ${paths.join(", ")}`, async () => {
    const source = tables(...paths);
    assert.deepEqual(await listSplits(source), Object.keys(expected));
    for (const [split, ids] of Object.entries(expected)) assert.deepEqual(await idsIn(source, { split }), ids);
  });
}

test("opens the only split, and otherwise lists them", async () => {
  assert.deepEqual(await idsIn(tables("test/a.csv")), [0]);
  const source = tables("train.csv", "val.csv");
  await assert.rejects(open(source), { reason: "split-needed", choices: ["train", "val"] });
  await assert.rejects(open(source, { split: "test" }), { field: "split", message: /The splits are train, val/ });
  assert.deepEqual(await idsIn(source, { split: "validation" }), [1]);
});

test("a missing shard of a split is an error, and says nothing about another split", async () => {
  const source = tables("data/train-00000-of-00002.csv", "data/test-00000-of-00001.csv");
  await assert.rejects(idsIn(source, { split: "train" }), { reason: "missing-data", message: /train-00001-of-00002/ });
  assert.deepEqual(await idsIn(source, { split: "test" }), [1]);
});

test("follows dataset_dict.json, also if a split was not downloaded", async () => {
  const source = folder({ "dataset_dict.json": '{"splits": ["b", "../a"]}', "b/data.csv": table(7) });
  assert.deepEqual(await listSplits(source), ["b", "../a"]);
  assert.deepEqual(await idsIn(source), [7]);
  await assert.rejects(open(source, { split: "../a" }), { reason: "missing-data" });
  await assert.rejects(open(folder({ "dataset_dict.json": "{" })), { code: "malformed", path: "dataset_dict.json" });
});

test("never mixes the configurations of a dataset", async () => {
  const source = tables("de/train.csv", "de/test.csv", "en/train.csv", "en/test.csv");
  await assert.rejects(open(source), { reason: "several-datasets", choices: ["de", "en"] });
});

test("a class that is called train is no split", async () => {
  const source = folder({ "bus/1.png": PNG, "car/1.png": PNG, "train/1.png": PNG });
  assert.deepEqual(await listSplits(source), []);
  assert.deepEqual((await open(source)).classNames[0].names, ["bus", "car", "train"]);
});

test("warns of what lies beside the splits", async () => {
  const source = folder({ "train/a/1.png": PNG, "test/a/1.png": PNG, "annotations/1.xml": "<a/>" });
  assert.deepEqual(await listSplits(source), ["train", "test"]);
  assert.match((await open(source, { split: "test" })).warnings[0], /not part of any split.*annotations/);
});

test("one table that is named train makes no splits of the pictures beside it", async () => {
  assert.equal((await open(folder({ "1.png": PNG, "2.png": PNG, "train.csv": table(1) }))).kind, "pictures");
});

test("arrays that are named like splits are fields", async () => {
  const files = new Map();
  const rows = await open(folder({ "a.csv": "train_loss,val_loss\n1,2\n" }));
  await writeDataset(files, rows, { format: "npy" });
  assert.deepEqual(Object.keys(await (await open(files)).get(0)), ["train_loss", "val_loss"]);
});

test("reads the splits of a Hugging Face folder", async () => {
  const [files, formats] = [new Map(), [parquet]];
  const parts = (await open(folder({ "a.csv": table(0, 1, 2) }))).split({ first: 2, second: 1 });
  await writeDataset(files, parts, { format: "huggingface", formats });
  assert.deepEqual(await listSplits(files, { formats }), ["first", "second"]);
  assert.deepEqual(await idsIn(files, { formats, split: "second" }), [2]);
});

test("TensorFlow's formats come first", async () => {
  const source = folder({ train: idFile(0, 2), test: idFile(2, 1), "train.csv": table(9), "test.csv": table(9) });
  assert.deepEqual(await listSplits(source), []);
  assert.equal((await open(source)).kind, "tfrecord");
  assert.deepEqual((await listSplits(fixture("../tfds/images"))).sort(), ["test", "train"]);
});
