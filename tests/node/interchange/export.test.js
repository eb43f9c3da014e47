import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { exportDataset, tensor, toNpy } from "tfdata-wasm";

const text = (elements, format) => new Response(exportDataset(elements, { format })).text();
const typed = (values, dtype) => tensor(values, { dtype });

describe("JSON lines", () => {
  test("integers are exact, and a float has a point or an exponent", async () => {
    const element = {
      i: typed([2n ** 64n - 1n], "uint64"),
      small: typed(-3, "int8"),
      f: typed([1, -0, 0.1, 1e-7, 16777216, 3.4028235e38, 1e-45], "float32"),
      d: typed([0.1, 1e21, 1e20], "float64"),
      z: typed([1, 2], "complex64"),
      b: typed([[true], [false]], "bool"),
    };
    assert.equal(
      await text([element]),
      '{"i":[18446744073709551615],"small":-3,"f":[1.0,-0.0,0.1,1e-7,16777216.0,3.4028235e+38,1e-45],' +
        '"d":[0.1,1e+21,100000000000000000000.0],"z":[1.0,2.0],"b":[[true],[false]]}\n',
    );
  });

  test("every float32 reads back to the same bits", async () => {
    const bits = Uint32Array.from({ length: 100_000 }, (_, index) => Math.imul(index, 0x9e3779b1));
    const values = new Float32Array(bits.buffer).filter(Number.isFinite);
    assert.deepEqual(Float32Array.from(JSON.parse(await text([tensor(values)]))), values);
  });

  test("what JSON lacks is tagged", async () => {
    const bytes = Uint8Array.from({ length: 40_000 }, (_, index) => 255 - index);
    const element = { f: tensor([NaN, -Infinity]), s: typed([bytes], "string"), e: typed([], "int64"), n: null };
    assert.deepEqual(JSON.parse(await text([element])), {
      f: [{ $float: "NaN" }, { $float: "-Infinity" }],
      s: [{ $base64: Buffer.from(bytes).toString("base64") }],
      e: { $empty: "int64" },
      n: null,
    });
  });

  test("control characters are escaped, in keys too", async () => {
    const controls = "\x1b[2J\x7f\x9b\u2028\u202e\n";
    const line = await text([{ [controls]: tensor(controls) }]);
    assert.match(line, /^[ -~]*\n$/);
    assert.deepEqual(JSON.parse(line), { [controls]: controls });
  });
});

describe("CSV", () => {
  test("has a column for every feature of any row, and brackets only where a feature needs them", async () => {
    const rows = [
      { id: tensor([1n]), tags: tensor(["a"]) },
      { tags: tensor(["a", "b,c"]), late: tensor([0.5]) },
    ];
    assert.equal(await text(rows, "csv"), 'id,tags,late\n1,"[""a""]",\n,"[""a"",""b,c""]",0.5\n');
  });

  test("text that a spreadsheet would run gets an apostrophe, but a negative number does not", async () => {
    const rows = ["=1+1", "+1", "-1", "@x", " =x", "\tx", "'=x", "'tis", ""].map((cell) => ({
      "=name": tensor(cell),
      n: tensor(-1n),
    }));
    const cells = ["'=1+1", "'+1", "'-1", "'@x", "' =x", `"'\tx"`, "''=x", "'tis", '""'];
    assert.equal(await text(rows, "csv"), `'=name,n\n${cells.map((cell) => `${cell},-1\n`).join("")}`);
  });

  test("an empty row is not written as a blank line", async () => {
    assert.equal(await text([{ a: tensor([1n]) }, {}], "csv"), 'a\n1\n""\n');
  });

  test("is a limit error if every element has a feature name of its own, but may be wide if it is filled", async () => {
    let count = 0;
    function* endless() {
      for (;;) yield { [`name ${count++}`]: tensor([1n]) };
    }
    await assert.rejects(text(endless(), "csv"), { code: "limit", message: /more than 16384 different fields/ });
    assert.equal(count, 16_385);

    const names = Array.from({ length: 20_000 }, (_, index) => `x${index}`);
    const wide = Object.fromEntries(names.map((name) => [name, tensor([1n])]));
    assert.equal(await text([wide], "csv"), `${names}\n${names.map(() => 1)}\n`);
  });

  test("an empty tuple of the spec has no column", async () => {
    const spec = {
      kind: "tuple",
      items: [
        { kind: "tuple", items: [] },
        { kind: "tensor", dtype: "int64", shape: [] },
      ],
    };
    assert.equal(await text(Object.assign([[[], tensor(1n)]], { spec, records: null }), "csv"), "[1]\n1\n");
  });

  test("a late column is found where the rows can be read twice, and refused where they cannot", async () => {
    const rows = [...Array(20).fill({ a: typed(["-".repeat(1 << 20)], "string") }), { late: tensor([1n]) }];
    assert.match((await text(rows, "csv")).slice(0, 7), /^a,late\n/);
    await assert.rejects(text(rows.values(), "csv"), { code: "unsupported", field: "late", message: /element 20/ });
  });
});

test("all that comes before an error is delivered", async () => {
  function* failing() {
    yield { a: tensor(1n) };
    throw new Error("broken");
  }
  for (const [format, expected] of Object.entries({ jsonl: '{"a":1}\n', csv: "a\n1\n" })) {
    const reader = exportDataset(failing(), { format }).getReader();
    assert.equal(new TextDecoder().decode((await reader.read()).value), expected);
    await assert.rejects(reader.read(), { message: "broken" });
  }
});

test("elements are read only as the stream is, and cancelling releases them", async () => {
  let count = 0;
  let release;
  const released = new Promise((resolve) => (release = resolve));
  function* endless() {
    try {
      for (;;) yield tensor(`${++count}`.padEnd(1000));
    } finally {
      release();
    }
  }
  const reader = exportDataset(endless()).getReader();
  await reader.read();
  await new Promise(setImmediate);
  await reader.cancel();
  await released;
  assert.ok(count < 100, `${count} elements were read`);
});

test("wrong arguments are refused", () => {
  const invalid = { name: "TfDataError", code: "invalid-argument" };
  assert.throws(() => exportDataset([], { format: "xml" }), invalid);
  assert.throws(() => exportDataset(Promise.resolve([])), invalid);
  assert.throws(() => toNpy({ kind: "ragged" }), invalid);
  assert.throws(() => toNpy({ ...tensor([1, 2]), shape: [3] }), invalid);
  assert.throws(() => toNpy(tensor(["a\0"])), { code: "unsupported", message: /zero byte/ });
});

test("toNpy returns the same bytes as numpy.save", () => {
  const header = "{'descr': '<i2', 'fortran_order': False, 'shape': (1, 2), }".padEnd(117);
  const expected = Buffer.from(`\x93NUMPY\x01\0v\0${header}\n\x01\0\xfe\xff`, "latin1");
  assert.deepEqual(Buffer.from(toNpy(typed([[1, -2]], "int16"))), expected);
});
