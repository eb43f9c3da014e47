// `repair` copies each intact record as it is, however the dataset is shown.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { TensorProto, formatOf, open, repair, saveDataset, tensor, toPlain } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { folderWith, range } from "../../support/numbered.js";
import { bytesOf, entries, example, framed, idFile, intFeature, nested } from "../reading/files.js";

/** Every tenth has two values, the last thousand have a feature list, and the very last is no message. */
const records = range(3000).map((id) =>
  bytesOf(
    example({ id: id % 10 === 5 ? intFeature(id, id) : intFeature(id) }),
    ...(id < 2000 ? [] : [nested(2, ...entries({ steps: nested(1, intFeature(1)) }))]),
  ),
);
records.push(Uint8Array.of(0x0a, 0x7f));
const damaged = Buffer.from(framed(records));
damaged[framed(records.slice(0, 10)).length + 12] ^= 1;
const intact = Buffer.from(framed(records.toSpliced(10, 1)));

for (const [name, options] of Object.entries({
  "as detected": {},
  "with a declaration that some do not fit": { features: { id: { dtype: "int64", shape: [1] } } },
  "with the other features kept": { features: { id: { dtype: "int64", shape: [1] } }, otherFeatures: "keep" },
  "as another message type": { records: TensorProto },
})) {
  test(`keeps every intact record that is read ${name}`, async (t) => {
    const [path, dataset] = [join(folderWith(t), "out"), await open(damaged, { ...options, onDamage: "skip" })];
    assert.deepEqual(await repair(path, dataset), { count: 3000 });
    assert.ok(readFileSync(path).equals(intact));
    assert.deepEqual(
      dataset.problems.map(({ code, record }) => [code, record]),
      [["checksum", 10]],
    );
  });
}

test("does not change how the dataset numbers its elements", async (t) => {
  const file = Buffer.concat([idFile(0, 2000), framed([Uint8Array.of(0x0a, 0x7f)]), idFile(2000, 2001)]);
  const dataset = await open(file, { onDamage: "skip" });
  assert.deepEqual(await repair(join(folderWith(t), "out"), dataset), { count: 2002 });
  assert.deepEqual([await dataset.count(), toPlain(await dataset.get(-1))], [2001, { id: [2000n] }]);
});

test("keeps the format and the compression", async (t) => {
  const [path, saved, copy] = [join(folderWith(t), "out"), new Map(), new Map()];
  await repair(path, await open(gzipSync(damaged), { onDamage: "skip" }));
  // Nothing after damage in a gzip stream can be trusted.
  assert.ok(gunzipSync(readFileSync(path)).equals(framed(records.slice(0, 10))));

  await saveDataset(saved, [tensor(1n), tensor(2n)], { compression: "zlib" });
  const dataset = await open(saved, { onDamage: "skip" });
  assert.deepEqual([formatOf(dataset).format.name, formatOf(dataset).compression], ["saved-dataset", "zlib"]);
  await repair(copy, dataset);
  assert.deepEqual([(await open(copy)).compression, toPlain(await collect(await open(copy)))], ["zlib", [1n, 2n]]);
});

test("never replaces its input, and needs a dataset that skips damage", async (t) => {
  const path = join(folderWith(t, { damaged }), "damaged");
  const replacing = repair(path, await open(path, { onDamage: "skip" }), { overwrite: true });
  await assert.rejects(replacing, { reason: "replaces-input" });
  await assert.rejects(repair(`${path}2`, await open(path)), { code: "invalid-argument", field: "dataset" });
});
