// Every way of reading, on the files that TensorFlow wrote.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { TfDataError, open } from "tfdata-wasm";
import { collect, datasetCases, digestOf, expectedDigest, inMemory, lineOf, linesOf } from "../../support/corpus.js";

function buffersOf(value) {
  if (ArrayBuffer.isView(value)) return [value.buffer];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(buffersOf) : [];
}

for (const expected of datasetCases().filter(({ error }) => !error)) {
  describe(expected.name, () => {
    test("gives what TensorFlow reads", async () => {
      const dataset = await open(expected.path);
      assert.equal(dataset.kind, expected.kind);
      assert.deepEqual(dataset.spec, expected.spec ?? null);
      if (expected.count > 0) {
        assert.equal(dataset.compression, expected.compression);
        assert.equal(dataset.records, expected.records ?? null);
      }
      assert.equal(await dataset.count(), expected.count);
      const elements = structuredClone(await collect(dataset));
      assert.equal(digestOf(elements.map(lineOf), expected.ordered !== false), expectedDigest(expected));
      assert.deepEqual(await dataset.verify(), { ok: true, count: expected.count, problems: [] });
    });

    test("gives the same by index, in either order", async () => {
      for (const order of ["interleaved", "sequential"]) {
        const lines = await linesOf(await open(expected.path, { order }));
        const dataset = await open(inMemory(expected.path), { order });
        for (let step = 1; step <= Math.min(lines.length, 30); step++) {
          const index = (step * 7919) % lines.length;
          const element = await dataset.get(step % 9 === 0 ? index - lines.length : index);
          assert.equal(lineOf(element), lines[index]);
          assert.equal(new Set(buffersOf(element)).size, buffersOf(element).length);
        }
        await assert.rejects(dataset.get(lines.length), { code: "invalid-argument" });
        await assert.rejects(dataset.get(-lines.length - 1), { code: "invalid-argument" });
      }
    });

    test("is the sum of its shards", async () => {
      const lines = [];
      for (const index of [0, 1, 2]) {
        const part = await open(expected.path, { shard: { index, count: 3 } });
        const own = await linesOf(part);
        assert.equal(await (await open(expected.path, { shard: { index, count: 3 } })).count(), own.length);
        if (own.length > 0) assert.equal(lineOf(await part.get(-1)), own.at(-1));
        lines.push(...own);
      }
      assert.deepEqual(lines.sort(), (await linesOf(await open(expected.path))).sort());
    });
  });
}

for (const { name, path } of datasetCases().filter(({ error }) => error)) {
  test(`${name} is refused, as by TensorFlow`, async () => {
    const dataset = await open(path);
    await assert.rejects(collect(dataset), TfDataError);
    await assert.rejects(dataset.count(), TfDataError);
    assert.equal((await dataset.verify()).problems.length, 1);
  });
}
