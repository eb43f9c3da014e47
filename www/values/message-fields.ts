// Gives a decoded message one value for each path of field names, for the table's columns and the inspector.
import { type MessageType, type Tensor, type Value, flattenMessage } from "tfdata-wasm";
import { sliceFlat } from "./tensors.js";

/** Each value keeps the number of its item. A list has `null` for an item that lacks the field. */
export function messageFields(message: unknown, { descriptor }: MessageType): Record<string, Value> {
  const indexesByPath = new Map<string, number[][]>();
  const tensors = flattenMessage(message, descriptor, undefined, (path, indexes) => {
    if (!indexesByPath.get(path)?.push(indexes)) indexesByPath.set(path, [indexes]);
  });
  const entries = Array.from(tensors, ([path, tensor]) => {
    const indexes = indexesByPath.get(path) ?? [];
    return [path, indexes[0]?.length ? nest(tensor, indexes, 0, 0) : tensor] as const;
  });
  return Object.fromEntries(entries);
}

/** `indexes` belong to the values from `start` on, and agree in their first `depth` levels. */
function nest(values: Tensor, indexes: number[][], start: number, depth: number): Value {
  if (indexes[0].length === depth) return sliceFlat(values, start, []);
  const isVector = indexes.every((own, at) => own.length === depth + 1 && own[depth] === at);
  if (isVector) return sliceFlat(values, start, [indexes.length]);
  const items: Value[] = [];
  for (const [index, group] of Map.groupBy(indexes, (own) => own[depth])) {
    while (items.length < index) items.push(null);
    items.push(nest(values, group, start, depth + 1));
    start += group.length;
  }
  return items;
}
