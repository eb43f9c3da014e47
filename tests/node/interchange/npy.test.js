// The format "npy". That NumPy reads the files is checked in tests/oracle.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, tensor, toNpy, writeDataset, writeTfRecord } from "tfdata-wasm";
import { loadSchema } from "tfdata-wasm/schema";
import { output, scratchFolder, tfdata } from "../../support/command.js";

const cwd = scratchFolder();
const at = (...names) => join(cwd, ...names);
const format = "npy";

function assertArrays(folder, arrays) {
  const names = Object.keys(arrays).map((name) => `${name}.npy`);
  assert.deepEqual(readdirSync(at(folder)), names.toSorted());
  for (const [name, array] of Object.entries(arrays))
    assert.ok(readFileSync(at(folder, `${name}.npy`)).equals(toNpy(array)), name);
}

test("a stream that is too large for the buffer is converted, although its fields change", async () => {
  const [count, width] = [40, 1 << 20];
  function* elements() {
    for (let index = 0; index < count; index++) {
      const late = index === count - 1 && { late: tensor(["the", "end"]) };
      yield { pixels: tensor(new Uint8Array(width).fill(index)), ...late };
    }
  }
  await writeDataset(at("stream"), elements(), { format });
  const pixels = new Uint8Array(count * width).map((_, position) => position / width);
  assertArrays("stream", {
    pixels: tensor(pixels, { shape: [count, width] }),
    "late.values": tensor(["the", "end"]),
    "late.row_splits": tensor([...Array(count).fill(0n), 2n]),
  });
});

test("nested lists are dimensions, and the fields of a list's objects are arrays", async () => {
  const row = (x) => ({
    x,
    grid: [[1n], [2n]],
    steps: [{ reward: 0.5 }, { reward: 1.5 }],
  });
  await writeDataset(at("nested"), [row(1n), row(2.5)], { format });
  const twice = (value) => [value, value];
  assertArrays("nested", {
    x: tensor(Float64Array.of(1, 2.5)),
    grid: tensor(twice([[1n], [2n]])),
    "steps.reward": tensor(twice([0.5, 1.5]), { dtype: "float64" }),
  });
});

test("a message has an array for each path, which is a vector if it leads through a list", async () => {
  const text = `syntax = "proto3";
    message Box { repeated int32 corners = 1; }
    message Scene { string name = 1; repeated Box boxes = 2; map<string, float> scores = 3; }`;
  const schema = await loadSchema(new Map([["scene.proto", text]]));
  const records = schema.messageType("Scene");
  const scenes = [
    { name: "a", boxes: [{ corners: [1, 2] }, { corners: [3] }], scores: { cat: 0.5 } },
    { name: "bc", boxes: [], scores: { cat: 2 } },
  ];
  await writeTfRecord(at("scenes"), scenes, { records });
  const { notes } = await writeDataset(at("messages"), await open(at("scenes"), { records }), { format });
  assertArrays("messages", {
    name: tensor(["a", "bc"]),
    "boxes.corners.values": tensor(Int32Array.of(1, 2, 3)),
    "boxes.corners.row_splits": tensor([0n, 3n, 3n]),
    "scores.cat": tensor([0.5, 2]),
  });
  assert.match(notes[0], /the lengths differ in boxes\.corners/);
});

test("separate splits get the same arrays", async () => {
  const splits = { a: [{ x: tensor([1n]) }], b: [{ x: tensor([2n, 3n]) }, { x: tensor([4n, 5n]) }] };
  await writeDataset(at("splits"), splits, { format });
  assertArrays("splits/a", { "x.values": tensor([1n]), "x.row_splits": tensor([0n, 1n]) });
  assertArrays("splits/b", { "x.values": tensor([2n, 3n, 4n, 5n]), "x.row_splits": tensor([0n, 2n, 4n]) });
});

test("what one array cannot hold is refused with its element and its field", async () => {
  for (const [values, message] of [
    [[1n, 2n, null], /^element 2: x: it is missing,/],
    [[undefined, 1n], /x: it is missing/],
    [[[1n], [2n], ["a"]], /^element 2: x: it is string \[1\], but was int64 \[1\] before/],
    [[tensor([[1]]), tensor([[1, 2]])], /^element 1: x: it is float32 \[1, 2\], but was float32 \[1, 1\] before/],
    [[[1n], [1n, null]], /^element 1: x: it has a list with a missing value/],
    [[[[1n]], [[1n], []]], /^element 1: x: it has steps of different kinds or lengths/],
    [[1.5, 2n ** 53n + 1n], /x: .*9007199254740993/],
  ]) {
    const elements = values.map((x) => ({ x }));
    await assert.rejects(writeDataset(at("no"), elements, { format }), { field: "x", message });
    assert.ok(!existsSync(at("no")));
  }
});

test("the command reads standard input, and says which fields have two files or none", async () => {
  await writeTfRecord(at("rows"), [
    { x: [1n], none: null },
    { x: [2n, 3n], none: null },
  ]);
  const input = readFileSync(at("rows"));
  const { stderr } = await tfdata(["convert", "-", "piped", "--to", "npy"], { cwd, input });
  assert.match(stderr, /^note: the lengths differ in x, so/m);
  assert.match(stderr, /^warning: none has no values, so it has no file/m);
  assertArrays("piped", { "x.values": tensor([1n, 2n, 3n]), "x.row_splits": tensor([0n, 1n, 3n]) });
  await output(["convert", "-", "text", "--to", "npy"], { cwd, input: '{"a":[1,2]}\n{"a":[3,4]}\n' });
  assertArrays("text", { a: tensor(BigInt64Array.of(1n, 2n, 3n, 4n), { shape: [2, 2] }) });
});
