import assert from "node:assert/strict";
import { test } from "node:test";
import { SnapshotMetadataRecord, open, saveDataset, tensor, toPlain } from "tfdata-wasm";
import { collect, datasetCase, linesOf } from "../../support/corpus.js";
import { dense, ragged, readPlain, invalidArgument, sparse } from "../../support/writing.js";

async function saved(elements, options) {
  const files = new Map();
  await saveDataset(files, elements, options);
  return files;
}

const dict = (fields, name) => ({ kind: "dict", ...(name && { name }), fields });
const raggedSpec = (shape, raggedRank = 1) => ({
  ...dense("float32", shape),
  kind: "ragged",
  raggedRank,
  rowSplitsDtype: "int64",
});
const sparseSpec = (shape) => ({ ...dense("float32", shape), kind: "sparse" });
const optional = (value) => ({ kind: "optional", value });

test("element i goes to shard i modulo the number, and a shard with no element has no file", async () => {
  const files = await saved([0, 1, 2, 3, 4], { spec: dense("int32"), shards: 3 });
  const { runId, numElements, version, finalized } = SnapshotMetadataRecord.decode(files.get("snapshot.metadata"));
  assert.deepEqual([numElements, version, finalized], [5n, 2n, true]);
  const countIn = async (shard) =>
    (await open(files.get(`${runId}/0000000${shard}.shard/00000000.snapshot`), { records: "bytes" })).count();
  assert.deepEqual(await Promise.all([0, 1, 2].map(countIn)), [2, 2, 1]);
  assert.deepEqual(await readPlain(files), [0, 1, 2, 3, 4]);
  assert.equal((await saved([0, 1], { spec: dense("int32"), shards: 1e8 })).size, 4);
});

test("the time of creation is stored in microseconds, as TensorFlow stores it", async () => {
  const before = Date.now();
  const files = await saved([0], { spec: dense("int32") });
  const milliseconds = Number(SnapshotMetadataRecord.decode(files.get("snapshot.metadata")).creationTimestamp) / 1000;
  assert.ok(milliseconds >= before && milliseconds <= Date.now(), `${milliseconds}`);
});

test("an inferred spec widens what varies, and learns what an optional holds", async () => {
  const files = await saved([
    { size: tensor([[1, 2]]), rank: tensor(1), maybe: optional(null), rows: ragged(tensor([1]), [0, 1]), none: null },
    {
      size: tensor([[1], [2]], { shape: [1, 2] }),
      rank: tensor([1]),
      maybe: optional(tensor("a")),
      rows: ragged(tensor([]), [0]),
      none: null,
    },
    { size: tensor([[1]]), rank: tensor(1), maybe: optional(null), rows: ragged(tensor([1]), [0, 1]), none: null },
  ]);
  const fields = { size: dense("float32", [1, null]), rank: dense("float32", null), maybe: optional(dense("string")) };
  assert.deepEqual(
    (await open(files)).spec,
    dict({ ...fields, rows: raggedSpec([null, null]), none: { kind: "none" } }),
  );
});

test("with a spec, what toPlain gives is written back the same", async () => {
  const names = ["integers", "strings", "nested", "optional", "ragged", "sparse", "empty-tensors"];
  for (const name of [
    ...names,
    "dict-keys",
    "quantized",
    "sub-byte-integers",
    "batched-variants",
    "ragged-rank-zero",
  ]) {
    const dataset = await open(datasetCase(`save-${name}`).path);
    const plain = (await collect(dataset)).map((element) => toPlain(element));
    assert.deepEqual(
      await linesOf(await open(await saved(plain, { spec: dataset.spec }))),
      await linesOf(dataset),
      name,
    );
  }
});

test("a typed array takes the spec's shape, and a key named kind is a key", async () => {
  const spec = dict({ image: dense("uint8", [null, 2]), kind: dense("string"), note: optional(dense("string")) });
  const files = await saved([{ image: Uint8Array.of(1, 2, 3, 4), kind: "tensor" }], { spec });
  assert.equal(JSON.stringify(await readPlain(files)), '[{"image":[[1,2],[3,4]],"kind":"tensor","note":null}]');
});

test("a source may reuse one array for every element", async () => {
  function* reusing() {
    const element = tensor([0]);
    for (; element.data[0] < 3; element.data[0]++) yield element;
  }
  assert.deepEqual(await readPlain(await saved(reusing())), [[0], [1], [2]]);
});

test("a batch of compressed elements is written under a variant spec with a shape", async () => {
  const batches = [[[tensor(1)], [tensor("a"), tensor(2n)]], []];
  assert.deepEqual(await collect(await open(await saved(batches, { spec: dense("variant", [null]) }))), batches);
});

const values = tensor([1, 2]);
for (const [spec, element, field, message] of [
  [dense("int32"), tensor(1), "x", /is float32, but the spec says int32/],
  [dense("float32", [3]), values, "x", /has the shape \[2\], but the spec says \[3\]/],
  [dense("float32", [2]), { ...values, shape: [3] }, "x", /needs 3 items, but data has 2/],
  [dense("float32", [2]), { ...values, data: [1, 2] }, "x", /must be a Float32Array/],
  [dense("int8", [2]), [1, 128], "x[1]", /128 does not fit int8/],
  [dense("int64"), 2 ** 53, "x", /as a bigint/],
  [dense("int32"), undefined, "x", /is missing/],
  [dense("int32"), null, "x", /null cannot be/],
  [{ kind: "none" }, 1, "x", /must be null/],
  [dict({ a: dense("int32") }), { a: 1, b: 2 }, "x.b", /not in the spec/],
  [dict({}), new Map([["a", 1]]), "x", /but is a Map/],
  [{ kind: "tuple", items: [dense("int32")] }, [1, 2], "x", /must be an array of 1/],
  [raggedSpec([null, null]), ragged(values, [0, 3, 2]), "x.rowSplits[0]", /must not fall/],
  [raggedSpec([null, null]), ragged(values, [0, 1]), "x.rowSplits[0]", /must run from 0 to 2/],
  [raggedSpec([null, null]), ragged(values, [1, 2]), "x.rowSplits[0]", /runs from 1 to 2/],
  [raggedSpec([null, null]), ragged(values, [0, 1], [0, 2]), "x", /ragged rank of 2/],
  [raggedSpec([null, 2]), ragged(values, [0, 1, 2]), "x", /the spec says \[null, 2\]/],
  [raggedSpec([null, null]), values, "x", /but is a dense tensor/],
  [sparseSpec([null]), sparse([[0], [2]], values, [2]), "x.indices", /\[2\] lies outside the dense shape \[2\]/],
  [sparseSpec([null]), sparse([[0]], values, [2]), "x.indices", /one index for each value/],
  [sparseSpec([3]), sparse([[0], [1]], values, [2]), "x", /the spec says \[3\]/],
  [dense("variant"), 5, "x", /to be compressed/],
]) {
  test(`an element is refused with ${message}`, async () => {
    const refused = invalidArgument(new RegExp(`^element 0: .*${message.source}`), { field, record: 0 });
    await assert.rejects(saved([{ id: 1, x: element }], { spec: dict({ id: dense("int32"), x: spec }) }), refused);
  });
}

test("an error counts elements across chunks, and says that the spec was inferred", async () => {
  const elements = [...new Array(2500).fill({ x: tensor(1) }), { x: tensor(1n) }];
  await assert.rejects(saved(elements), invalidArgument(/^element 2500: x: is int64.*inferred/, { record: 2500 }));
  await assert.rejects(saved([{ x: 1 }]), invalidArgument(/^element 0: x: .*tensor\(\), or give a spec/));
  const cycle = {};
  cycle.self = cycle;
  await assert.rejects(saved([cycle]), invalidArgument(/contains itself/));
});

test("a spec that TensorFlow would not load is refused before any element is read", async () => {
  const untouched = { [Symbol.iterator]: () => assert.fail("the source was read") };
  let deep = dense("int32");
  for (let level = 0; level < 40; level++) deep = dict({ deep });
  for (const [spec, expected] of [
    [dict({ "a-b": dense("int32") }, "Point"), invalidArgument(/Python identifiers/)],
    [dict({ class: dense("int32") }, "Point"), invalidArgument(/Python identifiers/)],
    [dict({ a: dense("int32") }, "1st"), invalidArgument(/Python identifier/)],
    [{ kind: "tuple", items: [] }, invalidArgument(/at least one tensor/)],
    [dense("resource"), invalidArgument(/resource/)],
    [raggedSpec([null], 1), invalidArgument(/ragged rank of 1/)],
    [deep, { code: "limit" }],
  ]) {
    await assert.rejects(saved(untouched, { spec }), expected);
  }
});

test("an element past the limit is refused before it is copied", async () => {
  const huge = { ...dense("uint8", [2 ** 30 + 1]), data: new Uint8Array(2 ** 30 + 1) };
  await assert.rejects(saved([huge]), { code: "limit", message: /^element 0: .*1 GiB/ });
});

test("wrong arguments are named", async () => {
  await assert.rejects(saved([]), invalidArgument(/no elements/, { field: "spec" }));
  await assert.rejects(saved([values], { compression: "GZIP" }), invalidArgument(/"gzip"/, { field: "compression" }));
  await assert.rejects(saved([values], { shards: 0 }), invalidArgument(/whole number/, { field: "shards" }));
  await assert.rejects(saved(Promise.resolve([])), invalidArgument(/await it first/, { field: "elements" }));
  await assert.rejects(saveDataset({}, [values]), invalidArgument(/but is an object/, { field: "target" }));
  await assert.rejects(saveDataset("gs://bucket/data", [values]), invalidArgument(/cannot be written to/));
});
