import assert from "node:assert/strict";
import { test } from "node:test";
import { open, saveDataset, tensor } from "tfdata-wasm";
import { datasetOf } from "./elements.js";

test("an element counts once for each of its values, which come in order", async () => {
  const [low, high] = [Uint8Array.of(0x80, 9), Uint8Array.of(0x80, 10)];
  const values = [[10n, 10n, 2n], Float32Array.of(NaN, 2, 2.5), ["b", "a", "\ufeff"], [high, low], null];
  const dataset = await datasetOf([...values.map((v) => ({ v })), { other: 1n }]);
  assert.deepEqual(
    (await dataset.countBy("v")).map(({ value, dtype, count }) => [value, dtype, count]),
    [
      [2n, "int64", 2],
      [2.5, "float32", 1],
      [10n, "int64", 1],
      ["a", "string", 1],
      ["b", "string", 1],
      ["\ufeff", "string", 1],
      [low, "string", 1],
      [high, "string", 1],
      [NaN, "float32", 1],
      [null, null, 2],
    ],
  );
});

test("a value has the JavaScript type of its dtype", async () => {
  const values = { bool: true, int32: -3, uint64: 2n ** 64n - 1n, float16: 1.5 };
  const element = Object.fromEntries(Object.entries(values).map(([dtype, value]) => [dtype, tensor(value, { dtype })]));
  const files = new Map();
  await saveDataset(files, [element]);
  const dataset = await open(files);
  for (const [dtype, value] of Object.entries(values)) {
    assert.deepEqual(await dataset.countBy(dtype), [{ value, dtype, count: 1 }]);
  }
});
