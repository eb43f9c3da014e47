// Writing ArrayRecord files. tests/oracle/array-record.test.js has Google's reader read them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, writeDataset } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { collect } from "../../support/corpus.js";

const [format, formats] = ["array-record", [arrayRecord]];
const rows = [1n, 2n, 3n].map((id) => ({ id, name: `row ${id}` }));

async function recordsOf(source) {
  const stored = await collect((await open(source, { formats })).storedElements());
  return stored.map(({ records }) => Buffer.from(records[0]).toString("hex"));
}

async function written(source, options) {
  const files = new Map();
  await writeDataset(files, source, { format, formats, shards: 1, ...options });
  return files;
}

test("holds the records that a TFRecord file would", async () => {
  const tfrecord = await written(rows, { format: "tfrecord" });
  assert.deepEqual(await recordsOf(await written(rows)), await recordsOf(tfrecord));
  const edited = await open(tfrecord, { drop: ["name"] });
  assert.deepEqual(
    await recordsOf(await written(edited)),
    await recordsOf(await written(edited, { format: "tfrecord" })),
  );
});

test("writes a shard even if it has no record", async () => {
  const files = await written(rows, { shards: 4 });
  assert.deepEqual([...files.keys()].sort().at(-1), "part-00003-of-00004.array_record");
  assert.deepEqual(await (await open(files, { formats })).verify(), { ok: true, count: 3, problems: [] });
});

test("needs the plug-in only for zstd, which is the default", async () => {
  assert.equal((await open(await written(rows), { formats })).compression, "zstd");
  await assert.rejects(written(rows, { formats: [] }), {
    reason: "format-needed",
    message: /formats: \[arrayRecord\]/,
  });
  const snappy = await written(rows, { formats: [], compression: "snappy" });
  assert.equal((await open(snappy, { formats })).compression, "snappy");
});
