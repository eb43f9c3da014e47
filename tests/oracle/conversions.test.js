import assert from "node:assert/strict";
import { test } from "node:test";
import { cast, tensor, toDense, toPlain } from "tfdata-wasm";
import { toCorpusJson } from "../support/corpus.js";
import { Random } from "../support/random-datasets.js";
import { askPython } from "../support/writing.js";

const ask = (request) => askPython(new URL("conversions.py", import.meta.url), { round: [], pad: [], ...request });

const FLOAT8 = ["e5m2", "e4m3fn", "e4m3fnuz", "e4m3b11fnuz", "e5m2fnuz"].map((format) => [`float8_${format}`, 8]);
const NARROW_FLOATS = [["float16", 16], ["bfloat16", 16], ["float4_e2m1fn", 4], ...FLOAT8];

/** Every value of the dtype, each midpoint, and a little to either side of it. */
function hardCases(dtype, bits) {
  const data = (bits > 8 ? Uint16Array : Uint8Array).from({ length: 2 ** (bits - 1) }, (_, pattern) => pattern);
  const all = toPlain({ kind: "tensor", dtype, shape: [data.length], data });
  const finite = all.filter(Number.isFinite);
  if (all.includes(Infinity)) finite.push(2 * finite.at(-1) - finite.at(-2));
  const between = finite
    .slice(1)
    .flatMap((high, at) => [0, 0.499, 0.5, 0.501, 1].map((part) => finite[at] + part * (high - finite[at])));
  const special = [...(bits > 4 ? [NaN] : []), ...(all.includes(Infinity) ? [Infinity, -Infinity, 1e38] : [])];
  return tensor([...between, ...between.map((value) => -value), ...special]);
}

test("cast rounds to each narrow float as ml_dtypes does", () => {
  const cases = NARROW_FLOATS.map(([dtype, bits]) => ({ dtype, values: hardCases(dtype, bits) }));
  const { rounded } = ask({ round: cases.map(({ dtype, values }) => ({ dtype, values: toCorpusJson(values) })) });
  cases.forEach(({ dtype, values }, at) => assert.ok(toCorpusJson(cast(values, dtype)).hex === rounded[at], dtype));
});

test("toDense pads as TensorFlow does", () => {
  const random = new Random(5);
  const cases = [];
  while (cases.length < 300) {
    const spec = random.spec(3);
    if (spec.kind === "tensor") continue;
    const value = random.value(spec);
    const fill = spec.dtype.startsWith("complex") ? [1, 2] : ({ string: "?", bool: true }[spec.dtype] ?? 7);
    // TensorFlow does not widen a ragged tensor's inner, dense dimensions.
    const widen = (size, axis) => (axis > spec.raggedRank ? size : size + random.below(3));
    const shape = random.below(2) ? toDense(value).shape.map(widen) : undefined;
    cases.push({ value, fill, shape, dtype: spec.dtype });
  }
  const pad = cases.map(({ value, fill, shape = null, dtype }) => {
    return { value: toCorpusJson(value), fill: toCorpusJson(tensor(fill, { dtype })), shape };
  });
  const ours = cases.map(({ value, ...options }) => toCorpusJson(toDense(value, options)));
  assert.deepEqual(ours, ask({ pad }).padded);
});
