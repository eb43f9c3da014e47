import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync, inflateSync } from "node:zlib";
import protobuf from "protobufjs";
import { Example, open, tensor, toTfRecord, writeTfRecord } from "tfdata-wasm";
import { collect, datasetCase } from "../../support/corpus.js";
import { Random } from "../../support/random-datasets.js";
import { ragged, readPlain, invalidArgument } from "../../support/writing.js";

const bytesOf = async (rows, options) => Buffer.concat(await collect(toTfRecord(rows, options)));

test("records are framed byte for byte as TensorFlow frames them", async () => {
  const { path } = datasetCase("tfrecord-bytes-misnamed");
  const records = (await collect(await open(path))).map(({ data }) => data[0]);
  assert.deepEqual(await bytesOf(records), readFileSync(path));
});

test("zlib unpacks gzip and zlib files of no, one and many pieces", async () => {
  const random = new Random(3);
  for (const rows of [[], ["abc"], random.list(12, (at) => random.bytes(300_000, at % 2 ? 255 : 7))]) {
    const plain = await bytesOf(rows);
    assert.ok(gunzipSync(await bytesOf(rows, { compression: "gzip" })).equals(plain));
    assert.ok(inflateSync(await bytesOf(rows, { compression: "zlib" })).equals(plain));
  }
});

test("each form of feature becomes its kind, in the bytes that the message type writes", async () => {
  const row = {
    id: -1n,
    flags: [true, false],
    pixels: Int16Array.of(-3, 4),
    matrix: tensor([[1], [2]], { dtype: "uint8" }),
    weights: Float64Array.of(0.5),
    half: tensor(1.5, { dtype: "float16" }),
    words: ["é", Uint8Array.of(255), "plain"],
    text: "naïve 😀",
    jpeg: Buffer.from([1, 2]),
    label: 3,
    score: 3,
    empty: [],
    kindless: null,
    absent: undefined,
  };
  const features = { label: "int64", score: "float32", empty: "string", unused: "int64" };
  const [ints, floats, strings] = ["int64List", "floatList", "bytesList"].map((kind) => (...value) => ({
    [kind]: { value },
  }));
  const feature = {
    id: ints(-1),
    flags: ints(1, 0),
    pixels: ints(-3, 4),
    matrix: ints(1, 2),
    weights: floats(0.5),
    half: floats(1.5),
    words: strings(Buffer.from("é"), Uint8Array.of(255), Buffer.from("plain")),
    text: strings(Buffer.from("naïve 😀")),
    jpeg: strings(Uint8Array.of(1, 2)),
    label: ints(3),
    score: floats(3),
    empty: strings(),
    kindless: {},
  };
  assert.deepEqual(await bytesOf([row], { features }), await bytesOf([Example.encode({ features: { feature } })]));
});

test("the first row says what the rows are", async () => {
  const recordsOf = async (row) => (await open(await bytesOf([row]))).records;
  assert.equal(await recordsOf({ context: "a feature", kind: "tensor" }), "example");
  assert.equal(await recordsOf({ context: { id: 1n }, featureLists: {} }), "sequence-example");
  assert.equal(await recordsOf(tensor("\xff")), "bytes");
  const rows = [{ featureLists: { steps: [[1, 2], 3, null] } }];
  const expected = [{ context: {}, featureLists: { steps: [[1n, 2n], [3n], null] } }];
  assert.deepEqual(await readPlain(toTfRecord(rows, { features: { steps: "int64" } })), expected);
});

for (const [row, features, message] of [
  [{ x: 1 }, {}, /x: a number does not say.*features: \{ x: "int64" \} or/],
  [{ "a/b": [1, 0.5] }, {}, /Add the option features: \{ "a\/b": "float32" \}$/],
  [{ x: [] }, {}, /x: an empty array/],
  [{ x: 1.5 }, { x: "int64" }, /x: 1.5 is not an integer/],
  [{ x: 2 ** 53 }, { x: "int64" }, /x: .*as a bigint/],
  [{ x: 2n ** 63n }, {}, /x: .*does not fit int64/],
  [{ x: 16777217n }, { x: "float32" }, /x: float32 cannot hold/],
  [{ x: "1" }, { x: "int64" }, /x: a string cannot be/],
  [{ x: "\ud800" }, {}, /x: .*lone surrogate/],
  [{ x: BigUint64Array.of(2n ** 63n) }, {}, /x\[0\]: .*does not fit int64/],
  [{ x: Float64Array.of(0.123456789012) }, {}, /x\[0\]: .*would round the float64 0.123456789012/],
  [{ x: ragged(tensor([1]), [0, 1]) }, {}, /x: .*a ragged tensor/],
  [{ x: new Date(0) }, {}, /x: a Date cannot be/],
  [new Map([["x", 1n]]), {}, /but is a Map/],
  [Uint8Array.of(1), {}, /must be an object of features/],
]) {
  test(`a row is refused with ${message}`, async () => {
    await assert.rejects(bytesOf([{}, row], { features }), invalidArgument(new RegExp(`^row 1: .*${message.source}`)));
  });
}

test("a key beside context and featureLists is not dropped", async () => {
  await assert.rejects(bytesOf([{ context: {}, label: 1n }]), invalidArgument(/would be lost/, { field: "label" }));
});

function endless() {
  const state = { given: 0, closed: false };
  function* rows() {
    try {
      for (;;) yield new Uint8Array(100_000).fill(state.given++);
    } finally {
      state.closed = true;
    }
  }
  return { state, rows: rows() };
}

test("toTfRecord reads rows only as it is read, and closes them when cancelled", async () => {
  const { state, rows } = endless();
  const reader = toTfRecord(rows, { compression: "gzip" }).getReader();
  await sleep(5);
  assert.equal(state.given, 0);
  await reader.read();
  await sleep(20);
  assert.ok(state.given > 0 && state.given < 20, `${state.given} rows were read`);
  await reader.cancel();
  assert.ok(state.closed);
});

test("a stream that stalls holds the rows back, and a signal still ends the write", async () => {
  const { state, rows } = endless();
  const stalled = new WritableStream({ write: () => new Promise(() => {}) });
  const stop = new AbortController();
  setTimeout(() => stop.abort("enough"), 30);
  await assert.rejects(writeTfRecord(stalled, rows, { signal: stop.signal }), (reason) => reason === "enough");
  assert.ok(state.given < 20, `${state.given} rows were read`);
  await sleep(1);
  assert.ok(state.closed);
});

test("a stream is closed on success, and aborted on failure", async () => {
  const events = [];
  const sink = () =>
    new WritableStream({ close: () => void events.push("close"), abort: ({ code }) => void events.push(code) });
  assert.deepEqual(await writeTfRecord(sink(), ["a", "b"]), { count: 2 });
  await assert.rejects(writeTfRecord(sink(), ["a", 5]));
  assert.deepEqual(events, ["close", "invalid-argument"]);
  const broken = new WritableStream({ write: () => Promise.reject(new Error("no room")) });
  await assert.rejects(writeTfRecord(broken, ["a"]), { code: "io", message: /no room/ });
});

test("a type whose encode() does not return bytes is an error, and not an empty record", async () => {
  const Point = new protobuf.Type("Point").add(new protobuf.Field("x", 1, "int32"));
  for (const records of [Point, { encode: async () => Uint8Array.of(1) }, { encode() {} }, { encode: () => [8, 1] }]) {
    await assert.rejects(bytesOf([{ x: 1 }], { records }), invalidArgument(/must return bytes/, { field: "records" }));
  }
  for (const records of [{}, { typeName: "Point" }, "Example", 5]) {
    await assert.rejects(bytesOf([], { records }), invalidArgument(/or a message type/, { field: "records" }));
  }
  const records = { encode: (row) => Point.encode(row).finish() };
  assert.deepEqual(await bytesOf([{ x: 1 }], { records }), await bytesOf([Uint8Array.of(8, 1)]));
});

test("an error that the features option would fix has a reason and advice", async () => {
  const advice = 'Add the option features: { x: "float32" }';
  await assert.rejects(bytesOf([{ x: 0.5 }]), { reason: "feature-kind-needed", advice, field: "x", record: 0 });
});

test("with shards, row i goes to file i modulo the number of shards, and every file exists", async () => {
  const rows = ["a", "b", "c", "d", "e"];
  for (const [compression, decompress] of Object.entries({ none: Buffer.from, gzip: gunzipSync, zlib: inflateSync })) {
    for (const shards of [1, 2, 7]) {
      const folder = new Map();
      assert.deepEqual(await writeTfRecord(folder, rows, { shards, compression }), { count: 5 });
      assert.equal(folder.size, shards);
      for (let shard = 0; shard < shards; shard++) {
        const file = folder.get(`part-0000${shard}-of-0000${shards}.tfrecord`);
        assert.deepEqual(decompress(file), await bytesOf(rows.filter((_, index) => index % shards === shard)));
      }
    }
  }
});

test("shards replace only a folder of shards, and only with overwrite", async () => {
  const folder = new Map();
  await writeTfRecord(folder, ["a", "b"], { shards: 2 });
  await assert.rejects(writeTfRecord(folder, ["c"], { shards: 1 }), { code: "exists" });
  await writeTfRecord(folder, ["c"], { shards: 1, overwrite: true });
  assert.deepEqual([...folder.keys()], ["part-00000-of-00001.tfrecord"]);
  folder.set("notes.txt", Uint8Array.of(1));
  await assert.rejects(writeTfRecord(folder, [], { shards: 1, overwrite: true }), { message: /notes\.txt/ });
  for (const shards of [0, 1.5, 100_000]) {
    await assert.rejects(writeTfRecord(new Map(), [], { shards }), invalidArgument(/1 to 99999/, { field: "shards" }));
  }
});

test("an empty list is written with the bytes that TensorFlow writes", async () => {
  const file = await bytesOf([{ a: new BigInt64Array(), b: new Float32Array() }]);
  assert.equal(file.subarray(12, -4).toString("hex"), "0a120a070a016112021a000a070a016212021200");
});
