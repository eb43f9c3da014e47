// Arrow JS reads the stream here. pyarrow compares it with TensorFlow's values in tests/tools.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tableFromIPC } from "apache-arrow";
import { exportDataset, open, tensor, toPlain, writeTfRecord } from "tfdata-wasm";
import { loadSchema } from "tfdata-wasm/schema";
import { fixture, output, scratchFolder } from "../../support/command.js";
import { collect } from "../../support/corpus.js";

const cwd = scratchFolder();
const bytesOf = async (source) =>
  new Uint8Array(await new Response(exportDataset(source, { format: "arrow" })).arrayBuffer());
const tableOf = async (source) => tableFromIPC(await bytesOf(source));
const typesOf = ({ schema }) => Object.fromEntries(schema.fields.map(({ name, type }) => [name, String(type)]));
const rowsOf = (table) => table.toArray().map(plain);

/** Arrow's vectors and rows as arrays and objects. */
function plain(value) {
  const json = value?.toJSON?.() ?? value;
  if (Array.isArray(json)) return json.map(plain);
  if (typeof json !== "object" || json === null || json instanceof Uint8Array) return json;
  return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, plain(item)]));
}

await writeTfRecord(join(cwd, "rows"), [
  { id: 2n ** 60n + 1n, score: Float32Array.of(0.5, 1.5), name: "é" },
  { id: 2n, score: Float32Array.of() },
]);

test("features become scalars, lists and nulls, with none of the engine's metadata", async () => {
  const bytes = await bytesOf(await open(join(cwd, "rows")));
  assert.deepEqual(typesOf(tableFromIPC(bytes)), { id: "Int64", name: "Utf8", score: "List<Float32>" });
  assert.deepEqual(rowsOf(tableFromIPC(bytes)), [
    { id: 2n ** 60n + 1n, name: "é", score: [0.5, 1.5] },
    { id: 2n, name: null, score: [] },
  ]);
  assert.ok(!Buffer.from(bytes).includes("tfdata:"));
});

test("the command writes the same stream for the extension .arrow", async () => {
  await output(["convert", "rows", "rows.arrow"], { cwd });
  assert.deepEqual(new Uint8Array(readFileSync(join(cwd, "rows.arrow"))), await bytesOf(await open(join(cwd, "rows"))));
});

test("episodes keep their nesting", async () => {
  const episodes = await open(fixture("../tfds/episodes"), { split: "train", select: ["steps"] });
  const [rows, elements] = [rowsOf(await tableOf(episodes)), await collect(episodes)];
  assert.ok(rows.length > 1);
  for (const key of ["reward", "action", "is_first", "tokens"]) {
    assert.deepEqual(
      rows.map(({ steps }) => steps[key]),
      elements.map(({ steps }) => toPlain(steps[key])),
    );
  }
});

test("a list of objects stays a list of structs", async () => {
  const episodes = [{ steps: [{ reward: 0.5, seen: { x: [1, 2] } }, { reward: 1 }] }, { steps: [] }];
  assert.deepEqual(rowsOf(await tableOf(episodes)), [
    {
      steps: [
        { reward: 0.5, seen: { x: [1, 2] } },
        { reward: 1, seen: null },
      ],
    },
    { steps: [] },
  ]);
});

test("JSON lines keep their types and their nesting in every table", async () => {
  const lines = '{"id":5,"one":[5],"ok":true,"m":{"x":0.1},"empty":{},"steps":[{"r":1}]}\n';
  const dataset = await open(new Blob([lines]));
  const text = (options) => new Response(exportDataset(dataset, options)).text();
  assert.deepEqual(rowsOf(await tableOf(dataset)), [
    { id: 5n, one: [5n], ok: true, m: { x: 0.1 }, empty: true, steps: [{ r: 1n }] },
  ]);
  assert.equal(await text({ plain: true }), lines);
  assert.equal(await text({ format: "csv" }), 'id,one,ok,m.x,empty,steps\n5,"[5]",true,0.1,"{}","[{""r"":1}]"\n');
});

test("an element that is not a dict is the column value, and dtypes are widened", async () => {
  const table = await tableOf([[tensor([[1.5]], { dtype: "bfloat16" }), tensor(true)]]);
  assert.deepEqual(typesOf(table), { value: "Struct<{0:List<List<Float32>>, 1:Bool}>" });
  assert.deepEqual(rowsOf(table), [{ value: { 0: [[1.5]], 1: true } }]);
});

test("a message that holds its own type has typed columns as deep as it goes", async () => {
  const text = `syntax = "proto3"; message Mark {}
    message Node { map<sint32, string> names = 1; optional float weight = 2; Mark mark = 3; repeated Node nodes = 4; }`;
  const Node = (await loadSchema(new Map([["node.proto", text]]))).messageType("Node");
  await writeTfRecord(join(cwd, "nodes"), [{ mark: {}, nodes: [{ names: { [-7]: "a" } }] }, {}], { records: Node });
  const table = await tableOf(await open(join(cwd, "nodes"), { records: Node }));
  assert.match(typesOf(table).nodes, /^List<Struct<{names:List<Struct<{key:Int32, value:Utf8}>>, weight:Float32/);
  assert.deepEqual(rowsOf(table), [
    { names: [], weight: null, mark: true, nodes: [{ names: [{ key: -7, value: "a" }], weight: null, mark: null }] },
    { names: [], weight: null, mark: null, nodes: [] },
  ]);
});

test("a change of rank is refused, even to a list of one value", async () => {
  const error = { code: "unsupported", field: "[0]", record: 1, message: /a list here, but int64 earlier/ };
  await assert.rejects(bytesOf([[tensor(1n)], [tensor([1n])]]), error);
});

test("a stream of our own JSON lines needs no declarations", async () => {
  const line = '{"context":{"name":["a"]},"featureLists":{"steps":[[1],[2]]}}\n';
  const [{ featureLists }] = rowsOf(await tableOf(await open(new Blob([line]).stream())));
  assert.deepEqual(featureLists, { steps: [[1n], [2n]] });
});

test("a stream needs declared features", async () => {
  const stream = (options) => open(new Blob([readFileSync(join(cwd, "rows"))]).stream(), options);
  const features = { id: { dtype: "int64", shape: [] } };
  await assert.rejects(bytesOf(await stream()), { reason: "features-needed" });
  const table = await tableOf(await stream({ features }));
  assert.deepEqual(rowsOf(table), [{ id: 2n ** 60n + 1n }, { id: 2n }]);
});
