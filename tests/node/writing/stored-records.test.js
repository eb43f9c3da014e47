// What a writer keeps of the records that it copies. Google's wire format is written by hand here, or by protobuf-es.
import assert from "node:assert/strict";
import { copyFileSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { open, saveDataset, toTfRecord, writeTfRecord } from "tfdata-wasm";
import { fixture, output, scratchFolder } from "../../support/command.js";
import { collect, datasetCase } from "../../support/corpus.js";

const cwd = scratchFolder();
const at = (...names) => join(cwd, ...names);
const run = (...args) => output(args, { cwd });

const field = (number, ...parts) =>
  Buffer.from(new BinaryWriter().tag(number, WireType.LengthDelimited).bytes(Buffer.concat(parts)).finish());
const entry = (name, value) => field(1, field(1, Buffer.from(name)), field(2, value));
const UNKNOWN = field(15, Buffer.from("unknown"));
/** The list 1, 2, 3, of which only the first two are packed. */
const PARTLY_PACKED = field(3, field(1, Buffer.of(1, 2)), Buffer.of(0x08, 3));
const PACKED = field(3, field(1, Buffer.of(1, 2, 3)));
const TEXT = Buffer.concat([field(1, field(1, Buffer.from("x".repeat(200)))), UNKNOWN]);
const example = (...entries) => Buffer.concat([field(1, ...entries), UNKNOWN]);
const sequence = (context, lists) => Buffer.concat([field(1, ...context), field(2, ...lists), UNKNOWN]);

async function recordsIn(source, options) {
  const stored = await collect((await open(source, options)).storedElements());
  return stored.flatMap(({ records }) => records.map((record) => Buffer.from(record)));
}

const payloadsOf = (message, wanted) => {
  const [reader, payloads] = [new BinaryReader(message), []];
  while (reader.pos < reader.len) {
    const [number, wireType] = reader.tag();
    if (number === wanted) payloads.push(Buffer.from(reader.bytes()));
    else reader.skip(wireType, number);
  }
  return payloads;
};

/** Returns the stored bytes of each feature of an `Example`, by name. */
function featuresOf(record) {
  const entries = payloadsOf(record, 1).flatMap((map) => payloadsOf(map, 1));
  return Object.fromEntries(entries.map((each) => [payloadsOf(each, 1)[0].toString(), payloadsOf(each, 2)[0]]));
}

await writeTfRecord(at("examples"), [example(entry("z", PARTLY_PACKED), entry("a", TEXT)), example(entry("a", TEXT))]);
await writeTfRecord(at("sequences"), [
  sequence([entry("a", TEXT), entry("b", PACKED)], [entry("z", field(1, PARTLY_PACKED))]),
]);

for (const name of ["examples", "sequences"]) {
  test(`a whole dataset of ${name} is copied byte for byte`, async () => {
    const original = readFileSync(at(name));
    const records = name === "examples" ? "example" : "sequence-example";
    const dataset = await open(at(name), { records });
    await writeTfRecord(at(`${name}-copy`), dataset);
    assert.deepEqual(readFileSync(at(`${name}-copy`)), original);
    assert.deepEqual(Buffer.from(await new Response(toTfRecord(dataset)).arrayBuffer()), original);
    await writeTfRecord(at(`${name}-shards`), dataset, { shards: 1, compression: "gzip" });
    assert.deepEqual(await recordsIn(at(`${name}-shards`), { records }), await recordsIn(at(name), { records }));
    await run("convert", name, `${name}.tfrecord`, "--records", records);
    assert.deepEqual(readFileSync(at(`${name}.tfrecord`)), original);
  });
}

test("saveDataset copies the records of a saved dataset", async () => {
  const { path } = datasetCase("save-nested");
  await saveDataset(at("saved"), await open(path), { compression: "gzip" });
  assert.deepEqual(await recordsIn(at("saved")), await recordsIn(path));
});

test("drop, select and rename keep the other features as they are stored, and the unknown fields", async () => {
  const edited = async (name, options) =>
    recordsIn(await new Response(toTfRecord(await open(at(name), options))).blob(), { records: "bytes" });
  for (const options of [{ drop: ["a"] }, { select: ["z"] }]) {
    const [first] = await edited("examples", { records: "example", ...options });
    assert.deepEqual(first, example(entry("z", PARTLY_PACKED)));
  }
  const [renamed] = await edited("examples", { records: "example", rename: { a: "é" } });
  assert.deepEqual(featuresOf(renamed), { z: PARTLY_PACKED, é: TEXT });
  assert.deepEqual(await edited("sequences", { records: "sequence-example", drop: ["b"], rename: { z: "y" } }), [
    sequence([entry("a", TEXT)], [entry("y", field(1, PARTLY_PACKED))]),
  ]);
});

test("a feature that is declared is encoded afresh", async () => {
  await run("convert", "examples", "parsed.tfrecord", "--records", "example", "--parse", "z=int64[?]");
  assert.deepEqual(featuresOf((await recordsIn(at("parsed.tfrecord")))[0]), { z: PACKED, a: TEXT });
  const dataset = await open(at("examples"), { records: "example" });
  await writeTfRecord(at("declared"), dataset, { features: { z: "int64" } });
  assert.deepEqual(featuresOf((await recordsIn(at("declared")))[0]).z, PACKED);
});

const PETS = fixture("../conversions/encoded-tensors");

test("the zlib and bytes tensors of a TFDS split still fit features.json after another feature changes", async () => {
  const before = (await recordsIn(PETS, { split: "train" })).map(featuresOf);
  await run("convert", PETS, "dropped.tfrecord", "--split", "train", "--drop", "id");
  assert.deepEqual(
    (await recordsIn(at("dropped.tfrecord"))).map(featuresOf),
    before.map(({ id, ...others }) => others),
  );

  await run("convert", PETS, "declared.tfrecord", "--split", "train", "--features", "label=int64");
  cpSync(join(PETS, "pets/1.0.0"), at("pets"), { recursive: true });
  copyFileSync(at("declared.tfrecord"), at("pets/pets-train.tfrecord-00000-of-00001"));
  assert.deepEqual(
    await collect(await open(at("pets"), { split: "train" })),
    await collect(await open(PETS, { split: "train" })),
  );
});

for (const name of ["episodes", "nested-encoded", "optional", "shapes", "dtypes", "detection"]) {
  test(`renaming a key of the TFDS folder ${name} changes only the names of its features`, async () => {
    const path = fixture(`../tfds/${name}`);
    const before = (await recordsIn(path, { split: "train" })).map(featuresOf);
    const keys = Object.keys((await open(path, { split: "train" })).spec.fields);
    // The longest key is not the start of another key, as `image` is of `image/filename`.
    const key = keys.includes("steps") ? "steps" : keys.toSorted((a, b) => b.length - a.length)[0];
    const rename = (stored) => (`${stored}/`.startsWith(`${key}/`) ? `new${stored.slice(key.length)}` : stored);
    await run("convert", path, `${name}.tfrecord`, "--split", "train", "--rename", `${key}=new`);
    assert.deepEqual(
      (await recordsIn(at(`${name}.tfrecord`))).map(featuresOf),
      before.map((each) => Object.fromEntries(Object.entries(each).map(([stored, bytes]) => [rename(stored), bytes]))),
    );
  });
}
