import { type Tensor, type TypedArray, type Value, isLeaf } from "./types.js";

/** Gives every array in `value` a buffer of its own, in place. */
export function giveOwnBuffers<T extends Value>(value: T): T {
  if (value === null) return value;
  if (!isLeaf(value)) Object.values<Value>(value).forEach(giveOwnBuffers);
  else if (value.kind === "tensor") value.data = ownData(value.data);
  else if (value.kind === "ragged") giveOwnBuffers([value.values, ...value.rowSplits]);
  else if (value.kind === "sparse") giveOwnBuffers([value.indices, value.values, value.denseShape]);
  else giveOwnBuffers(value.value);
  return value;
}

function ownData(data: Tensor["data"]): Tensor["data"] {
  return Array.isArray(data) ? data.map(ownArray) : ownArray(data);
}

function ownArray<T extends TypedArray>(array: T): T {
  return array.length > 0 && array.byteLength === array.buffer.byteLength ? array : (array.slice() as T);
}
