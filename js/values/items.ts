// The values of a column, in the form in which they come from WebAssembly.
import type { TypedArrayConstructor } from "./dtypes.js";
import type { Tensor, TypedArray } from "./types.js";

/** Concatenated strings, so that none needs an object of its own until a user asks for it. */
export interface PackedStrings {
  bytes: Uint8Array;
  /** Where each string ends in `bytes`. */
  ends: Uint32Array;
}

export type Items = TypedArray | PackedStrings;

/** Converts items to a tensor's `data`, in which each string is an array of its own. */
export function toTensorData(items: Items): Tensor["data"] {
  if (ArrayBuffer.isView(items)) return items;
  const { ends } = items;
  const { buffer, byteOffset } = items.bytes;
  const strings = new Array<Uint8Array>(ends.length);
  for (let index = 0, start = 0; index < ends.length; start = ends[index++]) {
    strings[index] = new Uint8Array(buffer, byteOffset + start, ends[index] - start);
  }
  return strings;
}

/** Returns the `length` items that begin at `start`. */
type Slicer = (start: number, length: number) => Tensor["data"];

export function slicerOf(items: Items): Slicer {
  const data = toTensorData(items);
  if (Array.isArray(data)) return (start, length) => (length === 1 ? [data[start]] : data.slice(start, start + length));
  // The constructor is several times as fast as `subarray`.
  const { buffer, byteOffset, BYTES_PER_ELEMENT } = data;
  const type = data.constructor as TypedArrayConstructor;
  return (start, length) => new type(buffer, byteOffset + start * BYTES_PER_ELEMENT, length);
}
