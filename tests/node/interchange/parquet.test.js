// The ways to write Parquet. Its values are checked by other readers, in tests/tools.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tensor, writeDataset } from "tfdata-wasm";
import { parquet, toParquet, toParquetShards } from "tfdata-wasm/parquet";
import { scratchFolder } from "../../support/command.js";
import { collect } from "../../support/corpus.js";

const cwd = scratchFolder();
const rows = [0n, 1n, 2n].map((id) => ({ id: tensor([id]) }));
const fileOf = async (source) => Buffer.concat(await collect(toParquet(source)));

test("writeDataset needs the plug-in, and says how to give it", async () => {
  const path = join(cwd, "refused.parquet");
  await assert.rejects(writeDataset(path, rows, { format: "parquet" }), {
    code: "invalid-argument",
    message: /formats: \[parquet\]/,
  });
  assert.ok(!existsSync(path));
});

test("each shard has consecutive elements, and toParquetShards gives the same files", async () => {
  const folder = join(cwd, "shards");
  await writeDataset(folder, rows, { format: "parquet", formats: [parquet], shards: 2 });
  assert.deepEqual(readdirSync(folder), ["part-00000-of-00002.parquet", "part-00001-of-00002.parquet"]);
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name)));
  assert.deepEqual(files, [await fileOf(rows.slice(0, 2)), await fileOf(rows.slice(2))]);

  const parts = await collect(toParquetShards(rows, { shards: 2 }));
  const bytesOf = (number) => Buffer.concat(parts.filter(({ shard }) => shard === number).map(({ bytes }) => bytes));
  assert.deepEqual([0, 1].map(bytesOf), files);
});

test("a shard with no elements is still a file", async () => {
  const parts = await collect(toParquetShards(rows, { shards: 5 }));
  assert.deepEqual([...new Set(parts.map(({ shard }) => shard))], [0, 1, 2, 3, 4]);
});

test("what can be read only once cannot be divided, and its features must be declared", async () => {
  await assert.rejects(collect(toParquetShards(rows.values(), { shards: 2 })), { message: /cannot be counted/ });
  await assert.rejects(fileOf(rows.values()), { reason: "features-needed" });
});

test("elements with no values are refused", async () => {
  for (const source of [[], [{}]]) await assert.rejects(fileOf(source), { message: /at least one column/ });
});
