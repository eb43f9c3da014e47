// Files that Google's array_record package wrote and read back.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import { open, toPlain } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { root } from "../../../scripts/shell.js";
import { datasetCase, datasetCases, digestOf, expectedDigest, lineOf, linesOf } from "../../support/corpus.js";

const FOLDER = join(root, "tests/fixtures/array-record");
const formats = [arrayRecord];

for (const expected of datasetCases(FOLDER)) {
  test(`${expected.name} reads in order, as a stream and by index`, async () => {
    const bytes = readFileSync(expected.path);
    const dataset = await open(expected.path, { formats });
    assert.deepEqual([dataset.kind, dataset.compression], ["array-record", expected.compression]);
    const lines = await linesOf(await open(Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]), { formats }));
    assert.equal(digestOf(lines), expectedDigest(expected));
    for (const onDamage of ["throw", "skip"]) {
      const twice = await open([bytes, bytes], { formats, onDamage });
      for (let index = 2 * lines.length - 1; index >= 0; index -= Math.ceil(lines.length / 9)) {
        assert.equal(lineOf(await twice.get(index)), lines[index % lines.length]);
      }
    }
    assert.deepEqual(await dataset.verify(), { ok: true, count: expected.count, problems: [] });
  });
}

test("without the format, the error shows the import", () =>
  assert.rejects(open(datasetCase("default", FOLDER).path), {
    reason: "format-needed",
    message: /tfdata-wasm\/array-record/,
  }));

test("every flip and cut is reported, and what is read is never wrong", async () => {
  const bytes = readFileSync(datasetCase("default", FOLDER).path);
  const lines = await linesOf(await open(bytes, { formats }));
  for (const at of [...Array.from({ length: 45 }, (_, step) => 9 + step * 4357), 65_540, 65_550]) {
    const flipped = Buffer.from(bytes);
    flipped[at] ^= 4;
    for (const damaged of [flipped, bytes.subarray(0, at)]) {
      const dataset = await open(damaged, { formats, onDamage: "skip" });
      const read = await linesOf(dataset);
      assert.notEqual(dataset.problems.length, 0, `byte ${at}`);
      assert.ok(
        read.every((line) => lines.includes(line)),
        `byte ${at}`,
      );
      if (damaged === flipped)
        assert.ok(read.length >= lines.length - 1, `byte ${at} cost ${lines.length - read.length}`);
    }
  }
});

test("a chunk above the limit is refused", () =>
  assert.rejects(
    open(datasetCase("across-blocks", FOLDER).path, { formats, limits: { recordBytes: 1000 } }).then(linesOf),
    { code: "limit" },
  ));

// The writer's options were "group_size:2,zstd,window_log:31". Only a chunk of some size declares its window.
test("zstd with the largest window is read", async () => {
  const dataset = await open(join(FOLDER, "window-log-31.array_record"), { formats, records: "bytes" });
  const texts = [];
  for await (const record of dataset) texts.push(toPlain(record));
  assert.deepEqual(
    texts,
    [0, 1, 2].map((index) => `record ${index} `.repeat(40_000)),
  );
});
