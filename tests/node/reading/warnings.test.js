// Files that can be read, but about which the user should be told something.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { open } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { folderWith } from "../../support/numbered.js";
import {
  assertRejected,
  bytesOf,
  entries,
  example,
  folder,
  framed,
  idFile,
  ids,
  intFeature,
  nested,
  plain,
} from "./files.js";

/** Reads the whole dataset, and returns its only warning. */
async function onlyWarning(source, options) {
  const dataset = await open(source, options);
  await collect(dataset);
  await collect(dataset);
  assert.equal(dataset.warnings.length, 1, dataset.warnings.join("\n"));
  assert.equal(dataset.warningDetails[0].message, dataset.warnings[0]);
  return dataset.warningDetails[0];
}

test("a selected name that no element has is reported with the closest real name", async () => {
  const file = framed([example({ image: intFeature(1) }), example({ label: intFeature(2) })]);
  const { reason, field, message } = await onlyWarning(file, { select: ["image", "lable"] });
  assert.deepEqual([reason, field], ["unknown-selection", "lable"]);
  assert.match(message, /"lable".*"label"/);
  const dataset = await open(file, { select: ["label"] });
  await collect(dataset.batches({ size: 1 }));
  assert.deepEqual(dataset.warnings, []);
});

test("a ranking list is read as bytes", async () => {
  const item = example({ relevance: intFeature(1) });
  const file = framed([bytesOf(nested(1, item), nested(1, item), nested(2, example({ query: intFeature(7) })))]);
  assert.equal((await open(file)).records, "bytes");
  assert.equal((await onlyWarning(file)).reason, "ranking-list");
});

test("an empty file is named, alone or among shards", async (t) => {
  const path = folderWith(t, { "a-0": idFile(0, 1), "a-1": "" });
  for (const source of [path, join(path, "a-1"), join(path, "a-?")]) {
    const warning = await onlyWarning(source);
    assert.deepEqual([warning.reason, warning.path], ["empty-file", join(path, "a-1")]);
  }
});

test("of two features with one name the last is kept, as in TensorFlow", async () => {
  const file = framed([nested(1, ...entries({ id: intFeature(1) }), ...entries({ id: intFeature(2) }))]);
  assert.deepEqual(await ids(file), [2]);
  assert.match((await onlyWarning(file)).message, /id: .*last value/);
});

test("zeros may follow a zlib stream, but other bytes may not", async () => {
  const padded = bytesOf(deflateSync(idFile(0, 2)), new Uint8Array(100_000));
  assert.deepEqual(await ids(padded), [0, 1]);
  assert.equal((await onlyWarning(padded)).reason, "zero-padding");
  await assert.rejects(plain(bytesOf(padded, [1])), { name: "TfDataError" });
  await assert.rejects(plain(bytesOf(deflateSync(idFile(0, 2)), [0x79, 0x9c, 3, 0])), { name: "TfDataError" });
});

test("TFDS shards are compared with shardLengths", async (t) => {
  const info = { name: "d", splits: [{ name: "train", shardLengths: ["2", "3"] }] };
  const files = (lastId) => ({
    "dataset_info.json": JSON.stringify(info),
    "d-train.tfrecord-00000-of-00002": idFile(0, 2),
    "d-train.tfrecord-00001-of-00002": idFile(2, lastId),
  });
  assert.equal((await (await open(folder(files(5)))).verify()).ok, true);
  const path = folderWith(t, files(4));
  for (const source of [
    folder(files(4)),
    path,
    join(path, "d-train*"),
    join(path, "d-train.tfrecord-00001-of-00002"),
  ]) {
    const { ok, problems } = await (await open(source)).verify();
    assert.deepEqual([ok, problems.length, problems[0].code], [false, 1, "incomplete"]);
    assert.match(problems[0].path, /00001-of-00002$/);
    const dataset = await open(source);
    await collect(dataset);
    assert.equal(dataset.warningDetails.at(-1).reason, "count-mismatch");
  }
});

test("a limit does not change what a file is taken to be", async () => {
  const file = gzipSync(framed([example({ id: intFeature(...Array(5000).fill(1)) })]));
  for (const limits of [{ elementBytes: 20_000 }, { recordBytes: 2000 }]) {
    await assertRejected(file, "limit", /limit/, { limits });
  }
  assert.equal((await open(file, { limits: { elementBytes: 20_000 } })).records, "example");
});

test("a spec does not apply to Examples", () =>
  assertRejected(idFile(0, 2), "invalid-argument", /Examples?`?s?, to which a .?spec.? does not apply/, {
    spec: { kind: "tensor", dtype: "int64", shape: [] },
  }));

test("a few bytes with no valid header are not a dataset", async () => {
  for (const hex of ["0a0178", "0a05696d6167651804"])
    await assertRejected(Buffer.from(hex, "hex"), "unknown-format", /./);
});
