// Builds tensors from everyday JavaScript.
import { invalidArgument } from "../errors.js";
import { classOf, viewOfBytes } from "../type-checks.js";
import { castTensor, itemPath } from "./cast.js";
import {
  MAX_BYTES,
  MAX_RANK,
  arrayTypeOf,
  checkTensor,
  countOf,
  isArrayOf,
  isBytes,
  isSize,
  limitError,
} from "./check.js";
import { type PartialShape, describe, describeShape } from "./describe.js";
import { itemsPerValue } from "./dtypes.js";
import { storeFor, whyRefused } from "./store.js";
import type { DType, Tensor, TypedArray } from "./types.js";

/** A scalar, a typed array, or arrays of these to any depth. A complex number is `[re, im]`. */
export type TensorValues =
  number | bigint | boolean | string | TypedArray | Uint8ClampedArray | ArrayBuffer | readonly TensorValues[];

export interface TensorOptions {
  /** By default a typed array's own; `float32` for numbers and `int64` for bigints. */
  dtype?: DType;
  /** Lays the same values out in this shape. One size may be `null`, to be worked out. */
  shape?: readonly (number | null)[];
}

const DTYPE_BY_CLASS: Record<string, DType | undefined> = {
  Number: "float32",
  BigInt: "int64",
  Boolean: "bool",
  String: "string",
  ArrayBuffer: "string",
  Float16Array: "float16",
  Float32Array: "float32",
  Float64Array: "float64",
  Int8Array: "int8",
  Int16Array: "int16",
  Int32Array: "int32",
  BigInt64Array: "int64",
  Uint8Array: "uint8",
  Uint8ClampedArray: "uint8",
  Uint16Array: "uint16",
  Uint32Array: "uint32",
  BigUint64Array: "uint64",
};

/**
 * Builds a tensor, which owns its memory, from a typed array, nested arrays or a scalar.
 *
 * A `Uint8Array` is one string if it is inside an array, or if the dtype is `string`. An array of the type that the
 * dtype is kept in is taken as its data, so a `Uint16Array` for `float16` holds bits. A number goes to the nearest
 * value of a float dtype, but one that does not fit an integer dtype exactly is refused.
 *
 * @example
 * const image = tensor(new Uint8Array(24), { shape: [null, 2, 4] });
 */
export function tensor(values: TensorValues, options?: TensorOptions): Tensor {
  const dtype = options?.dtype ?? defaultDType(values);
  arrayTypeOf(dtype, "dtype");
  let built = tensorOf(values, dtype, "values");
  if (built.data === values || dtype === "string") built = castTensor(built, dtype, "values");
  const shape = options?.shape;
  if (shape === undefined) return built;
  if (!Array.isArray(shape) || !(shape as unknown[]).every((size) => size === null || isSize(size))) {
    throw invalidArgument("must be an array of sizes, one of which may be null", "shape");
  }
  return checkTensor(reshaped(built, shape as PartialShape, "shape"), "shape");
}

export function firstScalar(values: unknown): unknown {
  let first = values;
  for (let rank = 0; rank <= MAX_RANK && Array.isArray(first); rank++) first = first[0];
  return first;
}

/** Bytes inside an array are a string, as they are in a string tensor's `data`. */
export function defaultDType(values: unknown): DType {
  const first = firstScalar(values);
  return first !== values && isBytes(first) ? "string" : (DTYPE_BY_CLASS[classOf(first)] ?? "float32");
}

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && "length" in value;
}

/** The same values in `shape`, whose one unknown size follows from their number. */
export function reshaped(tensor: Tensor, shape: PartialShape, path: string): Tensor {
  const count = countOf(tensor.shape);
  const known = shape.filter((size) => size !== null);
  const sizes = shape.map((size) => size ?? (count && count / countOf(known)));
  if (shape.length - known.length <= 1 && sizes.every(isSize) && countOf(sizes) === count) {
    return { ...tensor, shape: sizes };
  }
  throw invalidArgument(`${count} values cannot be laid out as ${describeShape(shape)}`, path);
}

/** The result may share memory with `values`. */
export function tensorOf(values: unknown, dtype: DType, path: string): Tensor {
  if (dtype !== "string" && isTypedArray(values)) return fromTypedArray(values, dtype, path);
  const type = arrayTypeOf(dtype, path);
  const isRow = (item: unknown): item is ArrayLike<unknown> => Array.isArray(item) || (!!type && isTypedArray(item));
  const shape: number[] = [];
  for (let first = values; isRow(first); first = first[0]) {
    if (shape.push(first.length) > MAX_RANK) throw invalidArgument(`is over ${MAX_RANK} deep, or holds itself`, path);
  }
  const count = countOf(shape);
  if (count * (type?.BYTES_PER_ELEMENT ?? 8) > MAX_BYTES) {
    throw limitError(`a tensor of shape ${describeShape(shape)} is past the limit of 1 GiB`, path);
  }
  const data = type ? new type(count) : [];
  const store = type ? storeFor(dtype) : bytesOf;
  let filled = 0;
  const fill = (item: unknown, depth: number, index: number): void => {
    if (depth === shape.length) {
      const stored = store(item);
      if (stored === undefined) {
        const cause = type ? whyRefused(item, dtype) : whyNoString(item);
        throw invalidArgument(cause, itemPath(path, shape, index));
      }
      (data as unknown[])[filled++] = stored;
    } else if (!isRow(item) || item.length !== shape[depth]) {
      const cause = `must be an array of ${shape[depth]}, like the first of its level, but is ${describe(item)}`;
      throw invalidArgument(cause, itemPath(path, shape.slice(0, depth), index));
    } else if (isTypedArray(item) && depth === shape.length - 1) {
      const row = fromTypedArray(item, dtype, itemPath(path, shape.slice(0, depth), index));
      (data as Float64Array).set(row.data as Float64Array, filled);
      filled += item.length;
    } else {
      for (let at = 0; at < item.length; at++) fill(item[at], depth + 1, index * item.length + at);
    }
  };
  fill(values, 0, 0);
  if (itemsPerValue(dtype) === 2 && shape.at(-1) !== 0 && shape.pop() !== 2) {
    throw invalidArgument(`each ${dtype} value must be a pair, [re, im]`, path);
  }
  return { kind: "tensor", dtype, shape, data };
}

/** An array of the dtype's own type is its `data` as it stands: bits for narrow floats, pairs for complex numbers. */
function fromTypedArray(values: TypedArray, dtype: DType, path: string): Tensor {
  const type = arrayTypeOf(dtype, path);
  const isComplex = itemsPerValue(dtype) === 2;
  if (isComplex && values.length % 2 === 1) throw invalidArgument(`${dtype} needs pairs of numbers`, path);
  const shape = [isComplex ? values.length / 2 : values.length];
  if (type && isArrayOf(type, values)) return checkTensor({ kind: "tensor", dtype, shape, data: values }, path);
  const own = defaultDType(values);
  // A Float16Array or a Uint8ClampedArray is read through the array that its dtype is kept in.
  const data = new (arrayTypeOf(own, path) ?? Uint8Array)(
    values.buffer as ArrayBuffer,
    values.byteOffset,
    values.length,
  );
  const partDType = !isComplex ? dtype : dtype === "complex64" ? "float32" : "float64";
  return { ...castTensor({ kind: "tensor", dtype: own, shape: [data.length], data }, partDType, path), dtype, shape };
}

const utf8 = /* @__PURE__ */ new TextEncoder();

/** One string value: text as UTF-8, or bytes as they are. */
export function bytesOf(value: unknown): Uint8Array | undefined {
  if (typeof value === "string") return shortAscii(value) ?? (value.isWellFormed() ? utf8.encode(value) : undefined);
  if (isBytes(value)) return value;
  return isTypedArray(value) && value.BYTES_PER_ELEMENT > 1 ? undefined : viewOfBytes(value);
}

/** `TextEncoder` costs more for each call than a short word does in all. */
function shortAscii(text: string): Uint8Array | undefined {
  if (text.length > 64) return undefined;
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) {
    if (text.charCodeAt(at) > 0x7f) return undefined;
    bytes[at] = text.charCodeAt(at);
  }
  return bytes;
}

export function whyNoString(value: unknown): string {
  if (typeof value === "string") return "the text holds a lone surrogate, which UTF-8 cannot store";
  return `must be text or bytes, but is ${describe(value)}`;
}
