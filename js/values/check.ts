// Checks that a user's tensor agrees with itself, before anything relies on it.
import { TfDataError, invalidArgument } from "../errors.js";
import { classOf } from "../type-checks.js";
import { describe, describeShape, fieldPath, leafKind, withArticle } from "./describe.js";
import { ARRAY_TYPES, type TypedArrayConstructor, itemsPerValue } from "./dtypes.js";
import { valuesByBits } from "./numbers.js";
import type { DType, Ragged, Sparse, Tensor, TypedArray } from "./types.js";

/** TensorFlow's own limit. */
export const MAX_RANK = 254;
/** What the reader takes by default, and what leaves room in WebAssembly's memory. */
export const MAX_BYTES = 2 ** 30;

export function limitError(cause: string, field?: string): TfDataError {
  return new TfDataError("limit", field ? `${field}: ${cause}` : cause, { field: field || undefined });
}

/** The array that holds a dtype's values; `null` for strings. */
export function arrayTypeOf(dtype: DType, path: string): TypedArrayConstructor | null {
  const type = ARRAY_TYPES[dtype] as TypedArrayConstructor | null | undefined;
  if (type?.BYTES_PER_ELEMENT || dtype === "string") return type ?? null;
  const cause = type === null ? `a tensor cannot hold ${dtype} values` : `"${String(dtype)}" is not a dtype`;
  throw invalidArgument(cause, path);
}

export function isSize(size: unknown): size is number {
  return Number.isSafeInteger(size) && (size as number) >= 0;
}

export function countOf(shape: readonly number[]): number {
  let count = 1;
  for (const size of shape) count = size === 0 ? 0 : count * size;
  return count;
}

export function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array || classOf(value) === "Uint8Array";
}

export function checkTensor(value: unknown, path: string): Tensor {
  if (leafKind(value) !== "tensor") throw invalidArgument(`must be a dense tensor, but is ${describe(value)}`, path);
  const { dtype, shape, data } = value as Tensor;
  const type = arrayTypeOf(dtype, path);
  if (!Array.isArray(shape) || shape.length > MAX_RANK || shape.findIndex((size) => !isSize(size)) >= 0) {
    throw invalidArgument(`a tensor's shape must be an array of at most ${MAX_RANK} sizes`, path);
  }
  if (type ? !isArrayOf(type, data) : !Array.isArray(data) || data.findIndex((item) => !isBytes(item)) >= 0) {
    const expected = type ? withArticle(nameOf(type)) : "an array of Uint8Arrays";
    throw invalidArgument(`the data of ${withArticle(dtype)} tensor must be ${expected}. tensor() converts`, path);
  }
  const needed = countOf(shape) * itemsPerValue(dtype);
  if (data.length !== needed) {
    throw invalidArgument(`the shape ${describeShape(shape)} needs ${needed} items, but data has ${data.length}`, path);
  }
  if (type === Uint8Array) checkBits(dtype, data as Uint8Array, path);
  return value as Tensor;
}

export function isArrayOf(type: TypedArrayConstructor, data: unknown): data is TypedArray {
  return data instanceof type || classOf(data) === nameOf(type);
}

function nameOf(type: TypedArrayConstructor): string {
  return (type as unknown as { name: string }).name;
}

/** TensorFlow refuses a bool of 2, and would drop the high bits of a type that fills only part of its byte. */
function checkBits(dtype: DType, data: Uint8Array, path: string): void {
  const patterns = dtype === "bool" ? 2 : (valuesByBits(dtype)?.length ?? 256);
  if (patterns === 256) return;
  const firstSignExtended = dtype.startsWith("int") ? 256 - patterns / 2 : 256;
  const at = data.findIndex((byte) => byte >= patterns && byte < firstSignExtended);
  if (at >= 0) throw invalidArgument(`data[${at}] is ${data[at]}, which does not fit ${dtype}`, path);
}

function checkIntegers(value: unknown, dtypes: DType[], rank: number, path: string): Tensor {
  const tensor = checkTensor(value, path);
  if (dtypes.includes(tensor.dtype) && tensor.shape.length === rank) return tensor;
  const actual = `${tensor.dtype} ${describeShape(tensor.shape)}`;
  throw invalidArgument(`must be an ${dtypes.join(" or ")} tensor of rank ${rank}, but is ${actual}`, path);
}

/** Gives the shape, with `null` for each ragged dimension. */
export function checkRagged({ values, rowSplits }: Ragged, path: string): (number | null)[] {
  const { shape } = checkTensor(values, fieldPath(path, "values"));
  if (shape.length === 0) throw invalidArgument("must have rank 1 or more", fieldPath(path, "values"));
  if (!Array.isArray(rowSplits)) throw invalidArgument("must be an array of tensors", fieldPath(path, "rowSplits"));
  let rows = shape[0];
  let dtypes: DType[] = ["int32", "int64"];
  for (let level = rowSplits.length - 1; level >= 0; level--) {
    const place = fieldPath(path, `rowSplits[${level}]`);
    const tensor = checkIntegers(rowSplits[level], dtypes, 1, place);
    const splits = tensor.data as TypedArray;
    const falls = splits.findIndex((split, row) => row > 0 && split < splits[row - 1]);
    if (falls >= 0) throw invalidArgument(`must not fall, but ${splits[falls]} follows ${splits[falls - 1]}`, place);
    if (Number(splits[0]) !== 0 || Number(splits.at(-1)) !== rows) {
      const actual = splits.length ? `runs from ${splits[0]} to ${splits.at(-1)}` : "is empty";
      throw invalidArgument(`must run from 0 to ${rows}, the length of what it splits, but ${actual}`, place);
    }
    rows = splits.length - 1;
    dtypes = [tensor.dtype];
  }
  return [rows, ...rowSplits.map(() => null), ...shape.slice(1)];
}

/** Gives the dense shape, with `null` for a size that no `number` holds. */
export function checkSparse({ indices, values, denseShape }: Sparse, path: string): (number | null)[] {
  const [indicesPath, shapePath] = [fieldPath(path, "indices"), fieldPath(path, "denseShape")];
  const sizes = checkIntegers(denseShape, ["int64"], 1, shapePath).data as BigInt64Array;
  if (sizes.some((size) => size < 0)) throw invalidArgument("must not hold a negative size", shapePath);
  const { shape } = checkTensor(values, fieldPath(path, "values"));
  if (shape.length !== 1) throw invalidArgument("must have rank 1", fieldPath(path, "values"));
  const positions = checkIntegers(indices, ["int64"], 2, indicesPath).data as BigInt64Array;
  if (indices.shape[0] !== shape[0] || indices.shape[1] !== sizes.length) {
    const [expected, actual] = [[shape[0], sizes.length], indices.shape].map(describeShape);
    throw invalidArgument(`must have the shape ${expected}, one index for each value, but has ${actual}`, indicesPath);
  }
  const outside = positions.findIndex((position, at) => position < 0 || position >= sizes[at % sizes.length]);
  if (outside >= 0) {
    const start = outside - (outside % sizes.length);
    const [index, bounds] = [[...positions.subarray(start, start + sizes.length)], [...sizes]].map(describeShape);
    throw invalidArgument(`${index} lies outside the dense shape ${bounds}`, indicesPath);
  }
  return Array.from(sizes, (size) => (size > Number.MAX_SAFE_INTEGER ? null : Number(size)));
}
