// Hugging Face's `datasets` loads what we write, and writes what we read.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { open, saveDataset, tensor, writeDataset } from "tfdata-wasm";
import { arrow, parquet } from "tfdata-wasm/parquet";
import { COMMAND, fixture } from "../support/command.js";
import { collect, datasetCase } from "../support/corpus.js";
import { PNG } from "../support/pictures.js";
import { readPlain, scratchFolder } from "../support/writing.js";
import { askPython } from "./python.js";

const scratch = scratchFolder();
const formats = [parquet, arrow];
const WAV = new Uint8Array(Buffer.from("RIFF\xff\0\0\0WAVE", "latin1"));
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const file = (bytes, path = null) => ({ bytes: bytes && hex(bytes), path });

const tfdsPath = (name) => datasetCase(name, fixture("../tfds")).path;
const tfds = (name, split = "train") => open(tfdsPath(name), { split });
const write = (name, source, format = "huggingface") => writeDataset(scratch(name), source, { format, formats });
const read = (name, more) => open(scratch(name), { formats, ...more });
const rowsOf = (name, more) => readPlain(scratch(name), { formats, ...more });
const classesOf = async (name) =>
  Object.fromEntries(((await read(name)).classNames ?? []).map(({ path, names }) => [path.join("."), names]));

const images = await tfds("images");
await write("images", { train: images, test: await tfds("images", "test"), empty: images.slice(0, 0) });
await write("labels.parquet", images, "parquet");
for (const name of ["detection", "episodes", "catalog-mnist"]) await write(name, await tfds(name));

cpSync(tfdsPath("images"), scratch("repeating-input"), { recursive: true });
writeFileSync(scratch("repeating-input/label.labels.txt"), "crane\ndog\ncrane\n");
await write("repeating", await read("repeating-input", { split: "train" }));

const CONTENT = [
  { image: PNG, image_path: "a.png", sound: WAV, mixed: PNG, views: [PNG, PNG], views_path: ["b.png", "c.png"] },
  { image: null, image_path: "d.png", sound: null, mixed: WAV, views: [], views_path: [] },
  { image: null, image_path: null, sound: WAV, mixed: WAV, views: [PNG], views_path: ["e.png"] },
];
await write("content", CONTENT);
await write("uneven", [{ views: [PNG, PNG], views_path: ["only one"] }]);
await write("many", Array(250).fill({ image: PNG }));

const tensors = (pair, half) => ({ pair: tensor(pair, { dtype: "int32" }), half: tensor(half, { dtype: "bfloat16" }) });
await saveDataset(scratch("tensors"), [tensors([1, 2], 1), tensors([3, 4], 2)]);
await write("tensors.parquet", await read("tensors"), "parquet");

const folders = ["images", "detection", "episodes", "catalog-mnist", "repeating", "content", "uneven", "many"];
const loaded = askPython(
  "huggingface.py",
  { command: COMMAND, folder: scratch(), png: hex(PNG), wav: hex(WAV), load: [...folders, "layout", "labels.parquet"] },
  { HF_HUB_OFFLINE: "1", HF_DATASETS_OFFLINE: "1", HF_HOME: scratch("cache") },
);
const NAMES = ["cat", "dog", "Ölkäfer"];

test("load_dataset gives every split that has elements, with pictures and class names", async () => {
  const { counts, features, format, rows } = loaded.images;
  const { splits } = datasetCase("images", fixture("../tfds"));
  assert.deepEqual(counts, { train: splits.train.count, test: splits.test.count });
  assert.deepEqual([features, format], [{ id: "int64", image: "Image", label: { names: NAMES } }, "PNG"]);
  assert.deepEqual(rows[0].image, file((await images.get(0)).image.data[0]));
});

test("pictures and class names inside lists and dicts are features too", () => {
  assert.deepEqual(loaded.detection.features.objects.label, [{ names: ["disc", "ring"] }]);
  assert.equal(loaded.detection.features.mask, "Image");
  assert.deepEqual(loaded.episodes.features.steps.observation.image, ["Image"]);
});

test("classes that have no names, or the same name, load with their numbers and come back as they were", async () => {
  assert.deepEqual(loaded["catalog-mnist"].features.label, { names: [..."0123456789"] });
  assert.deepEqual(loaded.repeating.features.label, { names: ["crane", "dog", "crane (2)"] });
  assert.deepEqual(await classesOf("repeating"), { label: ["crane", "dog", "crane"] });
});

test("a plain Parquet file gives class names, and keeps the types of its columns", () => {
  assert.deepEqual(loaded["labels.parquet"].features, { id: "int64", image: "binary", label: { names: NAMES } });
});

test("the content makes a field an Image or an Audio, and its paths go into it", () => {
  const { features, rows } = loaded.content;
  assert.deepEqual(features, { image: "Image", sound: "Audio", mixed: "binary", views: ["Image"] });
  assert.deepEqual(
    rows.map(({ image }) => image),
    [file(PNG, "a.png"), file(null, "d.png"), null],
  );
  assert.deepEqual(rows[0].views, [file(PNG, "b.png"), file(PNG, "c.png")]);
  assert.deepEqual(loaded.uneven.rows, [{ views: [file(PNG), file(PNG)], views_path: ["only one"] }]);
});

test("required fields, large lists and maps of a Parquet file load, with the pictures among them", () => {
  assert.deepEqual(loaded.layout.features, {
    shots: [{ image: "Image", time: "time64[us]" }],
    counts: [{ key: "string", value: "int32" }],
  });
});

test("a row group of pictures is one page of the viewer", () => {
  assert.deepEqual(loaded.many.rowGroups, [100, 100, 50]);
});

test("files and their paths read back as they were written", async () => {
  assert.deepEqual(await rowsOf("content"), CONTENT);
});

const FIRST = { image: PNG, sound: WAV, label: 1n, objects: { crop: [], kind: [] }, grid: [[1, 2]] };
const CLASS_NAMES = { label: ["cat", "dog"], "objects.kind": ["ear", "tail"] };

for (const name of ["new.parquet", "new.arrow"]) {
  test(`${name} gives class names, the bytes of files, and a path where any row has one`, async () => {
    assert.deepEqual(await classesOf(name), CLASS_NAMES);
    assert.deepEqual(await rowsOf(name), [
      { ...FIRST, image_path: null, objects: { crop: [], crop_path: [], kind: [] } },
      {
        image: null,
        image_path: "b.png",
        sound: WAV,
        label: 0n,
        objects: { crop: [PNG], crop_path: ["ear.png"], kind: [0n] },
        grid: [[3, 4]],
      },
    ]);
    const paths = await rowsOf(name, { select: ["image_path"] });
    assert.deepEqual(paths, [{ image_path: null }, { image_path: "b.png" }]);
  });
}

test("a folder from save_to_disk gives the same, and no field for paths that no row has", async () => {
  assert.deepEqual(await classesOf("saved"), CLASS_NAMES);
  assert.deepEqual(await rowsOf("saved"), [FIRST]);
});

test("the features of older releases are understood", async () => {
  const names = ["no", "yes"];
  assert.deepEqual(await classesOf("old.parquet"), { tags: names, "objects.kind": names, "turns.good": names });
  assert.deepEqual((await rowsOf("old.parquet"))[0].objects, { kind: [1n], crop: [PNG], crop_path: ["a.png"] });
});

test("files that number their classes differently are not read as one dataset", async () => {
  await assert.rejects(read("disagreeing"), { field: "label", message: /1\.parquet.*class names differ.*0\.parquet/ });
});

test("a file that another tool changed gives its new values", async () => {
  const column = async (name, key) => (await rowsOf(`${name}.parquet`)).map((row) => row[key]);
  assert.deepEqual(await column("cast", "pair"), [
    [0.5, 1.5],
    [2.5, 3.5],
  ]);
  assert.deepEqual(await column("longer", "pair"), [[1, 2, 3], null]);
  assert.deepEqual(await column("finer", "half"), [1.0009765625, 2]);
  assert.deepEqual(await rowsOf("added.parquet"), [
    { pair: [1, 2], a: "x" },
    { pair: [3, 4], a: "y" },
  ]);
  assert.equal((await collect(await read("cast.parquet")))[0].half.dtype, "bfloat16");
});

test("a recorded shape or dtype is kept only if the values still have it", async () => {
  const fieldsOf = async (name) => (await read(`${name}.parquet`)).spec.fields;
  for (const name of ["longer", "uneven-pairs"]) assert.deepEqual((await fieldsOf(name)).pair.shape, [null]);
  const { half, pair } = await fieldsOf("finer");
  assert.deepEqual([half.dtype, pair.shape], ["float32", [2]]);
  assert.deepEqual((await read("reversed.parquet")).spec, (await read("tensors")).spec);
  await write("uneven-copy", await read("uneven-pairs.parquet"), "saved-dataset");
  const pairs = (await rowsOf("uneven-copy")).map(({ pair }) => pair);
  assert.deepEqual(pairs, [[1], [2, 3, 4]]);
});

test("class names follow what another tool did to the labels", async () => {
  assert.deepEqual(await classesOf("renamed.parquet"), { label: ["lynx", "dog", "Ölkäfer"] });
  assert.deepEqual(await classesOf("text-labels.parquet"), {});
});
