// This file is compiled, never run: is-tensor.test.js expects no errors from it.
import { type DType, type Dataset, type Tensor, type Value, diffDatasets, isTensor, open } from "tfdata-wasm";

type Same<A, B> = [A, B] extends [B, A] ? true : false;
declare function sameType<Expected>(): <Actual>(actual: Actual) => Same<Actual, Expected>;
declare const value: Value;
declare const anything: unknown;
declare const dtype: DType | undefined;

if (isTensor(value, "float32")) sameType<Float32Array>()(value.data) satisfies true;
if (isTensor(value, "int64")) sameType<BigInt64Array>()(value.data) satisfies true;
if (isTensor(value, "bfloat16")) sameType<Uint16Array>()(value.data) satisfies true;
if (isTensor(anything, "bool")) sameType<Uint8Array>()(anything.data) satisfies true;
if (isTensor(anything, "string")) sameType<Uint8Array[]>()(anything.data) satisfies true;
if (isTensor(value)) sameType<Tensor["data"]>()(value.data) satisfies true;
if (isTensor(value, dtype)) value.shape satisfies number[];

// @ts-expect-error An int64 tensor holds bigints.
if (isTensor(value, "int64")) value.data[0] satisfies number;
// @ts-expect-error This is not a dtype.
isTensor(value, "float");

// A tensor that fails the test for one dtype is still a tensor, and may pass the test for another.
declare const tensor: Tensor;
if (!isTensor(tensor, "float32") && isTensor(tensor, "uint8")) sameType<Uint8Array>()(tensor.data) satisfies true;

// An interface cannot extend a union, so this compiles only while Tensor is an object type.
interface Labelled extends Tensor {
  label: string;
}
declare const labelled: Labelled;
if (isTensor(labelled, "int32")) [labelled.label, labelled.data] satisfies [string, Int32Array];

// Declared features give the columns of a batch their types, also after a selection.
const declared = await open("train.tfrecord", {
  features: {
    label: { dtype: "int64", shape: [] },
    tokens: "int32",
    boxes: { dtype: "float32", shape: [null, 4] },
    mask: { dtype: "uint8", shape: [2, null] },
  },
});
for await (const { columns } of declared
  .filter("label > 0")
  .shuffle()
  .slice(1)
  .split({ a: 1 })
  .a.batches({ size: 8 })) {
  sameType<BigInt64Array>()(columns.label.data) satisfies true;
  columns.tokens.values.data satisfies Int32Array;
  columns.boxes.values.data satisfies Float32Array;
  columns.boxes.rowSplits satisfies Tensor[];
  sameType<Uint8Array>()(columns.mask[0].data) satisfies true;
  // @ts-expect-error A ragged column has its data in `values`.
  columns.tokens.data satisfies unknown;
  // @ts-expect-error This feature was not declared.
  columns.other satisfies unknown;
}
const sequences = await open("episodes.tfrecord", {
  features: { id: { dtype: "string", shape: [] } },
  featureLists: { action: { dtype: "float32", shape: [7] }, words: "string" },
});
for await (const { columns } of sequences.batches({ size: 8 })) {
  sameType<Uint8Array[]>()(columns.context.id.data) satisfies true;
  columns.featureLists.action.values.data satisfies Float32Array;
  columns.featureLists.words[0].values.data satisfies Uint8Array[];
}
[declared, sequences] satisfies Dataset[];
await diffDatasets(declared, await open("train.parquet"));
