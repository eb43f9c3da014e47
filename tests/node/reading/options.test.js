import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { TensorSpecProto, open, toPlain } from "tfdata-wasm";
import { collect, datasetCase } from "../../support/corpus.js";
import * as make from "./files.js";
import {
  example,
  fixture,
  folder,
  framed,
  idFile,
  ids,
  intFeature,
  nested,
  plain,
  range,
  assertRejected,
} from "./files.js";

const plainBatches = async (dataset, size) =>
  (await collect(dataset.batches({ size }))).map(({ columns }) => toPlain(columns, { int64: "number" }));

test("shards are interleaved and TFRecord files are not, unless asked", async () => {
  const firsts = async (options) => (await plain(fixture("save-three-shards"), options)).map(([first]) => first);
  assert.deepEqual(await firsts(), range(0, 9));
  assert.deepEqual(await firsts({ order: "sequential" }), [0, 3, 6, 1, 4, 7, 2, 5, 8]);
  const files = [idFile(10, 13), idFile(0, 0), idFile(0, 1)];
  assert.deepEqual(await ids(files), [10, 11, 12, 0]);
  assert.deepEqual(await ids(files, { order: "interleaved" }), [10, 0, 11, 12]);
});

test("each file is unpacked by its own content", async () => {
  assert.deepEqual(await ids([gzipSync(idFile(0, 2)), idFile(2, 4), make.snappyBlock(idFile(4, 6))]), range(0, 6));
  assert.deepEqual(await ids(make.bytesOf(gzipSync(""), gzipSync(idFile(0, 2)))), [0, 1]);
  assert.equal(await (await open(gzipSync(""))).count(), 0);
});

test("select narrows the elements, the batches and the spec", async () => {
  const dataset = await open(fixture("save-nested"), { select: ["point", "none"] });
  assert.deepEqual(Object.keys(dataset.spec.fields), ["none", "point"]);
  assert.deepEqual(toPlain(await dataset.get(1)), { none: null, point: { y: 1n, x: 11n, label: "1" } });
  assert.deepEqual((await plainBatches(dataset, 3))[0].point.x, [10, 11, 12]);
  assert.deepEqual((await plain(fixture("tfrecord-gzip"), { select: ["id", "absent"] }))[5], { id: [5] });
  assert.deepEqual((await plain(fixture("tfrecord-sequence-example"), { select: ["words"] }))[1], {
    context: {},
    featureLists: { words: [["a"], null] },
  });
  await assertRejected(fixture("save-nested"), "invalid-argument", /"pint".*"point"/, { select: ["pint"] });
  await assertRejected(fixture("save-range"), "invalid-argument", /select/, { select: ["a"] });
});

test("a feature's column follows from the kind of record", async () => {
  const rows = [{ a: intFeature(1, 2), b: [] }, {}, { a: [], b: [] }, { a: intFeature(3) }, { c: intFeature() }];
  const dataset = await open(framed(rows.map(example)));
  assert.deepEqual(await plainBatches(dataset, 4), [{ a: [[1, 2], [], [], [3]] }, { c: [[]] }]);
  const mixed = await open(framed([example({ a: intFeature(1) }), example({ a: nested(1, nested(1, "x")) })]));
  await assert.rejects(plainBatches(mixed, 2), { code: "unsupported", field: "a" });
  assert.deepEqual(await plainBatches(mixed, 1), [{ a: [[1]] }, { a: [["x"]] }]);
});

test("feature lists, records and components with no spec have their own columns", async () => {
  const [{ context, featureLists }] = await plainBatches(await open(fixture("tfrecord-sequence-example")), 3);
  assert.deepEqual(context, { id: [[0], [1], []] });
  assert.deepEqual(featureLists.steps, [null, null, [[-1], [2, 3]]]);
  assert.deepEqual(await plainBatches(await open(framed(["a", "", "bc"])), 2), [["a", ""], ["bc"]]);
  const [{ columns }] = await collect((await open(fixture("snapshot-shard-func"))).batches({ size: 9 }));
  assert.deepEqual(
    columns[1].map((value) => toPlain(value)),
    ["a", "bb", "", "dddd"],
  );
});

test("records may be any known message", async () => {
  const records = [nested(1, "first"), nested(1, [0xff]), nested(1, "third")];
  const dataset = await open(framed(records), { records: TensorSpecProto, onDamage: "skip" });
  assert.deepEqual(await collect(dataset), [
    TensorSpecProto.create({ name: "first" }),
    TensorSpecProto.create({ name: "third" }),
  ]);
  assert.equal((await dataset.get(1)).name, "third");
  assert.deepEqual(
    (await collect(dataset.batches({ size: 5 })))[0].columns.map(({ name }) => name),
    ["first", "third"],
  );
  assert.deepEqual(
    dataset.problems.map(({ record, offset, field }) => [record, offset, field]),
    [[1, 23, "name"]],
  );
});

test("a spec gives structure to files that hold none, and must fit them", async () => {
  const scalar = (dtype) => ({ kind: "tensor", dtype, shape: [] });
  const specOf = (index) => ({ kind: "dict", fields: { word: scalar("string"), index } });
  const files = fixture("snapshot-shard-func");
  assert.deepEqual((await plain(files, { spec: specOf(scalar("int64")) }))[1], { index: 1, word: "bb" });
  await assertRejected(files, "invalid-argument", /int64, string.*int32, string/, { spec: specOf(scalar("int32")) });
  const error = await assertRejected(files, "malformed", /shape is \[\]/, {
    spec: specOf({ ...scalar("int64"), shape: [2] }),
  });
  assert.equal(error.field, "index");
  assert.deepEqual(await plain(framed([make.int64Proto([], [7])]), { spec: scalar("int64") }), [7]);
});

test("a wrong option is named", async () => {
  const wrong = [{ compresion: "gzip" }, { compression: "GZIP" }, { shard: { index: 2, count: 2 } }, { select: "id" }];
  for (const options of [...wrong, { limits: { recordBytes: -1 } }, { records: "examples" }, { kind: "snapshot" }]) {
    await assertRejected(idFile(0, 1), "invalid-argument", new RegExp(Object.keys(options)[0]), options);
  }
  await assertRejected(idFile(0, 1), "malformed", /another compression/, { compression: "gzip", records: "bytes" });
  await assertRejected(gzipSync(idFile(0, 1)), "checksum", /`compression` given is wrong/, { compression: "none" });
  const dataset = await open(idFile(0, 1));
  for (const size of [0, 1.5, "2", undefined]) assert.throws(() => dataset.batches({ size }), { field: "size" });
  await assert.rejects(dataset.get(0.5), { field: "index" });
});

test("progress rises to the whole", async () => {
  const reports = [];
  const dataset = await open(datasetCase("save-snappy-many-blocks").path, {
    onProgress: (report) => reports.push(report),
  });
  await collect(dataset);
  const [{ size }] = dataset.files;
  assert.deepEqual(reports.at(-1), { bytes: size, totalBytes: size, elements: 6000 });
  assert.ok(
    reports.length > 2 && reports.every(({ elements }, index) => elements >= (reports[index - 1]?.elements ?? 0)),
  );
});

test("an abort rejects with its reason, between two elements too", async () => {
  const controller = new AbortController();
  const dataset = await open(idFile(0, 100), { signal: controller.signal });
  let seen = 0;
  const reading = async () => {
    for await (const element of dataset) if (element && ++seen === 3) controller.abort("enough");
  };
  for (const call of [reading, () => dataset.count(), () => dataset.get(0), () => dataset.verify()]) {
    await assert.rejects(call, (reason) => reason === "enough");
  }
  assert.equal(seen, 3);
});

test("a timer can abort a count of bytes in memory", async () => {
  const member = gzipSync(framed([new Uint8Array(1 << 22)]));
  const dataset = await open(Buffer.concat(Array(5000).fill(member)), { records: "bytes" });
  await assert.rejects(dataset.count({ signal: AbortSignal.timeout(20) }), { name: "TimeoutError" });
});

test("passes, gets and calls to next() may overlap", async () => {
  const dataset = await open(gzipSync(idFile(0, 3000)));
  const iterator = dataset[Symbol.asyncIterator]();
  const [steps, got] = await Promise.all([
    Promise.all(range(0, 3001).map(() => iterator.next())),
    Promise.all([2999, 5, 1500, 6].map((index) => dataset.get(index))),
  ]);
  assert.deepEqual(
    steps.map(({ value }) => value && Number(value.id.data[0])),
    [...range(0, 3000), undefined],
  );
  assert.deepEqual(
    got.map(({ id }) => id.data[0]),
    [2999n, 5n, 1500n, 6n],
  );
});

test("after one pass, get reads only near its element", async () => {
  let state = 1;
  const noise = () => Uint8Array.from({ length: 2000 }, () => (state = (state * 48271) % 2147483647) & 63);
  const records = range(0, 3000).map(noise);
  const file = framed(records);
  const blocks = range(0, Math.ceil(file.length / 1e5)).map((at) =>
    make.snappyBlock(file.subarray(at * 1e5, at * 1e5 + 1e5)),
  );
  for (const bytes of [file, gzipSync(file, { level: 1 }), Buffer.concat(blocks)]) {
    let read = 0;
    const blob = new Blob([bytes]);
    blob.slice = (start, end) => ((read += end - start), Blob.prototype.slice.call(blob, start, end));
    const dataset = await open(blob);
    await dataset.count();
    for (const index of [2900, 1500, 17, 2999]) {
      read = 0;
      assert.deepEqual((await dataset.get(index)).data, [records[index]]);
      assert.ok(read < bytes.length / 5, `${read} of ${bytes.length} bytes`);
    }
  }
});

test("hundreds of snappy shards take turns, each keeping only part of its block", async () => {
  const record = (shard, index) => make.bytesOf(`${shard}/${index}`.padEnd(9000 + shard));
  const [shards, each] = [600, 12];
  const file = (shard) => make.snappyBlock(framed(range(0, each).map((index) => record(shard, index))));
  const files = range(0, 3).map(file);
  const dataset = await open(
    folder(Object.fromEntries(range(0, shards).map((shard) => [`part-${shard}`, files[shard % 3]]))),
    {
      order: "interleaved",
    },
  );
  let seen = 0;
  for await (const { data } of dataset) assert.deepEqual(data, [record(seen % 3, Math.floor(seen++ / shards))]);
  assert.equal(seen, shards * each);
});
