// Where a value lies in its element. A mask finds its picture, and a picture its boxes, at the same place in another field.
import type { Value } from "tfdata-wasm";
import { type Field, isLeaf, unwrap } from "./fields.js";
import { rowAt, rowCount } from "./tensors.js";

/** An index along each list or axis on the way to a value. Those of size 1 are left out, as in broadcasting. */
export type Position = { index: number; size: number }[];

export interface Place {
  field: Field;
  /** All the fields of the element. */
  fields: Field[];
  position: Position;
}

export const positionOf = (indices: number[], sizes: number[]): Position =>
  sizes.map((size, axis) => ({ index: indices[axis], size })).filter(({ size }) => size > 1);

/** Returns the place of an item of the value at `place`. */
export function within(place: Place | undefined, indices: number[], sizes: number[]): Place | undefined {
  return place && { ...place, position: [...place.position, ...positionOf(indices, sizes)] };
}

/** Returns the length of a list or of a tensor's first axis, and 0 for any other value. */
export function itemCount(wrapped: Value): number {
  const value = unwrap(wrapped);
  if (Array.isArray(value)) return value.length;
  return isLeaf(value) && (value.kind === "tensor" || value.kind === "ragged") ? (rowCount(value) ?? 0) : 0;
}

/** Returns `null` if the value has no such item. */
export function itemOf(wrapped: Value, index: number): Value {
  const value = unwrap(wrapped);
  if (index >= itemCount(value)) return null;
  return Array.isArray(value) ? unwrap(value[index]) : rowAt(value as Parameters<typeof rowAt>[0], index);
}

/** Follows a position that was taken in another field. Returns `null` if the sizes on the way differ. */
export function valueAt(value: Value, position: Position, isWhole: (value: Value) => boolean = () => false): Value {
  if (position.length === 0 || isWhole(value)) return unwrap(value);
  const [{ index, size }, ...rest] = position;
  if (itemCount(value) === 1) return valueAt(itemOf(value, 0), position, isWhole);
  return itemCount(value) === size ? valueAt(itemOf(value, index), rest, isWhole) : null;
}

function wordsOf({ path }: Field): string[] {
  const indices = path.filter((step) => typeof step === "number").map((index, level) => `${level}:${index}`);
  const keys = path.filter((step) => typeof step === "string");
  return [...indices, ...keys.flatMap((key) => key.match(/\p{Lu}?\p{Ll}+|\p{L}+|\d+/gu) ?? [])];
}

/** Counts the words and the indices that two paths share, so that `left/mask` is closer to `left/rgb` than to `right/rgb`. */
export function closeness(a: Field, b: Field): number {
  const words = new Set(wordsOf(a).map((word) => word.toLowerCase()));
  return wordsOf(b).filter((word) => words.delete(word.toLowerCase())).length;
}
