// One inferred schema serves every shard, and refuses the elements that it does not describe.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { diffDatasets, inferSchema, open, writeDataset, writeTfRecord } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { assertFails, fixture, output, scratchFolder } from "../../support/command.js";

const cwd = scratchFolder();
const at = (name) => join(cwd, name);
const formats = [parquet];
const examples = (name, ...rows) => writeTfRecord(at(name), rows).then(() => at(name));
const text = (name, ...lines) => (writeFileSync(at(name), lines.join("\n")), at(name));

// Each second file alone would get other columns than both together.
const INPUTS = {
  examples: [
    await examples("a", { id: 1n, tags: ["x", "y"], data: Uint8Array.of(255), rare: 5n }),
    await examples("b", { id: 2n, tags: ["z"], data: "text" }),
  ],
  csv: [text("a.csv", "id,score,name", "1,0.5,007"), text("b.csv", "id,score,name", "2,3,7")],
  jsonl: [text("a.jsonl", '{"id":1,"score":0.5,"box":{"x":[1,2]}}'), text("b.jsonl", '{"id":2,"score":3}')],
};

async function bytesOf(dataset, options) {
  const parts = [];
  await writeDataset(new WritableStream({ write: (bytes) => void parts.push(bytes.slice()) }), dataset, {
    ...options,
    formats,
  });
  return Buffer.concat(parts);
}

for (const [name, paths] of Object.entries(INPUTS)) {
  test(`every shard of ${name} gets the columns of the whole`, async () => {
    const schema = JSON.parse(JSON.stringify(await inferSchema(await open(paths))));
    const shard = (index) => open(paths, { shard: { index, count: 2 } });
    const whole = await open(await bytesOf(await open(paths), { format: "parquet" }), { formats });
    for (const index of [0, 1]) {
      const part = await open(await bytesOf(await shard(index), { format: "parquet", schema }), { formats });
      assert.deepEqual(part.spec, whole.spec);
      assert.deepEqual(await part.get(0), await whole.get(index));
    }
    // A file that is opened by itself has no other way to know them.
    const header = async (dataset, options) =>
      String(await bytesOf(dataset, { format: "csv", ...options })).split("\n")[0];
    assert.equal(await header(await open(paths[1]), { schema }), await header(await open(paths)));
  });
}

test("with the schema of the whole, the whole is written as it is without", async () => {
  const tfds = await open(fixture("../tfds/episodes"), { split: "train" });
  for (const dataset of [tfds, ...(await Promise.all(Object.values(INPUTS).map((paths) => open(paths))))]) {
    const schema = await inferSchema(dataset);
    for (const format of ["parquet", "arrow", "jsonl", "csv"])
      assert.deepEqual(await bytesOf(dataset, { format, schema }), await bytesOf(dataset, { format }), format);
  }
});

test("the shards of a TFDS output get the same features", async () => {
  const paths = [await examples("c", { id: 1n, tags: ["x", "y"] }), await examples("d", { id: 2n, tags: ["z"] })];
  const schema = await inferSchema(await open(paths));
  const features = [];
  for (const index of [0, 1]) {
    const [folder, shard] = [new Map(), await open(paths, { shard: { index, count: 2 } })];
    await writeDataset(folder, shard, { format: "tfds", schema });
    features.push(String(Buffer.from(folder.get("1.0.0/features.json"))));
    assert.ok((await diffDatasets(await open(folder), shard)).equal);
  }
  assert.equal(features[0], features[1]);
});

const MISFITS = [
  [
    "a new feature",
    "examples",
    await examples("e", { id: 1n }, { id: 2n, extra: 1n }),
    /record 1.*extra: the schema has no such field/,
  ],
  ["another kind", "examples", await examples("f", { id: "one" }), /id: has string values, but the schema has int64/],
  ["another length", "examples", await examples("g", { id: 1n }, { id: [1n, 2n] }), /record 1.*id: has the length 2/],
  ["a new column", "csv", text("c.csv", "id,extra", "1,2"), /extra: the schema has no such column/],
  ["a float among integers", "csv", text("d.csv", "id", "1", "1.5"), /line 3.*"1.5" is not of the dtype int64/],
  [
    "a new key",
    "jsonl",
    text("c.jsonl", '{"id":1}', '{"id":1,"box":{"y":1}}'),
    /line 2.*box.y: the schema has no such/,
  ],
  ["text among numbers", "jsonl", text("d.jsonl", '{"id":"one"}'), /id: has string values/],
];
for (const [title, input, path, message] of MISFITS) {
  test(`${title} does not fit`, async () => {
    const schema = await inferSchema(await open(INPUTS[input]));
    for (const format of ["parquet", "csv", "tfrecord"])
      await assert.rejects(bytesOf(await open(path), { format, schema }), { message });
  });
}

test("a schema that was edited, or is none, is refused", async () => {
  const dataset = await open(INPUTS.examples);
  const edited = JSON.parse(JSON.stringify(await inferSchema(dataset)).replace("int64", "int8"));
  for (const schema of [edited, {}, "schema.json"])
    await assert.rejects(bytesOf(dataset, { format: "arrow", schema }), { reason: "invalid-schema" });
});

test("tfdata schema prints the file that --schema takes", async () => {
  const json = await output(["schema", "a", "b", "--drop", "data"], { cwd });
  writeFileSync(at("schema.json"), Buffer.from(`\ufeff${json}`, "utf16le"));
  const task = ["convert", "a", "b", "-", "--to", "csv", "--shard", "1/2", "--schema"];
  assert.equal(await output([...task, "schema.json", "--drop", "data"], { cwd }), 'id,rare,tags\n2,,"[""z""]"\n');
  await assertFails([...task, "schema.json"], 1, /data: the schema has no such field.*--schema/, { cwd });
  await assertFails([...task, "a.csv"], 2, /a.csv is not JSON/, { cwd });
});
