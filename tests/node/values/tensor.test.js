import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { cast, tensor, toDense, toPlain } from "tfdata-wasm";
import { ragged, invalidArgument, sparse } from "../../support/writing.js";

const made = (dtype, shape, data) => ({ kind: "tensor", dtype, shape, data });
const bytes = (...values) => Uint8Array.from(values);

describe("tensor", () => {
  test("takes its dtype and shape from the values", () => {
    assert.deepEqual(tensor(0.1), made("float32", [], Float32Array.of(0.1)));
    assert.deepEqual(tensor([[1n], [-2n]]), made("int64", [2, 1], BigInt64Array.of(1n, -2n)));
    assert.deepEqual(tensor([true, false]), made("bool", [2], bytes(1, 0)));
    assert.deepEqual(tensor(["é", bytes(255)]), made("string", [2], [bytes(0xc3, 0xa9), bytes(255)]));
    assert.deepEqual(tensor([bytes(1)]), made("string", [1], [bytes(1)]));
    assert.deepEqual(tensor(Uint8ClampedArray.of(1, 2)), made("uint8", [2], bytes(1, 2)));
    assert.deepEqual(tensor([Int16Array.of(1), Int16Array.of(2)]), made("int16", [2, 1], Int16Array.of(1, 2)));
    assert.deepEqual(tensor([[], []]), made("float32", [2, 0], new Float32Array(0)));
  });

  test("takes a dtype and a shape", () => {
    assert.deepEqual(tensor([1, 2n], { dtype: "uint64" }).data, BigUint64Array.of(1n, 2n));
    assert.deepEqual(tensor([2 ** 32 - 1], { dtype: "uint32" }).data, Uint32Array.of(2 ** 32 - 1));
    assert.deepEqual(tensor([-1, 7], { dtype: "int4" }).data, bytes(15, 7));
    assert.deepEqual(tensor([[1, 2]], { dtype: "complex64" }), made("complex64", [1], Float32Array.of(1, 2)));
    assert.deepEqual(tensor(Float64Array.of(1, 2), { dtype: "complex64" }).shape, [1]);
    assert.deepEqual(tensor(bytes(1, 2), { dtype: "string" }), made("string", [], [bytes(1, 2)]));
    assert.deepEqual(tensor(new Float32Array(6), { shape: [null, 3] }).shape, [2, 3]);
    assert.deepEqual(tensor([], { shape: [0, 3] }).shape, [0, 3]);
  });

  test("an array of the dtype's own type is its bits, and any other its numbers", () => {
    for (const values of [Uint16Array.of(0x3c00), Float32Array.of(1), Int32Array.of(1), [1]]) {
      assert.deepEqual(tensor(values, { dtype: "float16" }).data, Uint16Array.of(0x3c00));
    }
  });

  test("owns its memory, and keeps a NaN's bits", () => {
    const source = Buffer.from([1, 2]);
    const [numbers, strings] = [tensor(source), tensor([source])];
    source.fill(0);
    assert.deepEqual([numbers.data, strings.data[0]], [bytes(1, 2), bytes(1, 2)]);
    const signalling = Uint32Array.of(0x7f800001);
    assert.deepEqual(new Uint32Array(tensor(new Float32Array(signalling.buffer)).data.buffer), signalling);
  });

  const cycle = [];
  cycle.push(cycle);
  for (const [values, options, message, field] of [
    [[[1, 2], [3]], {}, /must be an array of 2/, "values[1]"],
    [[[1], [256]], { dtype: "uint8" }, /256 does not fit uint8/, "values[1][0]"],
    [Int32Array.of(-1), { dtype: "uint32" }, /-1 does not fit/, "values[0]"],
    [1.5, { dtype: "int32" }, /not an integer/, "values"],
    [2 ** 53, { dtype: "int64" }, /as a bigint/, "values"],
    [2n ** 63n, {}, /does not fit int64/, "values"],
    [[1, 16777217n], {}, /cannot hold 16777217 exactly/, "values[1]"],
    [[1, "2"], {}, /a string cannot be/, "values[1]"],
    [[1, null], {}, /null cannot be/, "values[1]"],
    [new Array(2), {}, /undefined cannot be/, "values[0]"],
    ["\ud800", {}, /lone surrogate/, "values"],
    [bytes(2), { dtype: "bool" }, /does not fit bool/, "values"],
    [bytes(0x17), { dtype: "int4" }, /does not fit int4/, "values"],
    [[1, 2, 3], { dtype: "complex64" }, /pair/, "values"],
    [[1, 2, 3], { shape: [2, 2] }, /3 values cannot be laid out as \[2, 2\]/, "shape"],
    [1, { dtype: "float" }, /not a dtype/, "dtype"],
    [1, { dtype: "toString" }, /not a dtype/, "dtype"],
    [cycle, {}, /holds itself/, "values"],
  ]) {
    test(`refuses with ${message}`, () =>
      assert.throws(() => tensor(values, options), invalidArgument(message, { field })));
  }
});

describe("cast", () => {
  const converted = (values, from, to) => toPlain(cast(tensor(values, { dtype: from }), to));

  test("converts between kinds of number", () => {
    assert.deepEqual(converted([[1n, -2n]], "int64", "int32"), [[1, -2]]);
    assert.deepEqual(converted([0, 255], "uint8", "float32"), [0, 255]);
    assert.deepEqual(converted([0.1], "float64", "float32"), [Math.fround(0.1)]);
    assert.deepEqual(converted([2 ** 60], "float32", "int64"), [2n ** 60n]);
    assert.deepEqual(converted([true, false], "bool", "int64"), [1n, 0n]);
    assert.deepEqual(converted([-8], "int4", "bfloat16"), [-8]);
    assert.deepEqual(converted([3], "int8", "complex128"), [[3, 0]]);
    assert.deepEqual(converted([[3, 0]], "complex64", "float32"), [3]);
  });

  test("converts the values of ragged and sparse tensors", () => {
    assert.deepEqual(toPlain(cast(ragged(tensor([1n, 2n]), [0, 0, 2]), "int32")), [[], [1, 2]]);
    assert.deepEqual(toPlain(cast(sparse([[1]], tensor([5n]), [3]), "float32")).values, [5]);
  });

  for (const [values, from, to, message] of [
    [[2n ** 31n], "int64", "int32", /2147483648 does not fit int32/],
    [[2n ** 53n + 1n], "int64", "float64", /cannot hold 9007199254740993/],
    [[16777217], "int32", "float32", /cannot hold 16777217/],
    [[2], "int32", "bool", /does not fit bool/],
    [[1.5], "float32", "int32", /not an integer/],
    [[NaN], "float32", "int64", /not an integer/],
    [[1000], "float32", "float8_e4m3fn", /cannot hold 1000/],
    [[[1, 2]], "complex64", "float32", /imaginary part 2/],
    [["1"], "string", "int32", /string values cannot be turned into int32/],
  ]) {
    test(`refuses ${from} ${values} as ${to}`, () =>
      assert.throws(() => converted(values, from, to), invalidArgument(message)));
  }
});

describe("toDense", () => {
  const rows = ragged(tensor([1, 2, 3]), [0, 1, 1, 3]);

  test("pads with the fill, to the shape", () => {
    assert.equal(JSON.stringify(toPlain(toDense(rows))), "[[1,0],[0,0],[2,3]]");
    assert.equal(
      JSON.stringify(toPlain(toDense(rows, { fill: -1, shape: [null, 3] }))),
      "[[1,-1,-1],[-1,-1,-1],[2,3,-1]]",
    );
    assert.deepEqual(toPlain(toDense(ragged(tensor(["a"]), [0, 0, 1]), { fill: "?" })), [["?"], ["a"]]);
    assert.deepEqual(toPlain(toDense(sparse([[2], [0]], tensor([5n, 6n]), [4]), { fill: 9 })), [6n, 9n, 5n, 9n]);
    assert.deepEqual(toPlain(toDense(tensor([1, 2]), { shape: [3] })), [1, 2, 0]);
    assert.deepEqual(toDense(ragged(tensor([]), [0])).shape, [0, 0]);
  });

  test("drops no value", () => {
    assert.throws(
      () => toDense(rows, { shape: [3, 1] }),
      invalidArgument(/would cut values off/, { field: "shape[1]" }),
    );
    assert.throws(() => toDense(sparse([[1], [1]], tensor([1, 2]), [2])), invalidArgument(/\[1\] stands twice/));
    assert.throws(() => toDense(ragged(tensor([1, 2]), [0, 1])), invalidArgument(/must run from 0 to 2/));
  });

  test("refuses a result past the limit before making it", () => {
    assert.throws(() => toDense(sparse([[0, 0]], tensor([1]), [3, 2 ** 40])), { code: "limit" });
  });
});
