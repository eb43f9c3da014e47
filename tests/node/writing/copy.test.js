import assert from "node:assert/strict";
import { test } from "node:test";
import { TensorSpecProto, open, saveDataset, toTfRecord } from "tfdata-wasm";
import { collect, datasetCase, datasetCases, digestOf, expectedDigest, lineOf, linesOf } from "../../support/corpus.js";
import { COMPRESSIONS, randomDataset, randomRows } from "../../support/random-datasets.js";
import { readPlain, invalidArgument } from "../../support/writing.js";

async function rewritten(elements, options) {
  if (options.records) {
    const bytes = await new Response(toTfRecord(elements, options)).arrayBuffer();
    return open(bytes, { records: options.records });
  }
  const files = new Map();
  await saveDataset(files, elements, options);
  return open(files);
}

for (const [index, source] of datasetCases()
  .filter(({ error }) => !error)
  .entries()) {
  test(`${source.name} is the same when copied by columns, and by elements`, async () => {
    const dataset = await open(source.path);
    const options = { records: source.records, compression: COMPRESSIONS[index % 4], shards: 1 + (index % 3) };
    const copy = await rewritten(dataset, options);
    const byElements = await rewritten(await collect(dataset), { ...options, spec: dataset.spec });
    for (const result of [copy, byElements]) {
      assert.equal(digestOf(await linesOf(result), source.ordered !== false), expectedDigest(source));
      if (source.spec) assert.deepEqual(result.spec, source.spec);
    }
    // A record that has a feature name twice is copied as it is, and so is warned of again.
    const reasonsOf = ({ warningDetails }) => warningDetails.map(({ reason }) => reason);
    assert.deepEqual(reasonsOf(copy), source.name === "tfrecord-unpacked" ? ["duplicate-feature"] : []);
    assert.deepEqual(byElements.warnings, []);
  });
}

test("random datasets and rows come back as they were, and again when copied", async () => {
  for (let seed = 0; seed < 150; seed++) {
    for (const { elements, options } of [randomDataset(seed), randomRows(seed)]) {
      const first = await rewritten(elements, options);
      const second = await rewritten(first, { ...options, spec: undefined });
      assert.deepEqual(await linesOf(first), elements.map(lineOf), `seed ${seed}`);
      assert.deepEqual(await linesOf(second), elements.map(lineOf), `seed ${seed}`);
      assert.deepEqual(second.spec, options.spec ?? null, `seed ${seed}`);
    }
  }
});

test("only what was selected is copied", async () => {
  for (const name of ["save-nested", "tfrecord-example", "tfrecord-sequence-example"]) {
    const { path, records } = datasetCase(name);
    const first = await (await open(path)).get(0);
    const select = Object.keys(first.featureLists ?? first).slice(-1);
    const dataset = await open(path, { select });
    const copy = await rewritten(dataset, { records });
    assert.deepEqual([await linesOf(copy), copy.spec], [await linesOf(dataset), dataset.spec]);
  }
});

test("messages are written by their type, and a dataset of them is copied as its bytes", async () => {
  const messages = [TensorSpecProto.create({ name: "x" }), TensorSpecProto.create({ dtype: "DT_BOOL" })];
  const dataset = await rewritten(messages, { records: TensorSpecProto });
  assert.deepEqual(await collect(dataset), messages);
  assert.deepEqual(await readPlain(toTfRecord(dataset), { records: "bytes" }), ["\n\x01x", "\x18\n"]);
  const saved = await rewritten(dataset, {});
  assert.deepEqual(await readPlain(toTfRecord(saved), { records: "bytes" }), ["\n\x01x", "\x18\n"]);
});

test("Examples become a saved dataset only if every row has the same features", async () => {
  const alike = await open(await new Response(toTfRecord([{ a: [1n] }, { a: [2n, 3n] }])).blob());
  const { spec } = await rewritten(alike, {});
  assert.deepEqual(spec, { kind: "dict", fields: { a: { kind: "tensor", dtype: "int64", shape: [null] } } });
  const unlike = await open(toTfRecord([{ a: 1n }, { a: 1n, b: 2n }]));
  await assert.rejects(saveDataset(new Map(), unlike), invalidArgument(/^element 1: b: .*would be lost/));
});
