// This file is compiled, never run: is-tensor.test.js expects no errors from it.
import { type DType, type Tensor, type Value, isTensor } from "tfdata-wasm";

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
