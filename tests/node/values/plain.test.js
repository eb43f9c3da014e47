import assert from "node:assert/strict";
import { test } from "node:test";
import { toPlain } from "tfdata-wasm";

const dense = (dtype, shape, data) => ({ kind: "tensor", dtype, shape, data });
const vector = (dtype, data) => dense(dtype, [data.length], data);
const int64s = (...values) => vector("int64", BigInt64Array.from(values, BigInt));
const utf8 = (text) => new TextEncoder().encode(text);

test("a tensor becomes nested arrays, and a scalar its value", () => {
  assert.equal(toPlain(dense("float32", [], Float32Array.of(0.1))), Math.fround(0.1));
  assert.deepEqual(toPlain(dense("int8", [2, 1, 3], Int8Array.of(1, 2, 3, 4, 5, -6))), [[[1, 2, 3]], [[4, 5, -6]]]);
  assert.deepEqual(toPlain(vector("bool", Uint8Array.of(1, 0))), [true, false]);
  assert.deepEqual(toPlain(dense("complex64", [], Float32Array.of(1, -2))), [1, -2]);
  assert.deepEqual(toPlain(dense("complex128", [1, 1], Float64Array.of(1, -2))), [[[1, -2]]]);
});

test("an empty dimension keeps those outside it", () => {
  assert.deepEqual(toPlain(dense("int32", [2, 0, 3], new Int32Array())), [[], []]);
  assert.deepEqual(toPlain(dense("int32", [0, 1e15], new Int32Array())), []);
});

test("dtypes that are kept as bits become numbers", () => {
  const cases = [
    ["float16", Uint16Array.of(0x3c00, 0x8000, 0x0001, 0xfc00, 0x7e00), [1, -0, 2 ** -24, -Infinity, NaN]],
    ["bfloat16", Uint16Array.of(0x3f80, 0xc049), [1, -3.140625]],
    ["float8_e5m2", Uint8Array.of(0x7b, 0x7c), [57344, Infinity]],
    ["float8_e4m3fn", Uint8Array.of(0x7e, 0xff), [448, NaN]],
    ["float8_e4m3fnuz", Uint8Array.of(0x7f, 0x80), [240, NaN]],
    ["float8_e4m3b11fnuz", Uint8Array.of(0x7f, 0x80), [30, NaN]],
    ["float8_e5m2fnuz", Uint8Array.of(0x7f, 0x80), [57344, NaN]],
    ["float4_e2m1fn", Uint8Array.of(0x1, 0xf), [0.5, -6]],
    ["int4", Uint8Array.of(0x0f, 0xff, 8, 7), [-1, -1, -8, 7]],
    ["uint4", Uint8Array.of(0x0f), [15]],
    ["int2", Uint8Array.of(1, 2, 3), [1, -2, -1]],
    ["uint2", Uint8Array.of(3), [3]],
  ];
  for (const [dtype, data, expected] of cases) assert.deepEqual(toPlain(vector(dtype, data)), expected, dtype);
});

test("strings are text where they are UTF-8, and keep a byte order mark", () => {
  const surrogate = Uint8Array.of(0xed, 0xa0, 0x80);
  const strings = vector("string", [utf8("\ufeffé😀"), surrogate, Uint8Array.of(0xc3), utf8("\0"), utf8("")]);
  assert.deepEqual(toPlain(strings), ["\ufeffé😀", surrogate, Uint8Array.of(0xc3), "\0", ""]);
});

test("64-bit integers are bigints, or numbers where that is safe", () => {
  assert.deepEqual(toPlain(vector("uint64", BigUint64Array.of(1n, 2n ** 64n - 1n))), [1n, 2n ** 64n - 1n]);
  assert.deepEqual(toPlain(int64s(1 - 2 ** 53, 7), { int64: "number" }), [1 - 2 ** 53, 7]);
  assert.throws(() => toPlain({ meta: [null, { id: int64s(2n ** 53n + 1n) }] }, { int64: "number" }), {
    code: "invalid-argument",
    field: "meta[1].id",
    message: /9007199254740993/,
  });
});

test("ragged, sparse and optional values", () => {
  const values = dense("int32", [3, 1], Int32Array.of(1, 2, 3));
  const ragged = { kind: "ragged", values, rowSplits: [int64s(0, 0, 3), int64s(0, 2, 2, 3)] };
  assert.deepEqual(toPlain(ragged), [[], [[[1], [2]], [], [[3]]]]);
  const indices = dense("int64", [1, 2], BigInt64Array.of(0n, 4n));
  const sparse = { kind: "sparse", indices, values: vector("bool", Uint8Array.of(1)), denseShape: int64s(1, 5) };
  assert.deepEqual(toPlain(sparse), { indices: [[0n, 4n]], values: [true], denseShape: [1n, 5n] });
  const optional = (value) => ({ kind: "optional", value });
  assert.deepEqual(toPlain([optional(null), optional({ a: int64s(1) })]), [null, { a: [1n] }]);
});

test("keys named kind or __proto__ are ordinary keys", () => {
  const plain = toPlain({ kind: int64s(1), ["__proto__"]: int64s(2) });
  assert.deepEqual(plain, { kind: [1n], ["__proto__"]: [2n] });
});

test("a decoded message stays as it is", () => {
  const message = { name: "x", shape: { dim: [{ size: 3n }], unknownRank: false }, $unknown: Uint8Array.of(32, 1) };
  assert.deepEqual(toPlain(message), message);
});

test("what would exhaust the heap is refused before it is built", () => {
  const empty = (...shape) => dense("float32", shape, new Float32Array());
  for (const value of [empty(1e15, 0), empty(5000, 5000, 0), vector("uint8", new Uint8Array(2 ** 26 + 1))]) {
    assert.throws(() => toPlain({ x: value }), { name: "TfDataError", code: "limit", field: "x" });
  }
});

test("a value that contradicts itself is refused", () => {
  const loop = {};
  loop.self = loop;
  const ragged = (...splits) => ({ kind: "ragged", values: int64s(1, 2), rowSplits: [int64s(...splits)] });
  const wrong = [
    undefined,
    Promise.resolve(null),
    loop,
    dense("int32", [3], Int32Array.of(1)),
    dense("int32", [-1], new Int32Array()),
    dense("int32", [1], [1]),
    dense("integer", [], Int32Array.of(1)),
    { kind: "ragged" },
    ragged(0, 1),
    ragged(1, 2),
    ragged(0, 3, 2),
  ];
  for (const value of wrong) assert.throws(() => toPlain(value), { name: "TfDataError", code: "invalid-argument" });
  assert.throws(() => toPlain(null, { int64: "string" }), { code: "invalid-argument", field: "int64" });
});
