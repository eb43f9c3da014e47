// Folders and files as people really have them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { CompressedElement, SnapshotMetadataRecord, StructuredValue, open } from "tfdata-wasm";
import * as make from "./files.js";
import {
  bytesOf,
  example,
  fixture,
  folder,
  framed,
  idFile,
  ids,
  keyOf,
  nested,
  plain,
  range,
  assertRejected,
  under,
} from "./files.js";

const without = (files, part) => new Map([...files].filter(([path]) => !path.includes(part)));
const only = (files, prefix) => new Map([...files].filter(([path]) => path.startsWith(prefix)));

function withMetadata(name, changes) {
  const files = fixture(name);
  const metadata = { ...SnapshotMetadataRecord.decode(files.get("snapshot.metadata")), ...changes };
  return files.set("snapshot.metadata", SnapshotMetadataRecord.encode(metadata));
}

test("side files are skipped, and shards are read in natural order", async () => {
  const sideFiles = ["_SUCCESS", ".part-2.crc", ".DS_Store", "._part-2", "Thumbs.db", "README.md", "dataset_info.json"];
  const files = folder({ "part-10": idFile(2, 3), "part-2": idFile(1, 2), "part-1": idFile(0, 1), "part-11": "" });
  for (const name of [
    ...sideFiles,
    "label.labels.txt",
    "label_map.pbtxt",
    "part-1.idx",
    "part-1.tfindex",
    "__MACOSX/._part-1",
  ])
    files.set(name, bytesOf("other"));
  assert.deepEqual(await ids(files), [0, 1, 2]);
  assert.deepEqual(
    (await open(files)).warningDetails.map(({ path }) => path),
    ["part-11"],
  );
  await assertRejected(new Map(files).set("notes.txt", bytesOf("some text")), "unknown-format", /^notes\.txt: /);
  await assertRejected(new Map(files).set("old/part-1", idFile(0, 1)), "invalid-argument", /"old"/);
  assert.deepEqual(await ids(folder({ "license_plates.rec": idFile(0, 1), "readme.rec": idFile(1, 2) })), [0, 1]);
});

test("families of shards are never joined unasked", async () => {
  const shards = { "d-train.tfrecord-00000-of-00001": idFile(0, 1), "d-test.tfrecord-00000-of-00001": idFile(1, 2) };
  await assertRejected(
    folder(shards),
    "invalid-argument",
    /"d-test.tfrecord-\*-of-00001", "d-train.tfrecord-\*-of-00001"/,
  );
  const { warnings } = await open(folder({ "train.tfrecord": idFile(0, 1), "test.tfrecord": idFile(1, 2) }));
  assert.match(warnings[0], /"test.tfrecord" and "train.tfrecord"/);
});

test("a missing shard is named", async () => {
  const shards = (numbers) =>
    folder(Object.fromEntries(numbers.map((n) => [`t-0000${n}-of-00003.gz`, gzipSync(idFile(n, n + 1))])));
  assert.equal((await assertRejected(shards([0, 2]), "incomplete", /missing/)).path, "t-00001-of-00003.gz");
  assert.deepEqual(await ids(shards([0, 2]), { onDamage: "skip" }), [0, 2]);
  const listed = [...shards([2, 0])].map(([name, bytes]) => new File([bytes], name));
  assert.match((await open(listed)).warnings[0], /t-00001-of-00003/);
  assert.deepEqual(await ids(shards([1, 2, 3])), [1, 2, 3]);
  assert.equal((await (await open(shards([1]))).verify()).problems.length, 2);
});

test("a missing part of a saved dataset or a distributed snapshot is caught", async () => {
  const saved = fixture("save-three-shards");
  await assertRejected(without(saved, "00000001.shard"), "incomplete", /9 elements, but only 6.*00000001\.shard/);
  await assertRejected(without(saved, "00000002.shard"), "incomplete", /00000002\.shard/);
  await assertRejected(without(saved, ".shard"), "incomplete", /^\d+: this run folder is missing/);
  await assertRejected(without(saved, "snapshot.metadata"), "incomplete", /snapshot\.metadata is missing/);
  await assert.rejects((await open(without(saved, "00000001.shard"))).get(7), { code: "incomplete" });
  await assertRejected(withMetadata("save-range", { numElements: 4 }), "malformed", /4 elements, but 5/);

  const distributed = fixture("distributed-snappy-chunks");
  await assertRejected(without(distributed, "chunk_1_3_"), "incomplete", /chunk_1_3_\*/);
  const short = new Map(distributed).set("chunks/chunk_0_1_4", distributed.get("chunks/chunk_1_6_2"));
  await assertRejected(short, "incomplete", /chunk_0_1_4: it records 4 elements, but only 2/);
  const uncounted = without(distributed, "chunk_1_6_2").set(
    "chunks/chunk_1_6_-1",
    distributed.get("chunks/chunk_1_6_2"),
  );
  assert.equal((await plain(uncounted)).length, 80);
});

test("half an element at the end of a shard is caught with no count to go by", async () => {
  const files = fixture("snapshot-shard-func");
  const key = keyOf(files, "0.snapshot");
  files.set(key, bytesOf(files.get(key), framed([make.int64Proto([], [4])])));
  await assertRejected(files, "truncated", /1 of an element's 2 components/);
});

test("what a user should know is in the warnings", async () => {
  const warned = async (files) => (await open(files)).warnings.join("\n");
  assert.equal(await warned(fixture("save-range")), "");
  assert.match(await warned(fixture("save-twice")), /Stale runs.*"9184624304890056194"/);
  assert.match(await warned(withMetadata("save-range", { finalized: false })), /never finalized/);
  assert.match(await warned(without(fixture("distributed-none"), "DONE")), /unfinished/);
  assert.match(await warned(without(fixture("save-range"), "dataset_spec")), /no dataset_spec\.pb/);
  assert.deepEqual((await plain(without(fixture("save-range"), "dataset_spec")))[3], [3]);
  await assertRejected(fixture("distributed-error"), "incomplete", /Tensor had Inf values/);
});

test("the parent of one dataset opens it, and a part of one says what to open", async () => {
  const files = fixture("save-range");
  assert.deepEqual(await plain(new Map(under("runs/first", files))), range(0, 5));
  const shard = keyOf(files, "0.snapshot");
  await assertRejected(only(files, shard.split("/")[0]), "incomplete", /run folder.*above it/);
  await assertRejected(folder({ "00000000.snapshot": files.get(shard) }), "incomplete", /shard folder.*two levels up/);
  await assertRejected(only(fixture("distributed-none"), "chunks/"), "incomplete", /chunks folder/);
  await assertRejected(
    new File([files.get("snapshot.metadata")], "snapshot.metadata"),
    "incomplete",
    /folder that holds it/,
  );
  const several = new Map([...under("train", files), ...under("eval", fixture("snapshot-auto"))]);
  await assertRejected(several, "invalid-argument", /"eval", "train"/);
});

test("a run_id leads nowhere outside the folder", async () => {
  for (const runId of ["../x", "..", "/etc", "a\\b", ""]) {
    await assertRejected(withMetadata("save-range", { runId }), "malformed", /run/);
  }
});

test("text metadata may be typed by hand", async () => {
  const text = `\ufeff# by hand\r\nelement_spec : '\\x8a\\2' "\\004\\022\\0\\030\\t";\r\ncompression: ""\r\n`;
  assert.equal((await plain(fixture("distributed-none").set("snapshot.metadata", bytesOf(text)))).length, 6);
  const cut = fixture("distributed-none").set("snapshot.metadata", bytesOf('element_spec: "\\212'));
  await assertRejected(cut, "malformed", /snapshot\.metadata: at byte 19/);
});

test("text metadata may have both kinds of Unicode escape", async () => {
  const spec = String.raw`\212\002\n\n\004\u00e9ab\022\000\030\t`;
  for (const text of [spec, spec.replace("u00e9", "U000000e9")]) {
    const files = fixture("distributed-none").set("snapshot.metadata", bytesOf(`element_spec: "${text}"`));
    assert.equal((await open(files)).spec.name, "éab");
  }
});

test("a CompressedElement is recognized although it is larger than the part that is first examined", async () => {
  const data = Uint8Array.from(range(0, 100_000), (at) => at % 251);
  const component = {
    dtype: "DT_UINT8",
    tensorShape: { dim: [{ size: data.length }] },
    uncompressedBytes: [data.length],
  };
  const element = CompressedElement.encode({
    data: make.snappyBlock(data).subarray(4),
    componentMetadata: [component],
  });
  const dataset = await open(element);
  assert.equal(dataset.kind, "compressed-element");
  assert.deepEqual((await dataset.get(0))[0].data, data);
});

test("a spec with a class that only Python knows gives the flat components, with a warning", async () => {
  const spec = StructuredValue.encode({
    typeSpecValue: { typeSpecClass: "EXTENSION_TYPE_SPEC", typeSpecClassName: "Masked" },
  });
  const files = fixture("save-range").set("dataset_spec.pb", spec);
  assert.deepEqual(
    (await open(files)).warningDetails.map(({ reason }) => reason),
    ["unsupported-spec"],
  );
  assert.deepEqual(
    await plain(files),
    (await plain(fixture("save-range"))).map((value) => [value]),
  );
});

test("what is valid but beyond the package is unsupported, with its true cause", async () => {
  for (const version of [0, 1])
    await assertRejected(withMetadata("save-range", { version }), "unsupported", /legacy snapshot/);
  const windows = fixture("save-range").set("dataset_spec.pb", nested(34, make.number(1, 5)));
  await assertRejected(windows, "unsupported", /nested dataset/);
  const file = idFile(0, 2);
  await assertRejected(bytesOf([0, 0, 0, file.length], make.snappyBlock(file)), "unsupported", /Hadoop/);
  await assertRejected(bytesOf(fixture("element-dense"), make.number(3, 1)), "unsupported", /version 1/);
});

test("a file of another format is named", async () => {
  const tar = bytesOf(new Uint8Array(257).fill(97, 0, 4), "ustar", new Uint8Array(250), idFile(0, 3));
  const strangers = [
    ["version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", /Git LFS pointer/],
    [bytesOf("PK\x03\x04", new Uint8Array(30), idFile(0, 3)), /ZIP/],
    [tar, /tar archive/],
    [gzipSync(tar), /gzip around a tar archive/],
    ["PAR1\x15\x04\x15\x10 and so on", /Parquet/],
    [Buffer.from("83af70d10d884a3f0000000000000000400000", "hex"), /ArrayRecord/],
    [bytesOf([8, 1], nested(2, nested(1, nested(4, "serve")))), /SavedModel/],
    [Buffer.from("000006080110021a0257fb808b247547db", "hex"), /checkpoint/],
    [Buffer.from("80049505000000000000005d944b01612e", "hex"), /pickle/],
    ["\n<!DOCTYPE html><title>403</title>", /HTML page/],
    ["a,b\n1,2\n", /text file/],
    [range(1, 200), /not a TFRecord file/],
    [example({ id: make.intFeature(1) }), /not a TFRecord file/],
  ];
  for (const [content, name] of strangers) await assertRejected(bytesOf(content), "unknown-format", name);
  await assertRejected(
    folder({ "saved_model.pb": "", "variables/variables.index": "" }),
    "unknown-format",
    /SavedModel/,
  );
  await assertRejected(
    folder({ checkpoint: "", "c-1.index": "", "c-1.data-00000-of-00001": "" }),
    "unknown-format",
    /checkpoint/,
  );
  const pointers = fixture("save-range");
  for (const key of pointers.keys()) pointers.set(key, bytesOf(strangers[0][0]));
  await assertRejected(pointers, "unknown-format", /Git LFS pointer/);
});

test("records that are no Examples are bytes", async () => {
  const event = bytesOf([9], new Uint8Array(8), nested(3, "brain.Event:2"));
  for (const records of [[event], ["", ""], [nested(1, "text")], [example({}), "other"]]) {
    assert.equal((await open(framed(records))).records, "bytes");
  }
});

test("a later record of another kind is named, with the way out", async () => {
  const lists = nested(2, ...make.entries({ steps: nested(1, make.intFeature(1)) }));
  assert.equal((await open(bytesOf(idFile(0, 500), framed([lists])))).records, "sequence-example");
  const late = bytesOf(idFile(0, 2000), framed([lists]));
  assert.equal((await assertRejected(late, "malformed", /`records` to "sequence-example"/)).record, 2000);
  assert.equal(
    (await assertRejected(bytesOf(idFile(0, 20), framed([make.number(7, 1)])), "malformed", /`records`/)).record,
    20,
  );
  assert.equal((await plain(late, { records: "example" })).length, 2001);
});

test("a folder that lacks its metadata is told what is missing", async () => {
  const saved = without(without(fixture("save-range"), "snapshot.metadata"), "dataset_spec");
  const missing = { reason: "missing-metadata", path: "saved", message: /snapshot\.metadata is missing/ };
  await assert.rejects(open(new Map(under("saved", saved))), missing);
  const tfds = { "features.json": bytesOf("{}"), "d-train.tfrecord-00000-of-00001": idFile(0, 2) };
  assert.match((await open(folder(tfds))).warnings.join(), /dataset_info\.json is missing/);
  const twoSplits = folder({ ...tfds, "d-test.tfrecord-00000-of-00001": idFile(2, 3) });
  await assertRejected(twoSplits, "invalid-argument", /dataset_info\.json is missing/);
});

test("compressions lists those of all the shards that have been read", async () => {
  const dataset = await open([idFile(0, 2), gzipSync(idFile(2, 4))]);
  await dataset.count();
  assert.deepEqual([dataset.compression, dataset.compressions], ["none", ["none", "gzip"]]);
});
