// A dataset may be written over its own files only if nothing is left out or changed.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { open, saveDataset, tensor, writeTfRecord } from "tfdata-wasm";
import { filesBelow, folderWith, range } from "../../support/numbered.js";
import { ids } from "../reading/files.js";

const rows = range(6).map((id) => ({ id: tensor([BigInt(id)]), label: tensor([BigInt(id % 3)]) }));
const overwrite = true;
const REFUSED = { code: "exists", reason: "replaces-input" };
const contentOf = (folder) => filesBelow(folder).map((name) => [name, readFileSync(join(folder, name))]);

const PARTIAL = {
  filter: async (source) => (await open(source)).filter("label == 7"),
  "filter with a function": async (source) => (await open(source)).filter(() => false),
  slice: async (source) => (await open(source)).slice(50),
  shuffle: async (source) => (await open(source)).shuffle({ seed: 1 }),
  split: async (source) => (await open(source)).split({ a: 1, b: 1 }).a,
  select: (source) => open(source, { select: ["id"] }),
  drop: (source) => open(source, { drop: ["id"] }),
  rename: (source) => open(source, { rename: { id: "key" } }),
  shard: (source) => open(source, { shard: { index: 0, count: 2 } }),
  onDamage: (source) => open(source, { onDamage: "skip" }),
};
const WRITERS = {
  "a file": (target, source, options) => writeTfRecord(target, source, options),
  shards: (target, source, options) => writeTfRecord(target, source, { ...options, shards: 2 }),
  "a saved dataset": (target, source, options) => saveDataset(target, source, { ...options, shards: 2 }),
};

for (const [kind, write] of Object.entries(WRITERS)) {
  test(`${kind}: a part of the input, or a changed one, does not replace it`, async (t) => {
    const folder = folderWith(t);
    const path = join(folder, "data");
    await write(path, rows);
    const before = contentOf(folder);
    for (const [name, choose] of Object.entries(PARTIAL)) {
      await assert.rejects(write(path, await choose(path), { overwrite }), REFUSED, name);
      assert.deepEqual(contentOf(folder), before, name);
    }
  });

  test(`${kind}: the input is recognised under any spelling`, async (t) => {
    const folder = folderWith(t);
    const [path, link] = [join(folder, "data"), join(folder, "link")];
    await write(path, rows);
    symlinkSync("data", link);
    for (const other of [link, `${folder}/./data`, relative(".", path), pathToFileURL(path)]) {
      await assert.rejects(write(other, await PARTIAL.slice(path), { overwrite }), REFUSED);
      await assert.rejects(write(path, await PARTIAL.slice(other), { overwrite }), REFUSED);
    }
    await assert.rejects(write(`${folder}/missing/../data`, await PARTIAL.slice(path), { overwrite }), { code: "io" });
    assert.equal(await (await open(path)).count(), 6);
  });

  test(`${kind}: the whole input is recompressed in place, and a part replaces another dataset`, async (t) => {
    const folder = folderWith(t);
    const [path, other] = [join(folder, "data"), join(folder, "other")];
    for (const target of [path, other]) await write(target, rows);
    await write(path, await open(path), { overwrite, compression: "gzip" });
    assert.deepEqual([(await open(path)).compression, (await ids(path)).sort()], ["gzip", range(6)]);
    await write(other, (await open(path)).filter("id == 4"), { overwrite });
    assert.deepEqual(await ids(other), [4]);
  });
}

test("declared features replace the input only if the others are kept", async (t) => {
  const path = join(folderWith(t), "data");
  await writeTfRecord(path, rows);
  const features = { id: { dtype: "int64", shape: [] } };
  await assert.rejects(writeTfRecord(path, await open(path, { features }), { overwrite }), REFUSED);
  await assert.rejects(writeTfRecord(path, await open(path), { overwrite, features: { id: "float32" } }), REFUSED);
  await assert.rejects(writeTfRecord(path, await open(path), { overwrite, roundFloats: true }), REFUSED);
  await writeTfRecord(path, await open(path, { features, otherFeatures: "keep" }), { overwrite });
  assert.deepEqual(await (await open(path)).get(5), rows[5]);
});

test("one shard is not replaced by all of them, nor all by one", async (t) => {
  const folder = join(folderWith(t), "shards");
  await writeTfRecord(folder, rows, { shards: 2 });
  const before = contentOf(folder);
  const second = join(folder, "part-00001-of-00002.tfrecord");
  for (const source of [folder, join(folder, "*")]) {
    await assert.rejects(writeTfRecord(second, await open(source), { overwrite }), REFUSED);
    await assert.rejects(writeTfRecord(second, await PARTIAL.shard(source), { overwrite }), REFUSED);
  }
  await assert.rejects(writeTfRecord(folder, await open(second), { overwrite, shards: 3 }), REFUSED);
  assert.deepEqual(contentOf(folder), before);
  await writeTfRecord(folder, await open(join(folder, "*")), { overwrite, shards: 3 });
  assert.equal(await (await open(folder)).count(), 6);
});

test("a Map is not replaced by a part of itself", async () => {
  const files = new Map();
  await saveDataset(files, rows);
  await assert.rejects(saveDataset(files, await PARTIAL.slice(files), { overwrite }), REFUSED);
  assert.equal(await (await open(files)).count(), 6);
});
