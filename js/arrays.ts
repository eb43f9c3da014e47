import type { TypedArray } from "./host-types.js";

/** Joins one or more typed arrays of one type, or arrays of strings. A single part is returned as it is. */
export function concatenate<Items extends TypedArray | Uint8Array[]>(parts: readonly Items[]): Items {
  const [first] = parts;
  if (parts.length === 1) return first;
  if (Array.isArray(first)) return parts.flat() as unknown as Items;
  const joined = new (first.constructor as Uint8ArrayConstructor)(parts.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part as Uint8Array, offset);
    offset += part.length;
  }
  return joined as Items;
}
