import assert from "node:assert/strict";
import { test } from "node:test";
import { fromCsv, toPlain } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";

const read = async (text, options) => (await collect(fromCsv(new Blob([text]), options))).map((row) => toPlain(row));

const CLEAN = 'id,zip,score,note\n9007199254740993,01234,1,"a, b"\n2,98765,2.5,"two\nlines"\n';
const ROWS = [
  { id: [9007199254740993n], zip: ["01234"], score: [1], note: ["a, b"] },
  { id: [2n], zip: ["98765"], score: [2.5], note: ["two\nlines"] },
];

const SAVED = {
  "as it is": CLEAN,
  "with a byte order mark and CRLF": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
  "with a title and empty rows": `Report for May,,,\n\n${CLEAN},,,\n\n`,
  "with a short title": `Scores\n${CLEAN}`,
  "with no last line break": CLEAN.trimEnd(),
  "with semicolons and decimal commas": 'id;zip;score;note\n9007199254740993;01234;1;a, b\n2;98765;2,5;"two\nlines"\n',
  "with tabs": 'id\tzip\tscore\tnote\n9007199254740993\t01234\t1\ta, b\n2\t98765\t2.5\t"two\nlines"\n',
  "with Excel's hint": `sep=,\n${CLEAN}`,
};
for (const [name, text] of Object.entries(SAVED))
  test(`a file ${name}`, async () => assert.deepEqual(await read(text), ROWS));

test("a column's kind follows from all its cells, and an empty cell among numbers is a missing feature", async () => {
  const rows = await read(`a,b\n${"1,1\n".repeat(200_000)},2\n0.5,x\n`);
  assert.deepEqual([rows[0], ...rows.slice(-2)], [{ a: [1], b: ["1"] }, { b: ["2"] }, { a: [0.5], b: ["x"] }]);
});

test("a space after each comma is not part of the text", async () => {
  assert.deepEqual(await read('id, a, b\n1, Ada, "Bo"\n'), [{ id: [1n], a: ["Ada"], b: ["Bo"] }]);
});

test("features overrides the kinds", async () => {
  const [row] = await read(CLEAN, { features: { zip: "int64", id: "string" } });
  assert.deepEqual([row.zip, row.id], [[1234n], ["9007199254740993"]]);
  assert.deepEqual(await read("a,b\nNA,x\n", { features: { a: "float32" } }), [{ b: ["x"] }]);
  await assert.rejects(read(CLEAN, { features: { note: "int64" } }), { message: /line 2.*"a, b"/ });
  await assert.rejects(read(CLEAN, { features: { nose: "int64" } }), { code: "invalid-argument" });
});

test("what could be misread is refused with its line", async () => {
  const cases = [
    ["a;b\n1;1,234\n", /line 2.*thousands/],
    ["a,b\n1,2\n3,4,5\n", /line 3.*3 cells/],
    ["a,b\n1,2\n3\n", /line 3/],
    ['a,b\n1,"open\n2,x\n', /line 2.*never closed/],
    ["a;b\nx;1.234\ny;999\n", /line 2.*thousands/],
    ["name,\nAda,x\nBob,y\n", /line 1.*title or the header/],
    ["tags\na;b\nc;d\n", /line 1.*title or the header/],
    ["Size,,Name\nwidth,height,first\n1,2,x\n", /line 2.*header/],
    ["a,a\n1,2\n", /line 1.*two columns/],
    ["1,2\n3,4\n", /line 1.*column names/],
    ["a,b\n16777217,x\n0.5,y\n", /line 2.*16777217/],
    [Buffer.from("a,b\n1,caf\xe9\n", "latin1"), /line 2.*UTF-8/],
  ];
  for (const [text, message] of cases) await assert.rejects(read(text), { code: "malformed", message });
});
