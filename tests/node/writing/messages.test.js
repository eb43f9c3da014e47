import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as tfdata from "tfdata-wasm";
import { collect, datasetCase, datasetCases } from "../../support/corpus.js";
import { Random } from "../../support/random-datasets.js";
import { invalidArgument } from "../../support/writing.js";

const { CompressedElement, StructuredValue, TensorProto, compressElement, open, specToProto, tensor, toTensorProto } =
  tfdata;

test("specToProto gives the message that TensorFlow saved", () => {
  const specFile = ({ path }) => join(path, "dataset_spec.pb");
  const cases = datasetCases().filter((each) => each.name.startsWith("save-") && existsSync(specFile(each)));
  assert.ok(cases.length > 20);
  for (const each of cases) {
    assert.deepEqual(specToProto(each.spec), StructuredValue.decode(readFileSync(specFile(each))), each.name);
  }
});

test("toTensorProto gives the records that TensorFlow saved", async () => {
  for (const name of ["save-range", "save-empty-tensors", "save-named-specs", "save-variable-shapes"]) {
    const { path } = datasetCase(name);
    const shard = readdirSync(path, { recursive: true }).find((file) => file.endsWith(".snapshot"));
    const records = await collect(await open(join(path, shard), { records: TensorProto }));
    assert.deepEqual((await collect(await open(path))).flat(Infinity).map(toTensorProto), records, name);
  }
});

test("compressElement describes dense components as TensorFlow does", () => {
  for (const name of ["element-dense", "element-empty", "element-strings"]) {
    const theirs = CompressedElement.decode(readFileSync(datasetCase(name).path));
    const [ours] = [tfdata.uncompressElement(theirs)].map(compressElement);
    assert.deepEqual({ ...ours, data: null }, { ...theirs, data: null }, name);
  }
});

test("a compressed element comes back under its spec", () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = new Random(seed);
    const spec = random.specWithTensor();
    const value = random.value(spec);
    assert.deepEqual(tfdata.uncompressElement(compressElement(value, spec), spec), value, `seed ${seed}`);
  }
});

test("what is no value is refused", () => {
  assert.throws(() => compressElement({ a: [tensor(1), 2] }), invalidArgument(/has no dtype/, { field: "a[1]" }));
  assert.throws(() => toTensorProto([tensor(1)]), invalidArgument(/must be a tensor/));
  assert.throws(() => specToProto({ kind: "list" }), invalidArgument(/must have a kind/));
});
