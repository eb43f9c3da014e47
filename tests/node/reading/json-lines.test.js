// JSON lines as a dataset.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { exportDataset, open, tensor, toPlain } from "tfdata-wasm";
import { assertFails, fixture, output, tfdata } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { serveFiles } from "../../support/file-server.js";
import { folderWith, range } from "../../support/numbered.js";
import { idFile } from "./files.js";

const opened = (text, options) => open(new Blob([text]), options);
const read = async (text, options) => collect(await opened(text, options));
const numbered = (start, end) =>
  range(end - start, start)
    .map((id) => `{"id":${id},"text":"row ${id}"}\n`)
    .join("");
const idsIn = async (dataset) => (await collect(dataset)).map(({ id }) => Number(id.data[0]));
const doubles = (values, shape) => tensor(values, { dtype: "float64", shape });

describe("an element", () => {
  test("keeps its scalars and its nesting, and a missing value is null", async () => {
    assert.deepEqual(await read('{"a":1,"m":{"b":[0.1],"ok":true}}\n{"s":"é","m":{"ok":null}}'), [
      { a: tensor(1n), m: { b: doubles([0.1]), ok: tensor(true) }, s: null },
      { a: null, m: { b: null, ok: null }, s: tensor("é") },
    ]);
  });

  test("has dense tensors where the inner lists always have one length, and otherwise ragged ones", async () => {
    const [first, second] = await read('{"box":[[1,2],[3,4]],"r":[[1],[2,3]]}\n{"box":[],"r":[[4]]}');
    const ragged = (values, splits) => ({ kind: "ragged", values: tensor(values), rowSplits: [tensor(splits)] });
    assert.deepEqual(first, {
      box: tensor([1n, 2n, 3n, 4n], { shape: [2, 2] }),
      r: ragged([1n, 2n, 3n], [0n, 1n, 3n]),
    });
    assert.deepEqual(second, { box: tensor([], { dtype: "int64", shape: [0, 2] }), r: ragged([4n], [0n, 1n]) });
  });

  test("has an object of sequences for a list of objects", async () => {
    assert.deepEqual(toPlain(await (await open(fixture("../conversions/chat.jsonl"))).get(0)), {
      messages: { role: ["user"], content: ["hi"] },
      meta: { a: 1n },
    });
    const [{ steps }] = await read('{"steps":[{"x":[1],"y":1},{"x":[2,3]}]}');
    assert.deepEqual(toPlain(steps), { x: [[1n], [2n, 3n]], y: [1n, null] });
  });

  test("has one dtype for a key in every batch, and no integer is rounded for it", async () => {
    const rows = await read(
      `${'{"x":1,"u":1}\n'.repeat(3000)}{"x":0.5,"u":18446744073709551615}\n{"x":9007199254740993}`,
    );
    assert.deepEqual(rows[0], { x: doubles(1), u: tensor(1n, { dtype: "uint64" }) });
    assert.deepEqual([rows[3000].u.data[0], rows[3001].x], [2n ** 64n - 1n, tensor(2n ** 53n + 1n)]);
    await assert.rejects(read('{"x":18446744073709551617}'), { message: /^line 1: x: .* more than 64 bits/ });
  });

  test("follows declared dtypes and shapes, or a spec", async () => {
    const features = { "m.t": "float32", p: { dtype: "uint8", shape: [2, 2] } };
    assert.deepEqual(await read('{"m":{"t":1700000000.5},"p":[1,2,3,4],"k":1}', { features }), [
      { m: { t: tensor(1700000000.5) }, p: tensor(Uint8Array.of(1, 2, 3, 4), { shape: [2, 2] }), k: tensor(1n) },
    ]);
    const spec = { kind: "tuple", items: [{ kind: "tensor", dtype: "int8", shape: [] }] };
    const dataset = await opened("[1]\n", { spec });
    assert.deepEqual([dataset.spec, await collect(dataset)], [spec, [[tensor(1, { dtype: "int8" })]]]);
  });

  test("is printed as the line that it came from", async () => {
    const text = '{"a":null,"l":[{"x":[[],[1]]},null],"b":{"$base64":"/w=="}}\n{"l":[],"b":"x","f":{"$float":"NaN"}}\n';
    assert.equal(await new Response(exportDataset(await opened(text))).text(), text);
  });
});

test("every source works, plain or gzipped", async (t) => {
  for (const encode of [Buffer.from, gzipSync]) {
    const files = { "a-1.jsonl": encode(numbered(0, 2)), "a-2.jsonl": encode(numbered(2, 3)) };
    const [folder, all] = [folderWith(t, files), encode(numbered(0, 3))];
    const { url } = await serveFiles(t, { all });
    for (const source of [folder, join(folder, "a-*"), `${url}all`, all, new Blob([all]).stream()]) {
      const dataset = await open(source);
      const expected = ["jsonl", encode === gzipSync ? "gzip" : "none", [0, 1, 2]];
      assert.deepEqual([dataset.kind, dataset.compression, await idsIn(dataset)], expected);
    }
  }
});

test("a JSON document is no dataset, and text beside TFRecord shards is passed over", async (t) => {
  const folder = folderWith(t, {
    "dataset_info.json": '{"name":"a"}',
    "a.json": '{\n"a": 1\n}',
    "b.jsonl": '[{"a":1}]',
  });
  await assert.rejects(open(join(folder, "dataset_info.json")), { code: "incomplete", reason: "part-of-dataset" });
  for (const name of ["a.json", "b.jsonl"])
    await assert.rejects(open(join(folder, name)), { code: "unknown-format", reason: "json-text" });
  const mixed = await open(folderWith(t, { data: idFile(0, 3), "labels.csv": "a,b\n1,2\n" }));
  assert.deepEqual([mixed.kind, await mixed.count()], ["tfrecord", 3]);
});

test("selections, shards and get work, and get reads little after one pass", async (t) => {
  const text = numbered(0, 50_000);
  for (const bytes of [Buffer.from(text), gzipSync(text)]) {
    const dataset = await open(bytes);
    assert.deepEqual(await idsIn(dataset.filter("id > 49997")), [49998, 49999]);
    for (const index of [49_999, 0, 31_234]) assert.equal(toPlain(await dataset.get(index)).text, `row ${index}`);
    assert.deepEqual((await idsIn(dataset.slice(0, 5).shuffle({ seed: 1 }))).sort(), [0, 1, 2, 3, 4]);
    const shard = await open(bytes, { shard: { index: 1, count: 3 } });
    assert.deepEqual([await shard.count(), toPlain(await shard.get(10_000)).id], [16_667, 30_001n]);
  }
  let sliced = 0;
  const blob = new Blob([text]);
  const slice = blob.slice.bind(blob);
  t.mock.method(blob, "slice", (start, end) => ((sliced += Math.min(end, blob.size) - start), slice(start, end)));
  const dataset = await open(blob);
  await dataset.get(-1);
  sliced = 0;
  await dataset.get(40_000);
  assert.ok(sliced > 0 && sliced < text.length / 4, `${sliced}`);
});

test("damage is an error with its line, or is skipped", async () => {
  const text = `${numbered(0, 2)}\n{"id":\n${numbered(2, 3)}`;
  await assert.rejects((await opened(text)).count(), { code: "malformed", message: /^line 4, column 7: / });
  const dataset = await opened(text, { onDamage: "skip" });
  assert.deepEqual([await idsIn(dataset), toPlain(await dataset.get(2)).id], [[0, 1, 2], 2n]);
  const { ok, count, problems } = await (await opened(text)).verify();
  assert.deepEqual([ok, count, problems.length], [false, 3, 1]);
  const cut = gzipSync(numbered(0, 5000)).subarray(0, -100);
  await assert.rejects((await open(cut)).count(), { code: "truncated" });
});

test("the reading commands take JSON lines", async (t) => {
  const input = '{"m":{"b":[1,2]}}\n{"m":{"b":[]}}\n{}\n';
  const cwd = folderWith(t, { "rows.jsonl": input });
  const run = (...args) => output(args, { cwd, input });
  for (const path of ["rows.jsonl", "-"]) {
    assert.equal(await run("count", path, "--where", "len(m.b) > 0"), "1\n");
    assert.equal(await run("cat", path), input);
    assert.equal(JSON.parse(await run("stats", "--json", path)).count, 3);
    assert.equal(JSON.parse(await run("verify", "--json", path)).ok, true);
    const { kind, count } = JSON.parse(await run("info", "--json", path));
    assert.deepEqual([kind, count], ["jsonl", 3]);
  }
  const { stderr } = await tfdata(["head", "rows.jsonl", "--select", "m,nope"], { cwd });
  assert.match(stderr, /^warning: .*"nope".*\n$/);
  await assertFails(["count", "rows.jsonl", "--kind", "json"], 2, /kind.*"jsonl", "csv"/, { cwd });
});

describe("converting", () => {
  const convert = (input, to, ...flags) => tfdata(["convert", "-", "-", "--to", to, ...flags], { input });

  test("a list of objects becomes one feature or one component for each key", async (t) => {
    const cwd = folderWith(t);
    const converted = async (to) => {
      await output(["convert", fixture("../conversions/chat.jsonl"), to, "--to", to], { cwd });
      return toPlain(await (await open(join(cwd, to))).get(0));
    };
    assert.deepEqual(await converted("tfrecord"), {
      "messages/content": ["hi"],
      "messages/role": ["user"],
      "meta/a": [1n],
    });
    assert.deepEqual((await converted("saved-dataset")).messages, { content: ["hi"], role: ["user"] });
  });

  test("JSON lines keep their tags, and values of any mixture of types", async () => {
    const input = '{"e":{"$empty":"string"},"k":null,"x":0.5}\n{"x":9007199254740993}\n{"x":"n/a"}\n';
    assert.equal((await convert(input, "jsonl")).stdout, input);
  });

  test("an Example refuses numbers and text under one key, unless the key is left out", async () => {
    const input = '{"id":1,"a":1}\n{"id":2,"a":"n/a"}\n';
    assert.match((await convert(input, "tfrecord")).stderr, /^error: .*line 2: a: is text here, but an integer/);
    assert.equal((await convert(input, "tfrecord", "--drop", "a")).status, 0);
  });

  test("a float after the start of a stream of integers is refused, with the flag that declares it", async () => {
    const input = `${`{"x":1,"pad":"${"-".repeat(10_000)}"}\n`.repeat(300)}{"x":1.5}\n`;
    assert.match((await convert(input, "tfrecord")).stderr, /^error: .*line 301: x: .*--features x=float64/);
  });
});
