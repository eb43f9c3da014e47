import { ARRAY_TYPES } from "../generated/tables.js";
import type { TypedArray } from "../host-types.js";

export { ARRAY_TYPES, type TypedArray };

/** TensorFlow's Python name for a data type. */
export type DType = keyof typeof ARRAY_TYPES;

/** A dtype's number is its index here plus one. */
export const DTYPES = Object.keys(ARRAY_TYPES) as DType[];

/** How many array items one value takes: complex numbers are interleaved. */
export function itemsPerValue(dtype: DType): number {
  return dtype === "complex64" || dtype === "complex128" ? 2 : 1;
}

export interface TypedArrayConstructor {
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
}
