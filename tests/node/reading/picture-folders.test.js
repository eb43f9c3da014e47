// Folders of pictures as datasets.
import assert from "node:assert/strict";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, tensor, toPlain, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { tfdata } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { serveFiles } from "../../support/file-server.js";
import { folderWith, numberedRecords, range } from "../../support/numbered.js";
import { JPEG, PNG } from "../../support/pictures.js";

const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const picturesNamed = (...paths) => Object.fromEntries(paths.map((path) => [path, /png$/i.test(path) ? PNG : JPEG]));
const fields = async (dataset) => (await collect(await dataset)).map(({ image, ...others }) => toPlain(others));
const reasons = ({ warningDetails }) => warningDetails.map(({ reason }) => reason);

const PETS = picturesNamed("dog/a.JPG", "dog/young/b.png", "cat/c.jpeg", "Zebra/d.PNG", "license/e.jpg");

test("subfolders are classes, in the sorted order of their names", async (t) => {
  const junk = { ".DS_Store": "x", "cat/Thumbs.db": "x", "cat/._c.jpeg": "x", ".cache/x.png": PNG, "README.md": "x" };
  const dataset = await open(folderWith(t, { ...PETS, ...junk }));
  assert.deepEqual([dataset.kind, dataset.warnings], ["pictures", []]);
  assert.deepEqual(dataset.classNames, [{ path: ["label"], names: ["Zebra", "cat", "dog", "license"] }]);
  assert.deepEqual(await fields(dataset), [
    { file_name: "Zebra/d.PNG", label: 0n },
    { file_name: "cat/c.jpeg", label: 1n },
    { file_name: "dog/a.JPG", label: 2n },
    { file_name: "dog/young/b.png", label: 2n },
    { file_name: "license/e.jpg", label: 3n },
  ]);
  assert.deepEqual([(await dataset.get(0)).image.data, (await dataset.get(-1)).image.data], [[PNG], [JPEG]]);
  assert.deepEqual(await dataset.verify(), { ok: true, count: 5, problems: [] });
  const shuffled = await collect(dataset.shuffle({ seed: 1 }));
  assert.equal(shuffled.length, 5);
  for (const { image, file_name } of shuffled) assert.deepEqual(image.data, [PETS[toPlain(file_name)]]);
});

test("the folder that is written has its class names, also those that no picture has", async (t) => {
  const source = await open(folderWith(t, PETS));
  const out = join(folderWith(t, {}), "out");
  const options = { format: "pictures", formats: [parquet], overwrite: true };
  await writeDataset(out, source, options);
  const { notes } = await writeDataset(out, source.filter('label == "dog"'), options);
  const copy = await open(out);
  assert.deepEqual([notes, copy.warnings], [["found 2 pictures"], []]);
  assert.deepEqual(copy.classNames, [{ path: ["label"], names: ["Zebra", "cat", "dog", "license"] }]);
  assert.equal(await copy.filter('label == "dog"').count(), 2);
});

test("class names apply only to integers, and must be the same in every subfolder", async (t) => {
  const part = (folder, label, names) => ({
    [`${folder}/0.png`]: PNG,
    [`${folder}/metadata.jsonl`]: lines({ file_name: "0.png", label }),
    [`${folder}/metadata.classes.json`]: JSON.stringify([{ path: ["label"], names }]),
  });
  assert.deepEqual((await open(folderWith(t, part("a", "cat", ["cat"])))).classNames, []);
  const mixed = folderWith(t, { ...part("a", 0, ["cat"]), ...part("b", 0, ["dog"]) });
  await assert.rejects(open(mixed), { code: "mismatch", message: /class names differ/ });
  const damaged = folderWith(t, { ...part("a", 0, []), "a/metadata.classes.json": "[" });
  await assert.rejects(open(damaged), { code: "malformed", message: /metadata\.classes\.json/ });
});

test("one more folder around the classes is no class, and a flat folder has no labels", async (t) => {
  const labels = async (...paths) =>
    (await fields(open(folderWith(t, picturesNamed(...paths))))).map((each) => each.label);
  assert.deepEqual(await labels("all/a/1.png", "all/b/1.png"), [0n, 1n]);
  assert.deepEqual(await labels("a/1.png"), [0n]);
  assert.deepEqual(await labels("1.png"), [undefined]);
  assert.deepEqual(await labels("1.png", "a/1.png"), [null, 0n]);
});

test("a split that lacks a class numbers the others as the other splits do", async (t) => {
  const folder = folderWith(t, picturesNamed("train/cat/1.png", "train/dog/1.png", "test/dog/1.png", "test/ant/1.png"));
  for (const [split, labels] of Object.entries({ train: [1n, 2n], test: [0n, 2n] })) {
    const dataset = await open(folder, { split });
    assert.deepEqual(dataset.classNames[0].names, ["ant", "cat", "dog"]);
    assert.deepEqual(
      (await fields(dataset)).map(({ label }) => label),
      labels,
    );
  }
});

test("a pattern, a Map and a shard give the same elements as the folder", async (t) => {
  const files = picturesNamed("a/1.png", "a/2.png", "b/1.png");
  const folder = folderWith(t, files);
  const all = await collect(await open(folder));
  assert.deepEqual(await collect(await open(join(folder, "*/*.png"))), all);
  assert.deepEqual(await collect(await open(new Map(Object.entries(files)))), all);
  assert.deepEqual(await collect(await open(folder, { shard: { index: 0, count: 2 } })), [all[0], all[2]]);
});

test("counting and a condition on the label read no picture", async (t) => {
  const files = picturesNamed(...range(20).map((id) => `${id % 2 ? "dog" : "cat"}/${id}.png`));
  const { url, requests } = await serveFiles(t, files);
  const dataset = await open(new Map(Object.keys(files).map((path) => [path, new URL(`${url}${path}`)])));
  const before = requests.length;
  assert.deepEqual([await dataset.count(), await dataset.filter("label == 1").count()], [20, 10]);
  assert.equal(requests.length, before);
  assert.equal((await collect(dataset.filter("label == 1"))).length, 10);
});

test("metadata gives the fields and the order, and a picture that it omits is kept", async (t) => {
  const metadata = lines({ file_name: "./images/b.png", tags: ["x"], image: 1 }, { file_name: "images\\a.png" });
  const files = picturesNamed("images/a.png", "images/b.png", "images/c.png");
  const dataset = await open(folderWith(t, { ...files, "metadata.jsonl": metadata, "notes.txt": "x" }));
  const elements = await fields(dataset);
  assert.deepEqual(elements[0], { file_name: "images/b.png", tags: ["x"], image_stored: 1n });
  assert.deepEqual(
    elements.slice(1).map(({ file_name, tags }) => [file_name, tags ?? null]),
    ["images/a.png", "images/c.png"].map((name) => [name, null]),
  );
  assert.deepEqual(reasons(dataset), ["ignored-files", "missing-metadata"]);
  assert.match(dataset.warnings.join("\n"), /notes\.txt[^]*c\.png/);
});

test("each class may have its own CSV, whose stray cell stops a writer", async (t) => {
  const tables = { "a/metadata.csv": "file_name,age\n1.png,3\n", "b/metadata.csv": "file_name;age\r\n1.png;4\r\n" };
  const folder = folderWith(t, { ...picturesNamed("a/1.png", "b/1.png"), ...tables });
  assert.deepEqual(await fields(open(folder)), [
    { file_name: "a/1.png", label: 0n, age: 3n },
    { file_name: "b/1.png", label: 1n, age: 4n },
  ]);
  writeFileSync(join(folder, "b/metadata.csv"), "file_name,age\n1.png,old\n");
  await assert.rejects(writeDataset(new Map(), await open(folder), { format: "npy" }), {
    field: "age",
    message: /line 2: /,
  });
});

test("the folder that the writer makes reads back, also with metadata in Parquet", async (t) => {
  for (const score of [0.5, NaN]) {
    const folder = join(folderWith(t), "out");
    const rows = [PNG, JPEG].map((bytes, id) => ({
      image: { kind: "tensor", dtype: "string", shape: [], data: [bytes] },
      id: tensor(BigInt(id)),
      score: tensor(score),
    }));
    await writeDataset(folder, rows, { format: "pictures", formats: [parquet] });
    const dataset = await open(folder, { formats: [parquet] });
    assert.deepEqual(await fields(dataset), [
      { file_name: "00000000.png", id: 0n, score },
      { file_name: "00000001.jpg", id: 1n, score },
    ]);
    assert.deepEqual((await dataset.get(1)).image.data, [JPEG]);
  }
});

test("no file_name leads out of the folder", async (t) => {
  const top = folderWith(t, picturesNamed("private/p.png", "set/a.png", "set/sub/b.png"));
  const folder = join(top, "set");
  const describing = (file_name) => writeFileSync(join(folder, "metadata.jsonl"), lines({ file_name }));
  symlinkSync("../a.png", join(folder, "sub/inner.png"));
  describing("sub/../sub/inner.png");
  assert.deepEqual((await (await open(folder)).get(0)).image.data, [PNG]);

  symlinkSync("../private/p.png", join(folder, "link.png"));
  symlinkSync(join(top, "private"), join(folder, "linked"));
  const { url, requests } = await serveFiles(t, { "p.png": PNG });
  const absolute = join(top, "private/p.png");
  const paths = ["../private/p.png", "sub/../../private/p.png", "..\\private\\p.png", absolute, `file://${absolute}`];
  for (const name of [...paths, `${url}p.png`, "link.png", "linked/p.png"]) {
    describing(name);
    await assert.rejects(collect(await open(folder)), { field: "file_name", message: /line 1: .* outside the folder/ });
    const kept = await fields(open(folder, { onDamage: "skip" }));
    assert.deepEqual(
      kept.map(({ file_name }) => file_name),
      ["a.png", "sub/b.png", "sub/inner.png"],
    );
  }
  assert.deepEqual(requests, []);
});

test("a link that forms a cycle is an error", async (t) => {
  const folder = folderWith(t, picturesNamed("a/1.png"));
  symlinkSync("..", join(folder, "a/again"));
  await assert.rejects(open(folder), { code: "limit", message: /cycle/ });
});

test("a missing picture and metadata without file names are errors with their lines", async (t) => {
  const opened = (metadata) => open(folderWith(t, { "a.png": PNG, "metadata.csv": metadata }));
  await assert.rejects((await opened("file_name\na.png\nb.png\n")).count(), {
    reason: "missing-data",
    message: /line 3: /,
  });
  await assert.rejects(opened("path,n\na.png,1\n"), { field: "file_name", message: /line 2: .*"path", "n"/ });
});

test("a file that is no picture keeps its bytes with a warning, and verify lists it once", async (t) => {
  const cwd = folderWith(t, { "a.jpg": "<html></html>", "b.png": PNG.subarray(0, -20), "c.png": PNG });
  const dataset = await open(cwd);
  assert.equal(toPlain((await collect(dataset))[0].image), "<html></html>");
  assert.deepEqual(reasons(dataset), ["broken-picture"]);
  for (const flags of [[], ["--pictures"]]) {
    const { status, stdout } = await tfdata(["verify", ".", "--json", ...flags], { cwd });
    assert.deepEqual([status, JSON.parse(stdout).problems.map(({ path }) => path)], [1, ["./a.jpg", "./b.png"]]);
  }
});

test("a preview beside shards does not make a folder of pictures", async (t) => {
  const folder = folderWith(t, { "data.tfrecord": numberedRecords(1), "preview.png": PNG });
  await assert.rejects(open(folder), { code: "unknown-format", message: /preview\.png/ });
});
