// CSV as a dataset. The expected values are those of the table that pandas saved.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { exportDataset, open, tensor, toPlain, writeDataset } from "tfdata-wasm";
import { assertFails, fixture, output, tfdata } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { folderWith, range } from "../../support/numbered.js";

const opened = (text, options) => open(new Blob([text]), { kind: "csv", ...options });
const read = async (text, options) => toPlain(await collect(await opened(text, options)));

test("a file from pandas keeps its types and its digits", async () => {
  const rows = await collect(await open(fixture("../conversions/pandas.csv")));
  const column = (name) => [rows[0][name].dtype, rows.map((row) => toPlain(row[name]))];
  assert.deepEqual(["flag", "nflag", "uid", "nid", "lat", "zip", "phone", "name", "inf"].map(column), [
    ["bool", [true, false, true, false]],
    ["bool", [true, null, false, true]],
    ["uint64", [2n ** 64n - 1n, 2n ** 63n + 5n, 1n, 2n]],
    ["int64", [2n ** 53n + 1n, null, 5n, 6n]],
    ["float64", [37.774929123456, -122.419416789, null, 1e-50]],
    ["string", ["02134", "10001", null, "94103"]],
    ["string", ["+15551234567", "+442071234567", "+15550000000", "+15550000001"]],
    ["string", ["a", null, "-x", "=1+1"]],
    ["float64", [Infinity, 1, -Infinity, null]],
  ]);
  assert.deepEqual([rows[2].id, rows[2].allna], [tensor(3n), null]);
});

test("NA is missing among numbers, and quotes make text of an empty cell and of a list", async () => {
  assert.deepEqual(await read('n,country,pair\nNA,NA,"3,4"\n#N/A,"",\n1,FR,"5,6"\n'), [
    { n: null, country: "NA", pair: "3,4" },
    { n: null, country: "", pair: null },
    { n: 1n, country: "FR", pair: "5,6" },
  ]);
  assert.deepEqual(await read('pair\n"3,4"\n', { features: { pair: "float64" } }), [{ pair: 3.4 }]);
});

test("our own export reads back as the text that went in", async () => {
  const texts = ["=1+1", "'=x", "-5", "+1", "@a", " =b", "\tc", "it's", "'quoted'", "", 'a "b",\nc'];
  const rows = texts.map((text, id) => ({ id: tensor(BigInt(id)), text: tensor(text) }));
  const csv = await new Response(exportDataset(rows, { format: "csv" })).text();
  assert.deepEqual(await read(csv), toPlain(rows));
});

const exported = (rows) => new Response(exportDataset(rows, { format: "csv" })).text();

test("exported text that looks like something else is still text", async () => {
  for (const text of ["5", "NA", "#N/A", "True", "007", "1.50", "1e3", "nan", "1 234", " 1.5", "", "a|b"]) {
    const alone = [{ text: tensor(text) }, { text: tensor(text) }];
    const beside = (other) => alone.map((row) => ({ other: tensor(other), ...row }));
    for (const rows of [alone, beside(1n), beside("12"), beside("x, y")])
      assert.deepEqual(await read(await exported(rows)), toPlain(rows));
  }
  const csv = await exported(["5", "NA", "x"].map((text) => ({ text: tensor(text) })));
  assert.equal(await exported(await opened(csv)), 'text\n"5"\n"NA"\nx\n');
});

test("quotes make no text of a number where every name or value has them, or where others lack them", async () => {
  for (const text of ['"a","b"\n"1","2.5"\n"3","4.5"\n', 'a,b\n"1","2.5"\n3,4.5\n']) {
    assert.deepEqual(await read(text), [
      { a: 1n, b: 2.5 },
      { a: 3n, b: 4.5 },
    ]);
  }
  assert.deepEqual(await read('a,b,c\n"1","2.5","word"\n'), [{ a: 1n, b: 2.5, c: "word" }]);
});

test("an exported row with no values is still a row", async () => {
  const rows = [{ a: tensor(["x"]), b: tensor([1n]) }, {}];
  assert.deepEqual(await read(await exported(rows)), [
    { a: "x", b: 1n },
    { a: null, b: null },
  ]);
});

test("in a table of only text, a row with no values differs from one with empty text", async () => {
  for (const others of [{}, { b: tensor(["y"]) }]) {
    const rows = [{ a: tensor("x"), ...others }, {}, { a: tensor("") }, { a: tensor("#N/A") }];
    const column = (await read(await exported(rows))).map(({ a }) => a);
    assert.deepEqual(column, ["x", null, "", "#N/A"]);
  }
});

test("files with different delimiters and columns are one table", async (t) => {
  const folder = folderWith(t, { "1.csv": "a,b\n1,x\n", "2.tsv.gz": gzipSync("c\ta\ntrue\t0.5\n") });
  assert.deepEqual(toPlain(await collect(await open(folder))), [
    { a: 1, b: "x", c: null },
    { a: 0.5, b: null, c: true },
  ]);
});

test("get, selections and locations count rows that span lines", async () => {
  const dataset = await opened(
    `id,note\r\n${range(20_000)
      .map((id) => `${id},"two\r\nlines"\r\n`)
      .join("")}`,
  );
  assert.deepEqual(toPlain(await dataset.get(-2)), { id: 19_998n, note: "two\nlines" });
  assert.deepEqual(toPlain(await dataset.get(12_345)), { id: 12_345n, note: "two\nlines" });
  const [{ index, record }] = await collect(dataset.filter("id == 15000").storedElements());
  assert.deepEqual([index, record], [15_000, 30_002]);
});

test("a row of the wrong length is damage", async () => {
  const text = "a,b\n1,2\n3\n4,5\n";
  await assert.rejects((await opened(text)).count(), { code: "malformed", message: /^line 3: / });
  assert.equal((await read(text, { onDamage: "skip" })).length, 2);
});

test("a stray cell among numbers stops a writer, and is otherwise a warning", async (t) => {
  const cwd = folderWith(t, { "a.csv": "id,n\n1,5\n2,6\nTotal,11\n" });
  const [path, out] = [join(cwd, "a.csv"), join(cwd, "out")];
  const problem = /line 4: id: "Total" .*--features id=string/;
  const { status, stdout, stderr } = await tfdata(["head", "a.csv"], { cwd });
  assert.deepEqual([status, stdout.split("\n")[0]], [0, '{"id":"1","n":5}']);
  assert.match(stderr, problem);
  await assert.rejects(writeDataset(out, await open(path), { format: "jsonl" }), { code: "malformed", field: "id" });
  const conversion = await tfdata(["convert", "a.csv", "out", "--to", "jsonl"], { cwd });
  assert.equal(conversion.status, 1);
  assert.match(conversion.stderr, /^error: .*\n$/);
  assert.match(conversion.stderr, problem);
  const { stderr: notes } = await tfdata(["convert", "a.csv", "-", "--to", "jsonl", "--drop", "id"], { cwd });
  assert.match(notes, /^note: read the columns as id=string, n=int64/m);
  await assertFails(["split", "a.csv", "out", "--parts", "a=1,b=1"], 1, problem, { cwd });
  assert.equal(existsSync(out), false);
  const converted = (...flags) =>
    output(["convert", "a.csv", "-", "--to", "jsonl", "--range", ":1", ...flags], { cwd });
  assert.equal(await converted("--features", "id=string"), '{"id":"1","n":5}\n');
  assert.equal(await converted("--drop", "id"), '{"n":5}\n');
});
