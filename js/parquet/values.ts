// Writes the values that a chunk holds one by one: ragged and sparse tensors, variants, feature lists and messages.
import type { MessageDescriptor } from "../messages/types.js";
import { getOwn } from "../objects.js";
import { leafKind } from "../values/describe.js";
import { itemsPerValue } from "../values/dtypes.js";
import { fieldNamed, toData } from "../values/flatten-message.js";
import type { DType, Leaf, Ragged } from "../values/types.js";
import { type Writer, writeList, writeNull, writeShape } from "./columns.js";

/** A complex number is a list of its two parts. */
export const storedShape = (shape: readonly number[], dtype: DType): readonly number[] =>
  itemsPerValue(dtype) === 2 ? [...shape, 2] : shape;

export function writeValue(writer: Writer, value: unknown, repetition: number): void {
  const leaf = leafKind(value) ? (value as Leaf) : undefined;
  if (leaf?.kind === "optional") return writeValue(writer, leaf.value, repetition);
  if (value === null || value === undefined) return writeNull(writer, repetition);
  if (writer.fields) {
    for (const [key, field] of writer.fields)
      writeValue(field, getOwn(value as Record<string, unknown>, key), repetition);
  } else if (Array.isArray(value)) {
    writeList(writer, value.length, repetition, (index, level) => writeValue(writer.item!, value[index], level));
  } else if (leaf?.kind === "ragged") {
    writeRagged(writer, leaf, 0, 0, (leaf.rowSplits[0]?.data.length ?? leaf.values.shape[0] + 1) - 1, repetition);
    writer.columns[0].addValues(leaf.values.data);
  } else if (leaf?.kind === "tensor") {
    const [length, ...inner] = storedShape(leaf.shape, leaf.dtype);
    if (writer.item) writeShape(writer, length, inner, repetition);
    else writer.columns[0].addLevels(repetition, writer.definition, 1);
    writer.columns[0].addValues(leaf.data);
  }
}

/** Writes the rows from `start` up to `end` of one level of splits. */
function writeRagged(
  list: Writer,
  ragged: Ragged,
  level: number,
  start: number,
  end: number,
  repetition: number,
): void {
  const { rowSplits, values } = ragged;
  const splits = rowSplits[level]?.data;
  if (!splits) return writeShape(list, end - start, storedShape(values.shape, values.dtype).slice(1), repetition);
  writeList(list, end - start, repetition, (row, itemLevel) =>
    writeRagged(list.item!, ragged, level + 1, Number(splits[start + row]), Number(splits[start + row + 1]), itemLevel),
  );
}

export function writeMessage(writer: Writer, value: unknown, repetition: number, descriptor?: MessageDescriptor): void {
  const { fields, item, columns } = writer;
  if (value === null || value === undefined) return writeNull(writer, repetition);
  if (fields) {
    for (const [key, field] of fields) {
      const [declared, member] = [fieldNamed(descriptor, key), getOwn(value as Record<string, unknown>, key)];
      if (declared?.map) writeMap(field, member as object, repetition, declared.message);
      else writeMessage(field, member, repetition, declared?.message);
    }
  } else if (item && (descriptor || item.fields || item.item)) {
    const items = value as unknown[];
    writeList(writer, items.length, repetition, (index, level) => writeMessage(item, items[index], level, descriptor));
  } else {
    const values = item ? Array.from(value as unknown[]) : [descriptor ? true : value];
    if (item) writeShape(writer, values.length, [], repetition);
    else columns[0].addLevels(repetition, writer.definition, 1);
    columns[0].addValues(toData(values, columns[0].dtype));
  }
}

function writeMap(list: Writer, map: object, repetition: number, descriptor?: MessageDescriptor): void {
  const entries = Object.entries(map);
  const [keys, values] = list.item!.fields!.values();
  const { dtype } = keys.columns[0];
  const parseKey = (key: string) =>
    dtype === "string" ? key : dtype === "bool" ? key === "true" : dtype.endsWith("64") ? BigInt(key) : Number(key);
  writeList(list, entries.length, repetition, (index, level) => {
    writeMessage(keys, parseKey(entries[index][0]), level);
    writeMessage(values, entries[index][1], level, descriptor);
  });
}
