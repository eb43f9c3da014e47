// What WebAssembly does with SIMD, and the native tests with plain integers.
import assert from "node:assert/strict";
import { createCipheriv } from "node:crypto";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { open } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { bytesOf, entries, example, framed, intFeature, nested, plain, range, assertRejected } from "./files.js";

const NOISE = createCipheriv("aes-128-ctr", new Uint8Array(16), new Uint8Array(16)).update(new Uint8Array(200_000));
const noise = (length) => bytesOf(NOISE.subarray(length % 13, (length % 13) + length));
const RAW = { records: "bytes" };
const recordsIn = async (file) => (await collect(await open(file, RAW))).map(({ data: [bytes] }) => bytes);

/** Around each length at which the checksum changes its method, and each alignment beyond. */
const LENGTHS = [...range(0, 400), 4096, ...range(16_360, 16_460), 27_391, 27_392, 38_400, 150_543];

test("a record's checksum is crc-32's at every length", async () => {
  const records = LENGTHS.map(noise);
  assert.deepEqual(await recordsIn(framed(records)), records);
});

test("gzip's checksum is zlib's at every length", async () => {
  for (const length of LENGTHS) {
    assert.deepEqual(await recordsIn(gzipSync(framed([noise(length)]))), [noise(length)]);
  }
});

test("a changed bit shows wherever it is in a long record", async () => {
  for (const [length, spacing] of [
    [300, 1],
    [40_001, 61],
  ]) {
    const file = framed([noise(length)]);
    for (let at = 0; at < length; at += spacing) {
      const changed = file.with(12 + at, file[12 + at] ^ (1 << (at % 8)));
      await assertRejected(changed, "checksum", /record 0/, RAW);
    }
  }
});

test("a key is told from one that differs in any one byte, at every length", async () => {
  for (const length of range(1, 40)) {
    const usual = "k".repeat(length);
    const keys = range(0, length).flatMap((at) => [usual, usual, `${usual.slice(0, at)}x${usual.slice(at + 1)}`]);
    const rows = keys.map((key, row) => ({ [key]: [row], last_of_the_row: [1] }));
    const file = framed(keys.map((key, row) => example({ [key]: intFeature(row), last_of_the_row: intFeature(1) })));
    assert.deepEqual(await plain(file), rows);
    assert.deepEqual(
      await plain(file, { select: [usual] }),
      keys.map((key, row) => (key === usual ? { [key]: [row] } : {})),
    );
  }
});

test("a field that only stands where the value would is not taken for it", async () => {
  for (const key of range(1, 40).map((length) => "k".repeat(length))) {
    const usual = example({ [key]: intFeature(1), last_of_the_row: intFeature(2) });
    const unknownField = nested(1, nested(1, key), nested(3, intFeature(3)));
    const odd = nested(1, unknownField, ...entries({ last_of_the_row: intFeature(2) }));
    // After three rows the column has room for a fourth, which the fast path needs.
    const rows = await plain(framed([usual, usual, usual, odd]), { records: "example" });
    assert.equal(rows[3][key], null);
  }
});

test("an entry that is not selected may still end with a key that is", async () => {
  const usual = example({ other: intFeature(1), wanted_feature: intFeature(2) });
  const renamed = nested(1, nested(1, nested(1, "other"), nested(2, intFeature(3)), nested(1, "wanted_feature")));
  const rows = await plain(framed([usual, usual, renamed]), { select: ["wanted_feature"] });
  assert.deepEqual(rows, [{ wanted_feature: [2] }, { wanted_feature: [2] }, { wanted_feature: [3] }]);
});

test("an integer of every length has its value, whether or not its feature is declared", async () => {
  const values = range(0, 64).flatMap((bit) => [1n << BigInt(bit), (1n << BigInt(bit)) - 1n, -1n << BigInt(bit)]);
  const file = framed(values.map((value) => example({ id: intFeature(value) })));
  for (const features of [undefined, { id: { dtype: "int64", shape: [] } }]) {
    const batches = await collect((await open(file, { features })).batches({ size: 100 }));
    const found = batches.flatMap(({ columns: { id } }) => [...(id.values ?? id).data]);
    assert.deepEqual(found, [...BigInt64Array.from(values)]);
  }
});

test("two integers are not taken for one long one", async () => {
  const lists = [[1], [2], [1, 2 ** 50], [1, 1, 2 ** 50], [300, 2 ** 50]];
  const file = framed(lists.map((list) => example({ id: intFeature(...list) })));
  assert.deepEqual(
    await plain(file),
    lists.map((id) => ({ id })),
  );
  await assertRejected(file, "mismatch", /record 2 .*id: 2 values/, {
    features: { id: { dtype: "int64", shape: [] } },
  });
});
