// Groups elements by the values of one field.
import { comparableText, valuesInRow } from "../condition/values.js";
import { TfDataError, invalidArgument } from "../errors.js";
import { byCodePoint } from "../objects.js";
import { numbersOf } from "../values/numbers.js";
import { textOrBytes } from "../values/plain.js";
import type { DType } from "../values/types.js";
import type { NamedFields, Parent, Pass } from "./types.js";

const MAX_GROUPS = 5_000_000;
/** The total length of the distinct values. */
const MAX_KEY_CHARACTERS = 1 << 28;

export interface ValueCount {
  /** It is `null` for the elements that have no value in the field. Bytes stand for a string that is not text. */
  value: number | bigint | boolean | string | Uint8Array | null;
  dtype: DType | null;
  /** The number of elements that have the value. */
  count: number;
}

export function readField(parent: Parent, field: string, pass: Pass): AsyncIterable<NamedFields> {
  if (typeof field !== "string") throw invalidArgument("must be the name of a field", "by");
  return parent.fields({ fields: new Map([[field, "values"]]) }, pass);
}

/** Elements with the same values in the same order have the same key. */
export function groupKey({ fieldsNamed }: NamedFields, field: string, row: number): string {
  const values = Array.from(valuesInRow(fieldsNamed(field), row));
  return values.map((value) => (typeof value === "string" ? JSON.stringify(value) : value)).join();
}

/** A map that refuses to outgrow memory. */
class Groups<Group> extends Map<string, Group> {
  #characters = 0;

  getOrCreate(key: string, field: string, create: () => Group): Group {
    if (this.has(key)) return this.get(key)!;
    if (this.size === MAX_GROUPS || (this.#characters += key.length) > MAX_KEY_CHARACTERS) {
      throw new TfDataError("limit", `${field} has more than 5 million distinct values, or 256 MiB of them`, { field });
    }
    return this.set(key, create()).get(key)!;
  }
}

/** Returns the size of each group by its key, in the order of their first elements. */
export async function groupSizes(parent: Parent, field: string, pass: Pass): Promise<Map<string, { count: number }>> {
  const groups = new Groups<{ count: number }>();
  for await (const fields of readField(parent, field, pass)) {
    for (let row = 0; row < fields.records.size; row++) {
      groups.getOrCreate(groupKey(fields, field, row), field, () => ({ count: 0 })).count++;
    }
  }
  return groups;
}

export async function countBy(parent: Parent, field: string, pass: Pass): Promise<ValueCount[]> {
  const groups = new Groups<ValueCount & { lastElement?: number }>();
  let element = 0;
  const add = (key: string, dtype: DType | null, toValue: () => ValueCount["value"]): void => {
    const group = groups.getOrCreate(key, field, () => ({ value: toValue(), dtype, count: 0 }));
    if (group.lastElement !== element) group.count++;
    group.lastElement = element;
  };
  for await (const { records, fieldsNamed } of readField(parent, field, pass)) {
    for (let row = 0; row < records.size; row++, element++) {
      let isEmpty = true;
      for (const each of fieldsNamed(field)) {
        const { dtype } = each;
        const data = dtype && each.valuesAt(row);
        for (const item of !data ? [] : Array.isArray(data) ? data : numbersOf(dtype, data)) {
          isEmpty = false;
          if (typeof item === "object") add(`"${comparableText(item)}`, dtype, () => textOrBytes(item.slice()));
          else add(String(item), dtype, () => (dtype === "bool" ? item !== 0 : item));
        }
      }
      if (isEmpty) add("", null, () => null);
    }
  }
  return Array.from(groups.values(), ({ value, dtype, count }) => ({ value, dtype, count })).sort(byValue);
}

/** Numbers come first, and then text, bytes, NaN and the elements without a value. */
function byValue({ value: a }: ValueCount, { value: b }: ValueCount): number {
  const rank = (value: unknown) =>
    value === null ? 4 : Number.isNaN(value) ? 3 : typeof value === "object" ? 2 : typeof value === "string" ? 1 : 0;
  return rank(a) - rank(b) || (rank(a) === 0 ? (a! < b! ? -1 : 1) : byCodePoint(String(a), String(b)));
}
