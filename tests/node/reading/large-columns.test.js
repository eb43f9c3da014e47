// Columns of half a megabyte or more, which leave WebAssembly in parts.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { open, saveDataset, tensor } from "tfdata-wasm";
import { collect, inMemory } from "../../support/corpus.js";
import { folderWith } from "../../support/numbered.js";
import { bytesOf, example, framed, keyOf, nested, range, assertRejected } from "./files.js";

const LARGE = { pixels: [Uint8Array, 50_001], depths: [Float64Array, 5000] };
const ALL = { ...LARGE, id: [Int32Array, 1] };

function valuesOf(name, rows) {
  const [Items, length] = ALL[name];
  const at = (index) => (rows[Math.floor(index / length)] * 7 + (index % length)) % 251;
  return Items.from({ length: rows.length * length }, (_, index) => at(index));
}

async function saved(t, count) {
  const path = join(folderWith(t), "saved");
  const component = (name, row) => [name, tensor(valuesOf(name, [row]))];
  const element = (row) => Object.fromEntries(Object.keys(ALL).map((name) => component(name, row)));
  await saveDataset(path, range(0, count).map(element));
  return inMemory(path);
}

function assertBatches(batches, rowsOfEach, names = Object.keys(ALL)) {
  assert.equal(batches.length, rowsOfEach.length);
  for (const [index, rows] of rowsOfEach.entries()) {
    assert.deepEqual(Object.keys(batches[index].columns).sort(), names.toSorted());
    for (const name of names) {
      const { shape, data } = batches[index].columns[name];
      assert.deepEqual(shape, [rows.length, ALL[name][1]]);
      assert.deepEqual(data, valuesOf(name, rows));
      // The room for a full batch is not zeroed, so none of it may be left behind the values.
      if (name in LARGE) assert.equal(data.buffer.byteLength, data.byteLength);
    }
  }
}

const batchesOf = async (files, size, options) => collect((await open(files, options)).batches({ size }));

test("full batches, and a last one of any length", async (t) => {
  for (const count of [32, 33, 34, 39]) {
    const expected = [range(0, 16), range(16, 32), range(32, count)].filter((rows) => rows.length > 0);
    assertBatches(await batchesOf(await saved(t, count), 16), expected);
  }
});

test("a size far above the count, and a selection", async (t) => {
  const files = await saved(t, 20);
  for (const size of [1000, 2 ** 30]) assertBatches(await batchesOf(files, size), [range(0, 20)]);
  const select = ["pixels", "id"];
  assertBatches(await batchesOf(files, 16, { select }), [range(0, 16), range(16, 20)], select);
});

test("declared features leave in parts too", async () => {
  const raw = (name, row) => [name, nested(1, nested(1, new Uint8Array(valuesOf(name, [row]).buffer)))];
  const file = framed(
    range(0, 34).map((row) => example(Object.fromEntries(Object.keys(ALL).map((name) => raw(name, row))))),
  );
  const declared = (name, dtype) => ({ [name]: { dtype, shape: [ALL[name][1]], encoding: "raw" } });
  const features = { ...declared("pixels", "uint8"), ...declared("depths", "float64"), ...declared("id", "int32") };
  const rows = [range(0, 16), range(16, 32), range(32, 34)];
  assertBatches(await batchesOf(file, 16, { features }), rows);
  assertBatches(await batchesOf(file, 16, { features, select: ["pixels"] }), rows, ["pixels"]);
});

test("two passes at once keep their parts apart", async (t) => {
  const files = await saved(t, 32);
  const [first, second] = await Promise.all([batchesOf(files, 16), batchesOf(files, 32)]);
  assertBatches(first, [range(0, 16), range(16, 32)]);
  assertBatches(second, [range(0, 32)]);
});

test("an element that fails in its last component leaves nothing in the columns before it", async (t) => {
  const files = await saved(t, 20);
  const shard = keyOf(files, ".snapshot");
  const records = (await collect(await open(files.get(shard), { records: "bytes" }))).map(({ data: [bytes] }) => bytes);
  for (const bad of [8, 9]) {
    const damaged = new Map(files).set(shard, framed(records.with(3 * bad + 2, bytesOf([0xff]))));
    const sound = range(0, 20).filter((row) => row !== bad);
    assertBatches(await batchesOf(damaged, 16, { onDamage: "skip" }), [sound.slice(0, 16), sound.slice(16)]);

    await assertRejected(damaged, "malformed", new RegExp(`record ${3 * bad + 2}`));
    const before = [];
    await assert.rejects(async () => {
      for await (const batch of (await open(damaged)).batches({ size: 16 })) before.push(batch);
    });
    assertBatches(before, [range(0, bad)]);
  }
});
