import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { saveDataset, tensor, writeTfRecord } from "tfdata-wasm";
import { loadSchema } from "tfdata-wasm/schema";
import { fixture, output, scratchFolder } from "../support/command.js";
import { JPEG, PNG } from "../support/pictures.js";
import { askPython } from "./python.js";

const cwd = scratchFolder();
const run = (line, ...more) => output([...line.split(" "), ...more], { cwd });

const columns = { id: [0, 1, 2, 3], name: ["a", "b", "é", ""], tokens: [[], [1], [1, 2], [1, 2, 3]] };
const rows = columns.id.map((id) => ({
  id: BigInt(id),
  name: columns.name[id],
  tokens: BigInt64Array.from(columns.tokens[id], BigInt),
}));
await writeTfRecord(join(cwd, "rows"), rows);
await writeTfRecord(
  join(cwd, "photos"),
  [JPEG, PNG].map((image, label) => ({ image: [image], label: BigInt(label) })),
);
await saveDataset(join(cwd, "typed"), [
  {
    a: tensor([[1]], { dtype: "uint8" }),
    b: tensor(true),
    c: tensor(1, { dtype: "float16" }),
    d: tensor(2n ** 63n, { dtype: "uint64" }),
    e: tensor(Uint8Array.of(255), { dtype: "string" }),
  },
]);
const protos = fixture("../schemas");
const Frame = (await loadSchema(join(protos, "cars/frame.proto"), { includes: [protos] })).messageType("Frame");
await writeTfRecord(
  join(cwd, "frames"),
  [{ timestampMicros: 5, cameras: [{ name: "a", attached: [{ name: "b" }] }], labels: { 7: "car" } }],
  { records: Frame },
);

await run("convert rows shards --to parquet --shards 3");
await writeTfRecord(join(cwd, "one-row"), [{ id: 1n, text: "a", other: 2n }]);
const declared = "--select id,text --parse id=int64[] --parse text=string[?]:utf8 --parse other=int64[]";
await run(`convert one-row full-part.parquet --shard 0/2 ${declared}`);
await run(`convert one-row empty-part.parquet --shard 1/2 ${declared}`);
await run("convert typed typed.parquet");
await run(
  "convert frames frames.parquet --records Frame --proto",
  join(protos, "cars/frame.proto"),
  "--proto-path",
  protos,
);
await run("convert photos pictures --to pictures");
await run("convert rows plain.jsonl --plain");
await run("index rows rows.idx");
const loaded = askPython("load_exports.py", cwd, {
  HF_HUB_OFFLINE: "1",
  HF_DATASETS_OFFLINE: "1",
  HF_HOME: join(cwd, "cache"),
});

test("Hugging Face datasets loads Parquet shards and pictures, offline", () => {
  assert.deepEqual(loaded.parquet, columns);
  assert.deepEqual(loaded.pictures, [
    ["JPEG", 0],
    ["PNG", 1],
  ]);
});

test("a part with no elements has the declared columns, like the other parts", () => {
  const types = { id: "int64", text: "list<element: string>" };
  assert.deepEqual(loaded.parts, [
    { rows: 1, types },
    { rows: 0, types },
  ]);
});

test("Parquet keeps dtypes, and the nesting of messages", () => {
  assert.deepEqual(loaded.types, {
    a: "list<element: list<element: uint8>>",
    b: "bool",
    c: "halffloat",
    d: "uint64",
    e: "binary",
  });
  const [{ timestampMicros, cameras, labels }] = loaded.messages;
  assert.deepEqual([timestampMicros, cameras[0].attached[0].name, labels], [5, "b", [{ key: 7, value: "car" }]]);
});

test("pyarrow and pandas read plain JSON", () => {
  assert.deepEqual([loaded.pyarrow, loaded.pandas], [columns, columns]);
});

test("the tfrecord package divides a file by its index", () => {
  assert.deepEqual(loaded.indexed, [
    [0, 1],
    [2, 3],
  ]);
});
