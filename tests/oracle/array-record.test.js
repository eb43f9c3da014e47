// Grain must find each record of our ArrayRecord files by its position.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { test } from "node:test";
import { writeDataset } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { range } from "../support/numbered.js";
import { askPython, scratchFolder } from "../support/writing.js";

const scratch = scratchFolder();
const varied = range(2000).map((index) =>
  index % 500 === 1 ? randomBytes(300_000) : Buffer.from("ab".repeat(index % 300)),
);
const cases = [
  ...["zstd", "snappy", "none"].map((compression) => ({ compression, records: varied })),
  { compression: "zstd", records: [] },
  // The second chunk, the footer and the padding each start at every distance from the end of the first block.
  ...range(300, 65_150).map((size) => ({ compression: "none", records: [Buffer.alloc(size, 1), Buffer.of(2)] })),
];
const paths = cases.map((_, index) => scratch(`${index}.array_record`));
for (const [index, { compression, records }] of cases.entries())
  await writeDataset(paths[index], records, { format: "array-record", formats: [arrayRecord], compression });
const found = askPython(new URL("read_array_records.py", import.meta.url), paths);

test("Grain's data source gives every record", () => {
  const digest = (record) => createHash("sha256").update(record).digest("hex");
  for (const [index, { records }] of cases.entries())
    assert.deepEqual(found[index].digests, records.map(digest), paths[index]);
});

test("the files state the group size that Grain asks for", () => {
  for (const { options } of found) assert.match(options, /group_size:1,/);
});
