// Finds the fields that a condition names, and gives their values in a form that can be compared.
import type { ChunkField } from "../chunk/fields.js";
import { numbersOf } from "../values/numbers.js";
import { textOrBytes } from "../values/plain.js";
import type { Scalar } from "./parse.js";

/** The features of a `SequenceExample` can also be named without their part, and an element's only tensor is `value`. */
export function namesOfPath(path: string, isSequence: boolean): string[] {
  return [path || "value", ...(isSequence ? [path.replace(/^(context|featureLists)\./, "")] : [])];
}

/** Whether the path leads into the dict or the tuple that has this name. */
export function isInGroup(path: string, group: string): boolean {
  return path.startsWith(group) && /^[.[]/.test(path.slice(group.length));
}

/** Valid text cannot have this character, so bytes that are not text never equal a text. */
const BINARY_MARK = "\ud800";

export function comparableText(bytes: Uint8Array): string {
  const text = textOrBytes(bytes);
  return typeof text === "string" ? text : BINARY_MARK + new TextDecoder("latin1").decode(bytes);
}

/** Returns the values that a row has in any of the fields, which have the same name. */
export function valuesInRow(fields: ChunkField[], row: number): ArrayLike<Scalar> {
  let values: ArrayLike<Scalar> = [];
  for (const field of fields) {
    const data = field.dtype && field.valuesAt(row);
    if (!data) continue;
    const more = Array.isArray(data) ? data.map(comparableText) : numbersOf(field.dtype!, data);
    values = values.length === 0 ? more : [...Array.from(values), ...more];
  }
  return values;
}
