// What is in the folders of the format `tfds`, and what it refuses. tests/oracle has TFDS itself load them.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdtempSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, tensor, tfdsInfo, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { assertFails, output } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { TFDS_FIXTURES, openJsonLines, openSplits, readJson, tfdsFixture } from "../../support/tfds.js";
import { readPlain, scratchFolder } from "../../support/writing.js";

const scratch = scratchFolder();
const newFolder = (name = "pets") => join(mkdtempSync(scratch("data-")), name);

/** Returns the folder of the version. */
async function written(source, options, folder = newFolder()) {
  await writeDataset(folder, source, { format: "tfds", ...options });
  return join(folder, "1.0.0");
}

const trainOf = (folder, options) => open(folder, { split: "train", ...options });
const recordsOf = (folder) => readPlain(folder, { split: "train", records: "bytes" });
const featuresOf = (folder) => readJson(folder, "features.json").featuresDict.features;

/** A copy of a fixture, in which `change` has edited one JSON file. */
function edited(name, file, change) {
  const folder = newFolder();
  cpSync(tfdsFixture(name).folder, folder, { recursive: true });
  const json = readJson(folder, file);
  change(json);
  writeFileSync(join(folder, file), JSON.stringify(json));
  return folder;
}

test("metadata.json is copied, also by way of Parquet, and a note names the files that are not", async () => {
  const folder = await written([{ x: 1 }]);
  const metadata = '{"mean": 0.10, "id": 12345678901234567890}';
  writeFileSync(join(folder, "metadata.json"), metadata);
  writeFileSync(join(folder, "text.text.subwords"), "a\n");
  const notesOf = async (format, out) =>
    (await writeDataset(out, await trainOf(folder), { format, formats: [parquet] })).notes;
  const [copy, table, back] = [newFolder(), newFolder("table.parquet"), newFolder()];
  assert.deepEqual(await notesOf("tfds", copy), ['these files are not copied: "text.text.subwords"']);
  assert.match((await notesOf("jsonl", newFolder()))[0], /no place for metadata\.json, and these files/);
  await notesOf("parquet", table);
  const { notes } = await writeDataset(back, await open(table, { formats: [parquet] }), { format: "tfds" });
  assert.equal(notes, undefined);
  for (const out of [copy, back]) assert.equal(readFileSync(join(out, "1.0.0/metadata.json"), "utf8"), metadata);
  await written([{ x: 2 }], { overwrite: true }, copy);
  assert.ok(!existsSync(join(copy, "1.0.0/metadata.json")));
});

test("a metadata.json that is a link is not copied", async () => {
  const [folder, other] = [await written([{ x: 1 }]), newFolder("private.json")];
  writeFileSync(other, "{}");
  symlinkSync(other, join(folder, "metadata.json"));
  const { notes } = await writeDataset(newFolder(), await trainOf(folder), { format: "tfds" });
  assert.deepEqual(notes, ['these files are not copied: "metadata.json"']);
});

for (const name of ["detection", "episodes", "media", "sequences", "shapes", "top-sequence"]) {
  test(`a copy of ${name} has its records, its features and its size`, async () => {
    const { folder } = tfdsFixture(name);
    const copy = await written(await trainOf(folder));
    assert.deepEqual(await recordsOf(copy), await recordsOf(folder));
    assert.deepEqual(readJson(copy, "features.json"), readJson(folder, "features.json"));
    assert.deepEqual(readJson(copy, "dataset_info.json"), { ...readJson(folder, "dataset_info.json"), name: "pets" });
  });
}

for (const name of readdirSync(TFDS_FIXTURES).filter((name) => !["array-record", "tfds4.2"].includes(name))) {
  test(`${name} gets its features back from Parquet, as TFDS and as plain records`, async () => {
    const { folder, splitNames } = tfdsFixture(name);
    const [original, file] = [await open(folder, { split: splitNames[0] }), newFolder("a.parquet")];
    await writeDataset(file, original, { format: "parquet", formats: [parquet] });
    const table = await open(file, { formats: [parquet] });
    const copy = await written(table);
    assert.deepEqual(readJson(copy, "features.json"), readJson(folder, "features.json"));
    assert.deepEqual(await collect(await trainOf(copy)), await collect(original));

    const files = new Map();
    await writeDataset(files, table, { format: "tfrecord", shards: 1 });
    assert.deepEqual(await readPlain(files, { records: "bytes" }), await recordsOf(copy));
  });
}

test("replacing a value changes no feature", async () => {
  const { folder } = tfdsFixture("detection");
  const replaced = (await trainOf(folder)).replace("objects.label", new Map([["disc", "ring"]]));
  const copy = await written(replaced);
  assert.deepEqual(featuresOf(copy), featuresOf(folder));
  const labels = (await readPlain(copy)).flatMap(({ objects }) => objects.label);
  assert.deepEqual(new Set(labels), new Set([-1n, 1n]));
});

test("the shards have consecutive elements, and the metadata is written last", async () => {
  const files = new Map();
  const rows = [0n, 1n, 2n, 3n, 4n].map((id) => ({ id }));
  await writeDataset(files, rows.values(), { format: "tfds", shards: 2 });
  const shards = [0, 1].map((shard) => `dataset-train.tfrecord-0000${shard}-of-00002`);
  assert.deepEqual(
    [...files.keys()],
    [...shards, "features.json", "dataset_info.json"].map((name) => `1.0.0/${name}`),
  );
  assert.deepEqual((await tfdsInfo(files)).splits, [{ name: "train", count: 5, shardCounts: [3, 2] }]);
  assert.deepEqual(await readPlain(files), rows);
});

test("a feature keeps its stored bytes when another is dropped, and when it is renamed", async () => {
  const { folder } = tfdsFixture("shapes");
  const copy = await written(await trainOf(folder, { select: ["several", "optional"], rename: { several: "some" } }));
  const kept = (example) =>
    Object.fromEntries(
      Object.entries(example).flatMap(([key, list]) =>
        /^(several|optional)\//.test(key) ? [[key.replace("several", "some"), list]] : [],
      ),
    );
  const stored = (source) => readPlain(source, { split: "train", records: "example" });
  assert.deepEqual(await stored(copy), (await stored(folder)).map(kept));
  assert.deepEqual(featuresOf(copy), { some: featuresOf(folder).several, optional: featuresOf(folder).optional });
});

test("a feature of an unknown class is kept as it is", async () => {
  const own = { pythonClassName: "my.Mesh", description: "A mesh.", jsonFeature: { json: '{"faces":3}' } };
  const folder = edited("shapes", "features.json", (json) => (json.featuresDict.features.several = own));
  const copy = await written(await trainOf(folder, { drop: ["first"], rename: { several: "mesh" } }));
  assert.deepEqual(featuresOf(copy).mesh, own);
  const values = async (source, key) => (await collect(await trainOf(source))).map((element) => element[key]);
  assert.deepEqual(await values(copy, "mesh"), await values(folder, "several"));
});

test("a translation that loses a language becomes a dict of texts", async () => {
  const copy = await written(await trainOf(tfdsFixture("sequences").folder, { select: ["pair.en"] }));
  assert.match(featuresOf(copy).pair.featuresDict.features.en.pythonClassName, /\.Text$/);
});

test("the supervised keys follow a rename, and are left out after a drop", async () => {
  const folder = edited(
    "images",
    "dataset_info.json",
    (info) => (info.supervisedKeys = { input: "image", output: "label" }),
  );
  const keysAfter = async (edit) =>
    readJson(await written(await trainOf(folder, edit)), "dataset_info.json").supervisedKeys;
  assert.deepEqual(await keysAfter({ rename: { image: "photo" } }), { input: "photo", output: "label" });
  assert.equal(await keysAfter({ drop: ["label"] }), undefined);
});

test("a version that is no version does not become a path", async () => {
  const folder = edited("images", "dataset_info.json", (info) => (info.version = "../1.0.0"));
  assert.ok(existsSync(await written(await trainOf(folder))));
});

test("a blank class name of TFDS keeps its number", async () => {
  const folder = edited("images", "features.json", () => {});
  writeFileSync(join(folder, "label.labels.txt"), "a\n \nb\n");
  assert.equal(readFileSync(join(await written(await trainOf(folder)), "label.labels.txt"), "utf8"), "a\n \nb\n");
});

test("class names give a ClassLabel, unless a labels file cannot hold them", async () => {
  const withNames = (text) => {
    const folder = edited("images", "features.json", () => {});
    writeFileSync(join(folder, "label.labels.txt"), text);
    // As plain records, the fields have class names but no features.
    return trainOf(folder, { records: "example" });
  };
  const copy = await written(await withNames("a\nb/..\nc\n"));
  assert.deepEqual(featuresOf(copy).label.classLabel, { numClasses: "3" });
  assert.equal(readFileSync(join(copy, "label.labels.txt"), "utf8"), "a\nb/..\nc\n");
  await assert.rejects(written(await withNames("a\n \nb\n")), { field: "label", message: /" " is blank/ });
  await assert.rejects(written(await withNames("a\nb\na\n")), { field: "label", message: /"a" occurs twice/ });
});

test("a field's name does not lead its labels file out of the folder", async () => {
  const renamed = (label) => trainOf(tfdsFixture("images").folder, { rename: { label } });
  assert.ok(existsSync(join(await written(await renamed("../a")), "...a.labels.txt")));
  await assert.rejects(written(await renamed("a\\b")), { message: /no name for a file.*`rename`/ });
});

test("splits whose features differ get features that hold both", async () => {
  const { train } = await openSplits(tfdsFixture("images").folder, ["train"], { select: ["id"] });
  const folder = await written({
    train: train.slice(0, 0),
    a: [{ id: tensor(1, { dtype: "int32" }) }],
    b: [{ id: 2n }],
  });
  assert.deepEqual(await readPlain(folder, { split: "all" }), [{ id: 1n }, { id: 2n }]);
});

test("a split with no elements is left out, with a note", async () => {
  const folder = newFolder();
  const { notes } = await writeDataset(folder, { train: [{ a: 1n }], test: [] }, { format: "tfds" });
  assert.match(notes.join(), /"test" is left out/);
  assert.deepEqual(
    (await tfdsInfo(folder)).splits.map(({ name }) => name),
    ["train"],
  );
});

test("elements that are not dicts get a key", async () => {
  assert.deepEqual(await readPlain(await written([tensor([1n, 2n])])), [{ value: [1n, 2n] }]);
  assert.deepEqual(await readPlain(await written([[tensor(1n), tensor("a")]])), [{ 0: 1n, 1: "a" }]);
});

test("a name that TFDS would refuse is refused before anything is read or made", async () => {
  const unread = { [Symbol.iterator]: () => assert.fail("The source was read.") };
  for (const [name, source, message] of [
    ["my-pets", unread, /"my_pets"/],
    ["Pets", unread, /"pets"/],
    ["2pets", unread, /"pets"/],
    ["pets", { all: unread }, /every split/],
    ["pets", { "a.b": unread }, /"a\.b"/],
  ]) {
    const folder = newFolder(name);
    await assert.rejects(written(source, {}, folder), { reason: "invalid-name", message });
    assert.ok(!existsSync(folder));
  }
});

for (const [title, rows, field, message] of [
  ["an absent key", [{ a: 1, b: 1 }, { a: 2 }], "b", /line 2: b: a value is missing.*`drop`/],
  ["a null", [{ a: [1.5] }, { a: [null] }], "a", /line 2: a: a value is missing/],
  ["a key that one step lacks", [{ steps: [{ a: 1 }] }, { steps: [{ a: 1 }, {}] }], "steps.a", /line 2: .*missing/],
  ["a null among objects", [{ steps: [{ a: 1 }] }, { steps: [null] }], "steps.a", /line 2: .*missing/],
  ["a list of empty objects", [{ a: [{}], b: 1 }], "a", /no fields/],
  ["a second field with the same key", [{ a: { b: 1 }, "a/b": 2 }], undefined, /both become the feature "a\/b"/],
]) {
  test(`${title} is refused, and leaves nothing`, async () => {
    const folder = newFolder();
    const refusal = await written(await openJsonLines(rows), {}, folder).then(assert.fail, (error) => error);
    assert.match(refusal.message, message);
    assert.equal(refusal.field, field);
    assert.ok(!existsSync(folder));
  });
}

test("values of different kinds are refused", async () => {
  for (const second of ["x", true, { b: 1n }, [1n, 2n]])
    await assert.rejects(written([{ a: 1n }, { a: second }]), { field: "a" });
  await assert.rejects(written([{ a: { b: 1n } }, { a: 1n }]), { field: "a.b" });
});

test("overwrite replaces only that version of that dataset", async () => {
  const folder = newFolder();
  const version = await written([{ a: 1n }], { shards: 2 }, folder);
  for (const other of ["2.0.0", "small/1.0.0"]) cpSync(version, join(folder, other), { recursive: true });
  await assert.rejects(written([{ a: 2n }], {}, folder), { reason: "output-exists" });
  await written([{ a: 2n }], { overwrite: true }, folder);
  assert.equal(readdirSync(version).length, 3);
  assert.deepEqual(await readPlain(version), [{ a: 2n }]);
  for (const other of ["2.0.0", "small/1.0.0"]) assert.deepEqual(await readPlain(join(folder, other)), [{ a: 1n }]);
  // This is the folder of a config of "pets", and not that of a dataset named "small".
  await assert.rejects(written([{ a: 3n }], { overwrite: true }, join(folder, "small")), { code: "exists" });
});

test("the command writes ArrayRecord shards with --file-format", async () => {
  const [input, folder] = [tfdsFixture("episodes").folder, newFolder()];
  await output(["convert", input, folder, "--to", "tfds", "--file-format", "array-record"]);
  assert.ok(existsSync(join(folder, "1.0.0/pets-train.array_record-00000-of-00001")));
  assert.equal(await output(["cat", folder]), await output(["cat", input]));
  await assertFails(["convert", input, `${folder}.jsonl`, "--file-format", "tfrecord"], 2, /only to --to tfds/);
});

test("a key that the first pass did not see is not dropped", async () => {
  // The source is too large to be kept in memory, and so is read twice.
  const blob = new Uint8Array(20 << 20);
  const passes = [[{ blob }], [{ blob, late: 2n }]];
  await assert.rejects(written({ [Symbol.iterator]: () => passes.shift().values() }), { field: "late" });
});
