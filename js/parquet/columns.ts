// Splits nested values into Parquet's leaf columns, with a definition level and a repetition level for each position.
//
// The definition level counts the enclosing fields and items that are present, and the repetition level says at which
// depth of lists a new item starts. "Dremel: Interactive Analysis of Web-Scale Datasets" describes both.
import { concatenate } from "../arrays.js";
import type { Items, PackedStrings } from "../chunk/chunk.js";
import { TfDataError, namedOptions } from "../errors.js";
import { numbersOf } from "../values/numbers.js";
import type { DType, Tensor, TypedArray } from "../values/types.js";
import type { Node } from "./schema.js";

const MAX_COLUMNS = 10_000;
/** One row of a column must be passed whole, and WebAssembly's memory is limited. */
const MAX_LEVELS = 1 << 27;

/** `Field` in `parquet/src/schema.rs`. */
export type FieldType = { struct: [string, FieldType][] } | { list: FieldType } | { leaf: string };

/** Collects the values and the levels of one leaf column. */
export class Column {
  length = 0;
  definitions = new Int16Array(64);
  repetitions = new Int16Array(64);
  #parts: (Items | Tensor["data"])[] = [];

  constructor(readonly dtype: DType) {}

  addLevels(repetition: number, definition: number, count: number): void {
    const end = this.length + count;
    if (end > this.definitions.length) this.#grow(end);
    if (count === 1) [this.definitions[this.length], this.repetitions[this.length]] = [definition, repetition];
    else {
      this.definitions.fill(definition, this.length, end);
      this.repetitions.fill(repetition, this.length, end);
    }
    this.length = end;
  }

  addValues(values: Items | Tensor["data"]): void {
    this.#parts.push(values);
  }

  /** Removes and returns the values, in the physical type of the column. */
  takeValues(): PackedStrings {
    const parts = this.#parts.splice(0);
    if (parts.length === 0) return { bytes: new Uint8Array(0), ends: new Uint32Array(0) };
    if (this.dtype === "string") return "ends" in parts[0] ? parts[0] : pack((parts as Uint8Array[][]).flat());
    const stored = concatenate(parts as TypedArray[]);
    const numbers = this.dtype === "float16" ? stored : numbersOf(this.dtype, stored);
    const isNarrowInteger = /int/.test(this.dtype) && stored.BYTES_PER_ELEMENT < 4;
    const { buffer, byteOffset, byteLength } = isNarrowInteger ? new Int32Array(numbers as Int8Array) : numbers;
    return { bytes: new Uint8Array(buffer, byteOffset, byteLength), ends: new Uint32Array(0) };
  }

  #grow(length: number): void {
    if (length > MAX_LEVELS) throw new TfDataError("limit", "an element has more than 134 million values in one field");
    for (const name of ["definitions", "repetitions"] as const) {
      const larger = new Int16Array(Math.max(length, 2 * this.length));
      larger.set(this[name]);
      this[name] = larger;
    }
  }
}

function pack(strings: Uint8Array[]): PackedStrings {
  let end = 0;
  return {
    bytes: concatenate([new Uint8Array(0), ...strings]),
    ends: Uint32Array.from(strings, ({ length }) => (end += length)),
  };
}

/** A node that has at least one column below it. */
export interface Writer {
  type: FieldType;
  /** The definition level of a value that is not null. */
  definition: number;
  /** The repetition level of an item after the first, in the innermost list around this node. */
  repetition: number;
  columns: Column[];
  /** A struct has `fields`, a list has an `item`, and a leaf has neither. */
  fields?: Map<string, Writer>;
  item?: Writer;
}

/** Returns `undefined` for a struct with no fields, which Parquet cannot hold. */
export function createWriter(
  node: Node,
  isText: (node: Node) => boolean,
  definition: number,
  repetition = 0,
): Writer | undefined {
  const levels = { definition, repetition };
  if (node.kind === "list") {
    const item =
      createWriter(node.item, isText, definition + 2, repetition + 1) ?? nullWriter(definition + 2, repetition + 1);
    return { ...levels, type: { list: item.type }, columns: item.columns, item };
  }
  if (!node.kind) return nullWriter(definition, repetition);
  if (node.kind !== "struct") return leafWriter(node.kind, leafType(node.kind, isText(node)), definition, repetition);
  const fields = new Map<string, Writer>();
  for (const [name, child] of node.children) {
    const writer = createWriter(child, isText, definition + 1, repetition);
    if (writer) fields.set(name, writer);
  }
  const columns = [...fields.values()].flatMap((field) => field.columns);
  if (columns.length > MAX_COLUMNS) {
    throw new TfDataError("limit", `the file would have more than ${MAX_COLUMNS} columns`, {
      advice: "Use `select` or `drop`",
      options: namedOptions("select", "drop"),
    });
  }
  const type = { struct: Array.from(fields, ([name, field]): [string, FieldType] => [name, field.type]) };
  return columns.length === 0 ? undefined : { ...levels, type, columns, fields };
}

function leafWriter(dtype: DType, leaf: string, definition: number, repetition: number): Writer {
  return { type: { leaf }, definition, repetition, columns: [new Column(dtype)] };
}

/** A field that never holds a value has Parquet's null type, which is stored as a column of int32. */
function nullWriter(definition: number, repetition: number): Writer {
  return leafWriter("int32", "null", definition, repetition);
}

/** A dtype that Parquet lacks is widened without loss. */
function leafType(dtype: DType, isText: boolean): string {
  if (dtype === "string") return isText ? "text" : "binary";
  if (dtype.includes("float")) return /^float(16|64)$/.test(dtype) ? dtype : "float32";
  return dtype.replace(/^q/, "").replace(/int[24]$/, "int8");
}

export function writeNull({ columns, definition }: Writer, repetition: number): void {
  for (const column of columns) column.addLevels(repetition, definition - 1, 1);
}

/** Calls `writeItem` for each of a list's items, with the item's repetition level. */
export function writeList(
  list: Writer,
  length: number,
  repetition: number,
  writeItem: (index: number, repetition: number) => void,
): void {
  if (length === 0) for (const column of list.columns) column.addLevels(repetition, list.definition, 1);
  for (let index = 0; index < length; index++) writeItem(index, index === 0 ? repetition : list.item!.repetition);
}

/** Writes the levels of a tensor whose first size is `length`. Its values are added apart from them. */
export function writeShape(list: Writer, length: number, inner: readonly number[], repetition: number): void {
  const [item, column] = [list.item!, list.columns[0]];
  if (inner.length > 0) {
    const rest = inner.slice(1);
    writeList(list, length, repetition, (_, level) => writeShape(item, inner[0], rest, level));
  } else if (length === 0) column.addLevels(repetition, list.definition, 1);
  else {
    column.addLevels(item.repetition, item.definition, length);
    column.repetitions[column.length - length] = repetition;
  }
}
