import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { describe, test } from "node:test";
import { fromJsonLines, tensor, toPlain } from "tfdata-wasm";

const utf8 = (text) => new TextEncoder().encode(text);
const ints = (...values) => tensor(BigInt64Array.from(values, BigInt));
const floats = (...values) => tensor(Float32Array.from(values));
const strings = (...values) => tensor(values, { dtype: "string" });

async function read(source, options) {
  const rows = [];
  for await (const row of fromJsonLines(typeof source === "string" ? utf8(source) : source, options)) rows.push(row);
  return rows;
}

describe("the same JSON lines in different forms", () => {
  const lines = ['{"id":[1],"score":[1.0],"name":["é"]}', '{"id":[2],"score":[1.5],"name":["b"]}'];
  const clean = [
    { id: ints(1), score: floats(1), name: strings("é") },
    { id: ints(2), score: floats(1.5), name: strings("b") },
  ];
  const forms = {
    clean: `${lines.join("\n")}\n`,
    "no last line feed": lines.join("\n"),
    CRLF: `${lines.join("\r\n")}\r\n`,
    "CR alone": lines.join("\r"),
    "a byte-order mark": `\ufeff${lines.join("\n")}`,
    "two such files joined": `\ufeff${lines.join("\n\ufeff")}`,
    "blank lines": `\n \t\n${lines.join("\n\r\n\n")}\n\n`,
    "spaces and escapes": `  { "id" : [ 1 ] ,\t"score": [1e0], "name": ["\\u00e9"] } \n${lines[1]}`,
    "keys in any order": `{"name":["é"],"score":[1.0],"id":[1]}\n${lines[1]}`,
    "bare scalars": '{"id":1,"score":1.0,"name":"é"}\n{"id":2,"score":1.5,"name":"b"}',
    "1 and then 1.5 in one column": `{"id":1,"score":1,"name":"é"}\n${lines[1]}`,
  };
  for (const [form, text] of Object.entries(forms)) {
    test(form, async () => {
      assert.deepEqual(await read(text), clean);
      const byteByByte = Readable.from(Array.from(utf8(text), (byte) => Uint8Array.of(byte)));
      assert.deepEqual(await read(byteByByte), clean);
    });
  }

  test("a missing key, a null and an empty list remain distinct", async () => {
    assert.deepEqual(await read('{"a":[]}\n{}\n{"a":null}\n{"a":2.5}\n{"a":3}'), [
      { a: floats() },
      {},
      { a: null },
      { a: floats(2.5) },
      { a: floats(3) },
    ]);
  });

  test("a late float makes a file's whole column floats, and is an error with advice in a stream", async () => {
    const text = `${`{"x":1,"pad":"${"-".repeat(10_000)}"}\n`.repeat(300)}{"x":1.5}\n`;
    const stream = () => new Blob([text]).stream();
    const fromFile = await read(text);
    assert.deepEqual([fromFile.length, fromFile[0].x, fromFile[300].x], [301, floats(1), floats(1.5)]);
    await assert.rejects(read(stream()), { message: /^line 301: x: is a float .* line 1\b.*\{ x: "float32" \}/ });
    assert.deepEqual(await read(stream(), { features: { x: "float32" } }), fromFile);
  });
});

test("values are exact, and tags give the values that JSON lacks", async () => {
  const [row] = await read(
    '{"i":[9223372036854775807,-9223372036854775808,9007199254740993],"yes":[true,false],' +
      '"f":[{"$float":"NaN"},{"$float":"-Infinity"},-0.0,0.1],"python":[NaN,Infinity],' +
      '"b":[{"$base64":"/wA="},"a\\\\","\\""],"none":{"$empty":"string"},"__proto__":1,"$base64":[2]}',
  );
  assert.deepEqual(row, {
    i: ints(2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n),
    yes: ints(1, 0),
    f: floats(NaN, -Infinity, -0, 0.1),
    python: floats(NaN, Infinity),
    b: strings(Uint8Array.of(255, 0), "a\\", '"'),
    none: strings(),
    ["__proto__"]: ints(1),
    $base64: ints(2),
  });
});

test("lines may be sequence examples, or strings", async () => {
  assert.deepEqual(await read('{"context":{"id":1},"featureLists":{"x":[[1,2],0.5,null]}}\n{"context":{}}'), [
    { context: { id: ints(1) }, featureLists: { x: [floats(1, 2), floats(0.5), null] } },
    { context: {}, featureLists: {} },
  ]);
  assert.deepEqual(await read('{"context":"a text"}'), [{ context: strings("a text") }]);
  assert.deepEqual(
    (await read('"a"\n{"$base64":"/w=="}')).map((row) => toPlain(row)),
    ["a", Uint8Array.of(255)],
  );
});

test("features gives a key its dtype", async () => {
  const features = { a: "float32", b: "int64", c: "string" };
  assert.deepEqual(await read('{"a":16777217,"b":2.0,"c":[]}', { features }), [
    { a: floats(16777216), b: ints(2), c: strings() },
  ]);
});

test("for a saved dataset, objects and lists may nest", async () => {
  const options = { to: "saved-dataset", features: { "m.t": "float64" } };
  assert.deepEqual(await read('{"box":[[1,2],[3,4]],"m":{"ok":true,"t":0.1}}', options), [
    { box: tensor([1n, 2n, 3n, 4n], { shape: [2, 2] }), m: { ok: tensor([true]), t: tensor(Float64Array.of(0.1)) } },
  ]);
});

describe("an error gives the line and the cause", () => {
  const saved = { to: "saved-dataset" };
  const spec = { kind: "dict", fields: { a: { kind: "tensor", dtype: "uint8", shape: [] } } };
  const cases = [
    ['{"a":1,}', /^line 3, column 8: not JSON: expected a key/],
    ['{"a":', /^line 3, column 6: .*on a single line/],
    ['{"a":1} {"a":2}', /^line 3, column 9: .*end of the line/],
    ["{'a':1}", /^line 3, column 2: .*double quotes/],
    ['{"a":01}', /^line 3, column 7: not JSON/],
    ['{"a":1,"a":2}', /^line 3, .*"a" is given twice/],
    ['{"b":"\\ud800"}', /^line 3, .*surrogate/],
    ['{"b":{"$base64":"*"}}', /^line 3, .*not base64/],
    ['{"b":{"$empty":"int64[2,3]"}}', /^line 3, .*\$empty takes/],
    ['{"b":{"$empty":"int64[0,3]"}}', /^line 3: b: is a list of lists/],
    ['{"b":{"$float":"1"}}', /^line 3, .*\$float takes/],
    [`{"b":${"[".repeat(100_000)}`, /^line 3, .*nested more than/],
    ['{"a":"x"}', /^line 3: a: is text here, but an integer on line 1/],
    ['{"a":9223372036854775808}', /^line 3: a\[0\]: 9223372036854775808 does not fit int64/],
    ['{"a":[0.5,16777217]}', /^line 3: a: 16777217 would be rounded/],
    ['{"a":1e39}', /^line 3: a: 1e\+39 is too large for float32/],
    ['{"a":[1,null]}', /^line 3: a: a list cannot contain null/],
    ['{"b":[]}', /^line 3: b: an empty list .*features/],
    ['{"b":{"c":1}}', /^line 3: b: is an object/],
    ['{"a":[[1],[2]]}', /^line 3: a: is a list of lists/],
    ['[{"a":1}]', /^line 3: is one array of objects/],
    ['"text"', /^line 3: is a string, but line 1 is an object/],
    ['{"a":1.5}', /^line 3: a\[0\]: 1.5 is not an integer/, { features: { a: "int64" } }],
    ["{}", /^line 3: a: is missing here, but present on line 1/, saved],
    ['{"a":1,"b":1}', /^line 3: b: is present here, but missing on line 1/, saved],
    ['{"a":null}', /^line 3: a: is null/, saved],
    ['{"a":256}', /^line 3: a: 256 does not fit uint8/, { spec }],
    ['{"a":1,"b":1}', /^line 3: b: is not in the spec/, { spec }],
  ];
  for (const [line, message, options] of cases) {
    test(line.slice(0, 30), () =>
      assert.rejects(read(`{"a":1}\r\n\n${line}\n`, options), { name: "TfDataError", code: "malformed", message }),
    );
  }

  test("text that is not UTF-8", async () => {
    await assert.rejects(read(Buffer.from('{"a":"x"}\n{"a":"é"}', "latin1")), { message: /^line 2: is not UTF-8/ });
    await assert.rejects(read(Buffer.from('\ufeff{"a":1}', "utf16le")), { message: /^line 1: is not UTF-8/ });
  });
});

test("wrong options are rejected at once", () => {
  assert.throws(() => fromJsonLines(utf8(""), { features: { a: "int" } }), { field: "features.a" });
  assert.throws(() => fromJsonLines(utf8(""), { to: "csv" }), { code: "invalid-argument", field: "to" });
});
