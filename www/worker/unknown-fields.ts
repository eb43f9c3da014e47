// The text format has no place for unknown fields, so they are copied from the original message to the edited one.
import type { AnyMessage, MessageType } from "tfdata-wasm";
import { hex } from "../values/content.js";
import { typeNamed } from "./types.js";
import { wireLines } from "./wire.js";

/** Returns a string that is equal for two messages if their known fields are equal. */
type KnownFieldsKey = (type: MessageType, message: AnyMessage) => string;

/** Copies the unknown fields at every level of `original` to the same place in `edited`, if that place still exists. */
export function copyUnknownFields(
  type: MessageType,
  original: AnyMessage,
  edited: AnyMessage,
  keyOf: KnownFieldsKey,
): void {
  if (original.$unknown) edited.$unknown = original.$unknown;
  for (const field of type.descriptor.fields) {
    const [before, after] = [original[field.jsonName], edited[field.jsonName]];
    if (field.type !== "message" || !before || !after) continue;
    const itemType = typeNamed(field.typeName as string);
    let pairs: AnyMessage[][] = [[before, after]];
    if (field.map) pairs = pairByKey(before, after);
    else if (field.repeated) pairs = pairItems(before, after, (item) => keyOf(itemType, item));
    for (const [from, to] of pairs) copyUnknownFields(itemType, from, to, keyOf);
  }
}

function pairByKey(before: Record<string, AnyMessage>, after: Record<string, AnyMessage>): AnyMessage[][] {
  return Object.keys(before).flatMap((key) => (Object.hasOwn(after, key) ? [[before[key], after[key]]] : []));
}

/**
 * Pairs each unchanged item of a list with its original, wherever it has moved. The changed items are paired in order
 * only if their number is the same, because otherwise it is not known which of them were added or removed.
 */
function pairItems(before: AnyMessage[], after: AnyMessage[], keyOf: (item: AnyMessage) => string): AnyMessage[][] {
  const [beforeKeys, afterKeys] = [before.map(keyOf), after.map(keyOf)];
  const originalOf = new Map<number, number>();
  if (before.length === after.length) {
    for (const index of before.keys()) if (beforeKeys[index] === afterKeys[index]) originalOf.set(index, index);
  }
  const unpairedBefore = new Set([...before.keys()].filter((index) => !originalOf.has(index)));
  const candidates = Map.groupBy(unpairedBefore, (index) => beforeKeys[index]);
  const changed: number[] = [];
  for (const index of after.keys()) {
    if (originalOf.has(index)) continue;
    const match = candidates.get(afterKeys[index])?.shift();
    if (match === undefined) changed.push(index);
    else {
      originalOf.set(index, match);
      unpairedBefore.delete(match);
    }
  }
  if (changed.length === unpairedBefore.size) {
    [...unpairedBefore].forEach((match, position) => originalOf.set(changed[position], match));
  }
  return Array.from(originalOf, ([index, match]) => [before[match], after[index]]);
}

/** Lists the unknown fields of a message, each with a description such as `field 15 in shape.dim`. */
export function listUnknownFields(bytes: Uint8Array, typeName: string): { description: string; hex: string }[] {
  const names: string[] = [];
  return wireLines(bytes, typeName).lines.flatMap(({ depth, name, number, isUnknown, tagStart, end }) => {
    names[depth] = name;
    if (!isUnknown) return [];
    const place = depth > 0 ? ` in ${names.slice(0, depth).join(".")}` : "";
    return { description: `field ${number}${place}`, hex: hex(bytes.subarray(tagStart, end)) };
  });
}

/** Describes the unknown fields of `original` that `edited` lacks. It compares the bytes, so it finds every loss. */
export function lostUnknownFields(original: Uint8Array, edited: Uint8Array, typeName: string): string[] {
  const kept = Map.groupBy(listUnknownFields(edited, typeName), (field) => field.description + field.hex);
  return listUnknownFields(original, typeName)
    .filter((field) => !kept.get(field.description + field.hex)?.pop())
    .map(({ description }) => description);
}
