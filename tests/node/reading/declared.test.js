// Declared features, on records that are built here by hand.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";
import { exportDataset, fromJsonLines, open, toPlain, toTfRecord } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { assertRejected, bytesOf, entries, example, framed, int64Proto, intFeature, nested, plain } from "./files.js";

const bytesFeature = (...strings) => nested(1, ...strings.map((string) => nested(1, string)));
const raw = (Type, ...values) => new Uint8Array(Type.from(values).buffer);
const floatFeature = (...values) => nested(2, nested(1, raw(Float32Array, ...values)));
const written = async (rows, options) => new Uint8Array(await new Response(toTfRecord(rows, options)).arrayBuffer());

const features = {
  label: { dtype: "int8", shape: [] },
  flags: { dtype: "bool", shape: [2] },
  boxes: { dtype: "float16", shape: [null, 2] },
  pixels: { dtype: "uint16", shape: [2, 2], encoding: "raw" },
  depth: { dtype: "float64", shape: [1, null], encoding: "zlib" },
  grid: { dtype: "int64", shape: [null, null], encoding: "tensor" },
  text: { dtype: "string", shape: [], encoding: "utf8" },
  weight: { dtype: "float32", shape: [2], default: 1 },
  tokens: "int64",
};
const stored = {
  label: intFeature(-128),
  flags: intFeature(0, 1),
  boxes: floatFeature(0.5, -65504, 2 ** -24, Infinity),
  pixels: bytesFeature(raw(Uint16Array, 1, 2, 3, 65535)),
  depth: bytesFeature(deflateSync(raw(Float64Array, 0.1, 0.2))),
  grid: bytesFeature(int64Proto([2, 1], [7, 8])),
  text: bytesFeature("né"),
  other: intFeature(9),
};
const expected = {
  label: -128,
  flags: [false, true],
  boxes: [
    [0.5, -65504],
    [2 ** -24, Infinity],
  ],
  pixels: [
    [1, 2],
    [3, 65535],
  ],
  depth: [[0.1, 0.2]],
  grid: [[7], [8]],
  text: "né",
  weight: [1, 1],
  tokens: [],
};
const file = framed([example(stored), example(stored)]);

test("each dtype, shape, encoding and default gives its tensor, alone and in a batch", async () => {
  assert.deepEqual(await plain(file, { features }), [expected, expected]);
  const [{ columns }] = await collect((await open(file, { features })).batches({ size: 2 }));
  assert.deepEqual([columns.pixels.shape, columns.label.data], [[2, 2, 2], Int8Array.of(-128, -128)]);
  assert.deepEqual(await plain(file, { features, select: ["label"] }), [{ label: -128 }, { label: -128 }]);
  const [kept] = await plain(file, { features: { pixels: features.pixels }, otherFeatures: "keep" });
  assert.deepEqual([kept.pixels, kept.other, kept.label], [expected.pixels, [9], [-128]]);
});

const MISMATCHES = [
  ["label", intFeature(128), /128.*int8/],
  ["label", intFeature(1, 2), /2 values.*int8 \[\]/],
  ["label", floatFeature(1), /float32 was found.*int64/],
  ["label", new Uint8Array(0), /lacks/],
  ["flags", intFeature(0, 2), /2.*bool/],
  ["boxes", floatFeature(0.1, 1), /rounded/],
  ["boxes", floatFeature(1, 2, 3), /3 values.*\[\?, 2\]/],
  ["pixels", bytesFeature(new Uint8Array(7)), /7 bytes/],
  ["pixels", bytesFeature("a", "b"), /2 byte strings/],
  ["depth", bytesFeature(deflateSync(raw(Float64Array, 1)).subarray(0, -2)), /zlib/],
  ["grid", bytesFeature(int64Proto([2], [7, 8])), /\[2\].*\[\?, \?\]/],
  ["text", bytesFeature([0xff]), /UTF-8/],
];
for (const [name, feature, message] of MISMATCHES) {
  test(`a mismatch in ${name}: ${message}`, async () => {
    const content = framed([example(stored), example({ ...stored, [name]: feature }), example(stored)]);
    const error = await assertRejected({ path: "data", content }, "mismatch", message, { features });
    assert.deepEqual([error.field, error.path, error.record], [name, "data", 1]);
    assert.deepEqual(await plain(content, { features, onDamage: "skip" }), [expected, expected]);
  });
}

test("a zlib feature stops at the limit", () =>
  assertRejected(framed([example({ a: bytesFeature(deflateSync(new Uint8Array(5e6))) })]), "limit", /limit/, {
    features: { a: { dtype: "uint8", encoding: "zlib" } },
    limits: { elementBytes: 1e6 },
  }));

test("feature lists are stacked or ragged, and are written back", async () => {
  const list = (...steps) => bytesOf(...steps.map((step) => nested(1, step)));
  const lists = { pairs: list(intFeature(1, 2), intFeature(3, 4)), words: list(bytesFeature("a"), bytesFeature()) };
  const content = framed([bytesOf(example({ id: intFeature(5) }), nested(2, ...entries(lists)))]);
  const options = {
    features: { id: features.label },
    featureLists: { pairs: { dtype: "int32", shape: [2] }, words: "string", absent: features.label },
  };
  const row = {
    context: { id: 5 },
    featureLists: {
      pairs: [
        [1, 2],
        [3, 4],
      ],
      words: [["a"], []],
      absent: [],
    },
  };
  assert.deepEqual(await plain(content, options), [row]);
  assert.deepEqual(await plain(await written(await open(content, options)), options), [row]);
});

test("the steps of a feature list get their unknown sizes from the first, and must agree", async () => {
  const step = (shape, values) => nested(1, bytesFeature(int64Proto(shape, values)));
  const withSteps = (...steps) => framed([nested(2, ...entries({ grid: bytesOf(...steps) }))]);
  const options = { featureLists: { grid: { dtype: "int64", shape: [1, null], encoding: "tensor" } } };
  const [{ featureLists }] = await plain(withSteps(step([1, 2], [1, 2]), step([1, 2], [3, 4])), options);
  assert.deepEqual(featureLists.grid, [[[1, 2]], [[3, 4]]]);
  await assertRejected(withSteps(step([1, 2], [1, 2]), step([1, 1], [3])), "unsupported", /differ in shape/, options);
});

test("the writers store each feature in its declared encoding", async () => {
  for (const bytes of [await written([expected], { features }), await written(await open(file, { features }))]) {
    const { pixels, depth, boxes } = await (await open(bytes)).get(0);
    assert.deepEqual(
      [pixels.data[0], new Uint8Array(inflateSync(depth.data[0]))],
      [raw(Uint16Array, 1, 2, 3, 65535), raw(Float64Array, 0.1, 0.2)],
    );
    assert.deepEqual(toPlain(boxes), expected.boxes.flat());
    assert.deepEqual((await plain(bytes, { features }))[0], expected);
  }
  for (const change of [{ pixels: [[1, 2, 3, 4]] }, { label: 300 }, { flags: [true] }]) {
    await assert.rejects(written([{ ...expected, ...change }], { features }), { code: "invalid-argument" });
  }
});

test("JSON lines keep declared shapes in both directions", async () => {
  const some = { features: { pixels: features.pixels, label: features.label } };
  const lines = await new Response(exportDataset(await open(file, some))).blob();
  assert.equal(await lines.text(), '{"label":-128,"pixels":[[1,2],[3,65535]]}\n'.repeat(2));
  assert.deepEqual(await collect(fromJsonLines(lines, some)), await collect(await open(file, some)));
});

test("a wrong declaration is refused before anything is read", async () => {
  const wrong = [
    "int",
    { dtype: "int64", shap: [] },
    { dtype: "int64", shape: [null, null] },
    { dtype: "string", encoding: "raw" },
    { dtype: "complex64" },
    { dtype: "uint8", shape: [], default: 256 },
  ];
  for (const a of wrong)
    await assert.rejects(open("nowhere", { features: { a } }), { code: "invalid-argument", message: /features\.a/ });
});
