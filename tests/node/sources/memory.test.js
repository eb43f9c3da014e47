import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";
import { open, toPlain, toTfRecord } from "tfdata-wasm";
import { filesBelow, numberedRecords, numbersIn, numbersOf, range } from "../../support/numbered.js";

const bytes = numberedRecords(3500);
const SAVED = join(import.meta.dirname, "../../fixtures/datasets/save-three-shards/dataset");

async function plainElements(source) {
  const elements = [];
  for await (const element of await open(source)) elements.push(toPlain(element));
  return elements;
}

test("bytes in any wrapping can be read again and again", async () => {
  const padded = Buffer.concat([Buffer.alloc(4), bytes, Buffer.alloc(4)]);
  const foreign = runInNewContext(`new ArrayBuffer(${bytes.length})`);
  new Uint8Array(foreign).set(bytes);
  const sources = [
    bytes,
    foreign,
    new DataView(padded.buffer, 4, bytes.length),
    new Uint32Array(padded.buffer, 4, bytes.length / 4),
    new Blob([bytes]),
    URL.createObjectURL(new Blob([bytes])),
  ];
  for (const source of sources) {
    const dataset = await open(source);
    assert.equal(dataset.files[0].size, bytes.length);
    assert.deepEqual([await numbersOf(dataset), await numbersOf(dataset)], [range(3500), range(3500)]);
  }
});

test("a buffer that is transferred away is an error, not an empty file", async () => {
  const copy = new Uint8Array(bytes);
  const dataset = await open(copy);
  structuredClone(copy, { transfer: [copy.buffer] });
  await assert.rejects(numbersOf(dataset), { code: "io", message: /transferred/ });
});

test("an array is shards in its own order", async () => {
  const [first, second] = [numberedRecords(2), numberedRecords(2, { first: 2 })];
  const dataset = await open([new File([second], "b"), new File([first], "a"), first]);
  assert.deepEqual(await numbersOf(dataset), [2, 3, 0, 1, 0, 1]);
  assert.deepEqual(
    dataset.files.map(({ path }) => path),
    ["b", "a", "[2]"],
  );
});

test("a Map, or files with relative paths, are a folder", async () => {
  const expected = await plainElements(SAVED);
  assert.ok(expected.length > 3);
  const read = (path) => readFileSync(join(SAVED, path));
  const mapOf = (entry) => new Map(filesBelow(SAVED).map(entry));
  const picked = (key) =>
    filesBelow(SAVED).map((path) => Object.assign(new File([read(path)], "x"), { [key]: `/runs/train/${path}` }));
  const sources = [
    mapOf((path) => [path, read(path)]),
    mapOf((path) => [`./train/${path}`, new Blob([read(path)])]),
    mapOf((path) => [path.replaceAll("/", "\\"), pathToFileURL(join(SAVED, path))]),
    picked("webkitRelativePath"),
    picked("relativePath").reverse(),
  ];
  for (const source of sources) assert.deepEqual(await plainElements(source), expected);
});

test("a folder of shards in a Map is put in order, past its litter", async () => {
  const shards = new Map([
    ["part-10", numberedRecords(1, { first: 1 })],
    [".DS_Store", Buffer.from("litter")],
    ["part-9", numberedRecords(1)],
  ]);
  assert.deepEqual(await numbersIn(shards), [0, 1]);
});

test("what is no source is named", async () => {
  const cases = [
    [undefined, /undefined/],
    [42, /Number/],
    [{ path: "x" }, /Object/],
    ["", /empty/],
    [[], /empty/],
    [Promise.resolve(bytes), /Await/],
    ["ftp://127.0.0.1/train", /https/],
    ["http://", /not a URL/],
    [new Map([["../x", bytes]]), /inside the folder/],
    [new Map([["x", "text"]]), /"x" must map to/],
    [new Map(Object.entries({ "a/b": bytes, "./a//b": bytes })), /twice/],
    [[SAVED, SAVED], /is a folder/],
  ];
  for (const [source, message] of cases) {
    await assert.rejects(open(source), { name: "TfDataError", code: "invalid-argument", message });
  }
});

test("a file can be given a path, and files in different folders are joined as shards", async () => {
  const content = await new Response(toTfRecord([{ id: 1n }])).blob();
  const paths = ["b/data.tfrecord", "a/data.tfrecord"];
  const dataset = await open(paths.map((path) => ({ path, content })));
  assert.deepEqual([dataset.files.map((file) => file.path), await dataset.count()], [paths, 2]);
});
