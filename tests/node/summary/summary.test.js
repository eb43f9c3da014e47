import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import {
  TensorProto,
  detailedSummary,
  detectContent,
  formatMean,
  formatNumber,
  open,
  saveDataset,
  tensor,
  toTfRecord,
} from "tfdata-wasm";
import { range } from "../../support/numbered.js";

const fixture = (path) => open(join(import.meta.dirname, "../../fixtures/datasets", path));
const pick = (fields, ...keys) => fields.map((field) => keys.map((key) => field[key]));
const ofRows = async (rows, options) => (await open(toTfRecord(rows))).summary(options);

async function ofElements(elements, options) {
  const files = new Map();
  await saveDataset(files, elements);
  return (await open(files)).summary(options);
}

test("components have paths in flat order", async () => {
  const { count, fields } = await (await fixture("save-nested/dataset")).summary();
  assert.equal(count, 3);
  assert.deepEqual(
    fields.map(({ path }) => path),
    ["a.inner.b", "point.y", "point.x", "point.label", "z[0]", "z[1][0]"],
  );
  const [b, , , label] = fields;
  assert.deepEqual(b, {
    path: "a.inner.b",
    dtype: "int64",
    shape: [],
    present: 3,
    min: 40n,
    max: 42n,
    mean: 41,
    std: Math.sqrt(2 / 3),
    nan: 0,
    ...{ minIndex: 0, maxIndex: 2, minLength: 1, minLengthIndex: 0, maxLength: 1, maxLengthIndex: 0 },
  });
  assert.deepEqual([label.min, label.mean, label.content], [null, null, "text"]);
});

test("an optional is present where it holds something, even if that is nowhere", async () => {
  const dataset = await fixture("save-optional/dataset");
  const described = async (limit) => pick((await dataset.summary({ limit })).fields, "path", "present", "shape", "max");
  assert.deepEqual(await described(2), [
    ["[0]", 1, [], 7],
    ["[1].a", 1, [2, null], 3],
    ["[1].b", 1, [], null],
  ]);
  assert.deepEqual((await described(1))[1], ["[1].a", 0, [2, null], null]);
});

test("64-bit integers are exact, and floats do not overflow", async () => {
  const element = {
    a: tensor([2n ** 63n - 1n, 2n ** 63n - 2n, 1n - 2n ** 63n, 2n - 2n ** 63n, 5n]),
    b: tensor([2n ** 64n - 1n, 2n ** 63n + 1n], { dtype: "uint64" }),
    c: tensor(Float64Array.of(1.5e308, 1.5e308, NaN)),
    d: tensor(Float32Array.of(NaN)),
    e: tensor([-Infinity, 1], { dtype: "float16" }),
    f: tensor([true, false, false, false]),
    g: { kind: "tensor", dtype: "complex64", shape: [2], data: Float32Array.of(NaN, NaN, 1, 2) },
  };
  assert.deepEqual(pick((await ofElements([element])).fields, "min", "max", "mean", "nan"), [
    [1n - 2n ** 63n, 2n ** 63n - 1n, 1, 0],
    [2n ** 63n + 1n, 2n ** 64n - 1n, 3 * 2 ** 62, 0],
    [1.5e308, 1.5e308, 1.5e308, 1],
    [null, null, null, 1],
    [-Infinity, 1, -Infinity, 0],
    [0, 1, 0.25, 0],
    [null, null, null, 1],
  ]);
});

test("limit stops at its element, wherever that falls in a chunk", async () => {
  const elements = range(3000).map((i) => ({
    id: tensor(BigInt(i)),
    run: tensor(new Int32Array(i < 1500 ? 2 : 3).fill(i)),
  }));
  const rows = elements.map(({ id }, i) => (i < 1500 ? { id } : { id, late: ["x"] }));
  assert.deepEqual(pick((await ofElements(elements, { limit: 1500 })).fields, "shape", "present", "max", "mean"), [
    [[], 1500, 1499n, 749.5],
    [[2], 1500, 1499, 749.5],
  ]);
  assert.deepEqual((await ofElements(elements, { limit: 1501 })).fields[1].shape, [null]);
  assert.deepEqual(pick((await ofRows(rows, { limit: 1500 })).fields, "path", "max"), [["id", 1499n]]);
  assert.deepEqual(await ofRows(rows, { limit: 0 }), { count: 0, fields: [] });
  assert.equal((await ofRows(rows, { limit: 1e9 })).count, 3000);
  for (const limit of [-1, 1.5, "3"]) await assert.rejects(ofRows(rows, { limit }), { code: "invalid-argument" });
});

test("a feature has a field for each kind that it takes", async () => {
  const { fields } = await ofRows([{ x: [1n, 2n], y: [3n] }, { x: null }, { x: ["a"] }, { x: [4n] }]);
  assert.deepEqual(pick(fields, "path", "dtype", "shape", "present"), [
    ["x", "int64", [null], 2],
    ["x", "string", [1], 1],
    ["x", null, null, 1],
    ["y", "int64", [1], 1],
  ]);
});

test("a feature list is one field", async () => {
  const row = (...steps) => ({ context: { id: [7n] }, featureLists: { frames: steps } });
  const { fields } = await ofRows([row([1n, 2n], [3n, 4n]), row(), row([5n, 9n])]);
  assert.deepEqual(pick(fields, "path", "dtype", "shape", "present", "mean"), [
    ["context.id", "int64", [1], 3, 7],
    ["featureLists.frames", "int64", [null, 2], 3, 4],
  ]);
});

test("what strings hold is told from all of them", async () => {
  const bytes = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));
  const [jpeg, png] = ["ffd8ffe000104a464946", "89504e470d0a1a0a0000000d"].map(bytes);
  const columns = {
    binary: [bytes("6162"), bytes("ff61")],
    jpeg: [bytes(""), jpeg],
    mixed: [jpeg, png],
    png: [png, png],
    // tf.io.serialize_tensor of 1.0, and of [1] as int32.
    tensor: ["0801120022040000803f", "0803120412020801220401000000"].map(bytes),
    text: ["BM, or GIF89a", "日本語\n"],
  };
  const rows = range(2).map((row) =>
    Object.fromEntries(Object.entries(columns).map(([name, all]) => [name, [all[row]]])),
  );
  const { fields } = await ofRows(rows);
  assert.deepEqual(
    fields.map(({ content }) => content),
    Object.keys(columns),
  );
});

test("names that never repeat do not grow the summary without bound", async () => {
  const summary = await ofRows(range(12_000).map((i) => ({ id: [BigInt(i)], [`only-${i}`]: [1n] })));
  assert.deepEqual([summary.count, summary.fields.length, summary.moreFields], [12_000, 10_000, true]);
  assert.deepEqual(pick(summary.fields, "path", "present", "max")[0], ["id", 12_000, 11_999n]);
});

test("a mean is formatted with enough digits to lie between the minimum and the maximum", async () => {
  const cases = [
    [BigInt64Array.of(2000000003n, 2000000004n, 2000000005n, 2000000006n), "2000000004.5"],
    [BigInt64Array.of(0n, 3400024690n), "1700012345"],
    [BigInt64Array.of(0n, 0n, 1n), "0.333333"],
    [BigInt64Array.of(2n ** 63n - 2n, 2n ** 63n - 1n), "9223372036854775807"],
    [Float64Array.of(1700012345.25, 1700012345.5), "1700012345.375"],
    [Float64Array.of(-1.5e308, 1.7e308), "1e+307"],
    [Float32Array.of(0.1, 0.1, 0.1), "0.1"],
    [Float32Array.of(1, Infinity), "Infinity"],
    [Float32Array.of(-Infinity, Infinity), "NaN"],
    [Float32Array.of(NaN), ""],
  ];
  for (const [values, expected] of cases) {
    assert.equal(formatMean((await ofElements([tensor(values)])).fields[0]), expected, String(values));
  }
});

test("a number is formatted with the digits of its dtype, and keeps the sign of zero", () => {
  assert.equal(formatNumber(Math.fround(0.1), "float32"), "0.1");
  assert.equal(formatNumber(Math.fround(0.1), "float64"), "0.10000000149011612");
  assert.equal(formatNumber(-0, "float32"), "-0");
});

test("text that starts with a picture's signature is text", () => {
  assert.equal(detectContent(Buffer.from("GIF89a is a format")), "text");
  assert.equal(detectContent(Buffer.from("GIF89a\x01\0\x01\0")), "gif");
});

test("detailedSummary passes every value to its field's collector", async () => {
  const dataset = await open(toTfRecord([{ id: [1n, 2n], word: "a" }, { id: 3n }, { word: ["b", "c"] }]));
  const createCollector = (dtype) => {
    const values = [];
    const add = (data) =>
      values.push(...Array.from(data, (item) => String(dtype === "string" ? Buffer.from(item) : item)));
    return { add, result: () => values.join() };
  };
  const { fields } = await detailedSummary(dataset, { createCollector });
  assert.deepEqual(pick(fields, "path", "mean", "details"), [
    ["id", 2, "1,2,3"],
    ["word", null, "a,b,c"],
  ]);
});

test("a partial summary and its collectors have seen the same elements", async () => {
  const dataset = await open(toTfRecord(range(3000).map((id) => ({ id: BigInt(id) }))));
  let values = 0;
  const createCollector = () => ({ add: (data) => (values += data.length), result: () => values });
  const partials = [];
  await detailedSummary(dataset, { createCollector, onProgress: (_, partial) => partials.push(partial()) });
  for (const { count, fields } of partials) assert.equal(fields[0]?.details ?? 0, count);
  assert.equal(partials.at(-1).count, 3000);
});

test("a message's field is one vector, and an empty repeated field has its declared dtype", async () => {
  const sizes = [[2n, 3n], [], [7n]];
  const records = sizes.map((each) => TensorProto.encode({ tensorShape: { dim: each.map((size) => ({ size })) } }));
  const { fields } = await (
    await open(toTfRecord(records), { records: TensorProto, rename: { intVal: "i" } })
  ).summary();
  const chosen = fields.filter(({ path }) => path === "i" || path === "tensorShape.dim.size");
  assert.deepEqual(pick(chosen, "dtype", "shape", "present", "mean"), [
    ["int32", [0], 3, null],
    ["int64", [null], 2, 4],
  ]);
});

test("the keys of a message that start with $ are not fields", async () => {
  const records = { typeName: "Size", decode: ({ length }) => ({ $typeName: "Size", inner: { $cache: 1, length } }) };
  const { fields } = await (await open(toTfRecord([new Uint8Array(3)]), { records })).summary();
  assert.deepEqual(pick(fields, "path", "max"), [["inner.length", 3]]);
});
