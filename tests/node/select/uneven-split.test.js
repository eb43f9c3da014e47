// A split by a field is refused if a part would be empty, or under half its share.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeTfRecord } from "tfdata-wasm";
import { assertFails, output } from "../../support/command.js";
import { folderWith, range } from "../../support/numbered.js";
import { datasetOf, fileOf } from "./elements.js";

/** The elements of each group are consecutive. */
const groupsOf = (...sizes) => sizes.flatMap((size, group) => range(size).map(() => ({ group: BigInt(group) })));
const refusal = (message) => ({ code: "invalid-argument", reason: "uneven-split", field: "group", message });

test("every part is refused if one would be empty", async (t) => {
  const dataset = await datasetOf(groupsOf(50, 50));
  const parts = dataset.split({ train: 50, val: 45, test: 5 }, { by: "group" });
  for (const part of Object.values(parts)) await assert.rejects(part.count(), refusal(/"test" would get 0 of 100/));
  const folder = folderWith(t);
  await assert.rejects(writeTfRecord(join(folder, "train"), parts.train), refusal(/"test"/));
  assert.deepEqual(readdirSync(folder), []);
});

test("a part may have half its share, but no less", async () => {
  const testSize = async (...sizes) =>
    (await datasetOf(groupsOf(...sizes))).split({ train: 0.7, test: 0.3 }, { by: "group" }).test.count();
  assert.equal(await testSize(85, 15), 15);
  await assert.rejects(testSize(86, 14), refusal(/"test" would get 14 of 100 elements, where its share is 30/));
});

test("without a field, a part whose share rounds to nothing is empty", async () => {
  assert.equal(await (await datasetOf(groupsOf(3))).split({ train: 99, test: 1 }).test.count(), 0);
});

test("the command writes nothing, and leaves an earlier output as it was", async (t) => {
  const rows = range(99).map((id) => ({ id: BigInt(id), label: BigInt(id % 3) }));
  const cwd = folderWith(t, { all: await fileOf(rows) });
  const split = ["split", "all", "parts", "--parts", "train=80,val=10,test=10", "--seed", "1"];
  for (const format of [[], ["--to", "parquet"], ["--to", "jsonl"]]) {
    await assertFails([...split, "--by", "label", ...format], 2, /would get 0 of 99 .* more values/, { cwd });
    assert.deepEqual(readdirSync(cwd), ["all"]);
  }
  await output([...split, "--by", "id"], { cwd });
  await assertFails([...split, "--by", "label", "--force"], 2, /would get 0 of 99/, { cwd });
  assert.equal(await output(["count", "parts/test"], { cwd }), "10\n");
});
