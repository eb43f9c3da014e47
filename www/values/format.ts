// Values as short text.
import prettyBytes from "pretty-bytes";
import { type DType, type FieldType, type Ragged, type Tensor, type Value, formatNumber } from "tfdata-wasm";
import { contentOf, hex } from "./content.js";
import { type Field, childrenOf, isLeaf, tensorsOf, unwrap } from "./fields.js";
import { isComplex, numbersOf, rowAt, rowCount, sliceFlat, stringsOf } from "./tensors.js";

const grouped = new Intl.NumberFormat("en-US");

export const formatCount = (count: number): string => grouped.format(count);

export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export const formatSize = (bytes: number): string => prettyBytes(bytes);

const MAX_LISTED_NAMES = 5;

/** Joins the first few names, and says how many more there are. */
export function listNames(names: string[]): string {
  const more = names.length - MAX_LISTED_NAMES;
  return names.slice(0, MAX_LISTED_NAMES).join(", ") + (more > 0 ? ` and ${formatCount(more)} more` : "");
}

export function formatShape(shape: readonly (number | null)[] | null): string {
  return shape ? `[${shape.map((size) => size ?? "?").join(", ")}]` : "[…]";
}

export function formatScalar(value: number | bigint, dtype: DType | null): string {
  return dtype === "bool" ? String(Boolean(value)) : formatNumber(value, dtype);
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

const WIDE_CHARACTERS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff01-\uff60]/gu;

/** Returns the width in a monospaced font, in which East Asian characters take two columns. */
export const textWidth = (text: string): number => text.length + (text.match(WIDE_CHARACTERS)?.length ?? 0);

/** Text and other bytes up to these lengths are shown whole on one line. */
export const SHORT_TEXT = 200;
const SHORT_BYTES = 8;

export function formatBytes(bytes: Uint8Array, quoted: boolean): string {
  const content = contentOf(bytes);
  switch (content.kind) {
    case "text":
      return quoted || !content.text ? JSON.stringify(clip(content.text, SHORT_TEXT)) : clip(content.text, SHORT_TEXT);
    case "picture":
    case "sound":
      return `${content.format.toUpperCase()} ${formatSize(bytes.length)}`;
    case "tensor":
      return `tensor ${typeText(content.tensor)}`;
    case "bytes":
      return bytes.length > SHORT_BYTES
        ? `0x${hex(bytes.subarray(0, SHORT_BYTES))}… ${formatSize(bytes.length)}`
        : `0x${hex(bytes)}`;
  }
}

/** Formats one scalar of a protobuf message. An enum's name has no quotes, as in the text format. */
export function formatFieldValue(value: unknown, type: FieldType): string {
  if (value instanceof Uint8Array) return formatBytes(value, true);
  if (typeof value === "number") return formatNumber(value, type === "float" ? "float32" : null);
  return type === "string" ? JSON.stringify(clip(String(value), SHORT_TEXT)) : String(value);
}

/** Returns whether `formatFieldValue` shows less than all of a value. */
export function isAbridged(value: unknown): boolean {
  if (!(value instanceof Uint8Array)) return typeof value === "string" && value.length > SHORT_TEXT;
  const content = contentOf(value);
  return content.kind === "text" ? isAbridged(content.text) : value.length > SHORT_BYTES;
}

/** Formats the value at a row-major position. */
export function formatItem(tensor: Tensor, position: number, quoted = false): string {
  const strings = stringsOf(tensor);
  if (strings) return formatBytes(strings[position], quoted);
  const item = sliceFlat(tensor, position, []);
  if (!isComplex(item)) return formatScalar(numbersOf(item)[0], item.dtype);
  const [re, im] = [0, 1].map((part) => formatNumber(Number(item.data[part]), item.dtype));
  return `${re}${im.startsWith("-") ? "" : "+"}${im}j`;
}

/** A line of about `room` characters. An Example's scalars are lists of one, so those lose their brackets. */
export function shortText(wrapped: Value, room = 80): string {
  const value = unwrap(wrapped);
  if (!isLeaf(value)) {
    const children = childrenOf(value);
    const child = (at: number, left: number): string =>
      (Array.isArray(value) ? "" : `${children[at][0]}: `) + shortText(children[at][1], left);
    return value === null ? "None" : formatList(children.length, room, child);
  }
  if (value.kind === "optional") return "None";
  if (value.kind === "sparse") {
    const { indices, values } = value;
    const entry = (at: number): string => `${nestedText(rowAt(indices, at), 40)}: ${formatItem(values, at, true)}`;
    return `{${formatList(values.shape[0], room, entry).slice(1, -1)}}`;
  }
  const isSingle = value.kind === "tensor" && value.shape.length <= 1 && (value.shape[0] ?? 1) === 1;
  return isSingle ? formatItem(value, 0) : nestedText(value, room);
}

export function formatClass(number: number | bigint, names: string[]): string {
  return `${number} ${names[Number(number)] ?? ""}`.trimEnd();
}

/** Returns the numbers of a field that has class names, each followed by its name. */
export function classText({ value, classNames }: Field, room = 80): string | undefined {
  const [tensor] = tensorsOf(value);
  if (!classNames || tensor?.dtype !== "int64") return undefined;
  const item = (at: number): string => formatClass(tensor.data[at] as bigint, classNames);
  return tensor.shape.length === 0 ? item(0) : formatList(tensor.data.length, room, item);
}

export function nestedText(value: Tensor | Ragged, room: number): string {
  if (value.kind === "tensor" && value.shape.length === 0) return formatItem(value, 0, true);
  return formatList(rowCount(value), room, (row, left) => nestedText(rowAt(value, row), left));
}

function formatList(length: number, room: number, item: (at: number, room: number) => string): string {
  const items: string[] = [];
  for (let left = room; items.length < length && left > 0; left -= items[items.length - 1].length + 2) {
    items.push(item(items.length, left));
  }
  return `[${(items.length < length ? [...items, "…"] : items).join(", ")}]`;
}

export interface ValueType {
  /** Such as `float32` or `ragged string`; empty where the value holds nothing. */
  name: string;
  /** `null` for what has none, or whose rank varies. */
  shape: (number | null)[] | null;
}

export function typeOf(wrapped: Value): ValueType {
  const value = unwrap(wrapped);
  if (!isLeaf(value)) {
    const dtypes = new Set(tensorsOf(value).map((tensor) => tensor.dtype));
    if (!Array.isArray(value)) return { name: value && dtypes.size ? "dict" : "", shape: null };
    return { name: dtypes.size === 1 ? `list of ${[...dtypes][0]}` : dtypes.size ? "list" : "", shape: [value.length] };
  }
  switch (value.kind) {
    case "optional":
      return { name: "", shape: null };
    case "tensor":
      return { name: value.dtype, shape: value.shape };
    case "sparse":
      return { name: `sparse ${value.values.dtype}`, shape: Array.from(numbersOf(value.denseShape), Number) };
    case "ragged": {
      const shape = [rowCount(value), ...value.rowSplits.map(() => null), ...value.values.shape.slice(1)];
      return { name: `ragged ${value.values.dtype}`, shape };
    }
  }
}

/** A type that covers both. */
export function mergeTypes(a: ValueType, b: ValueType): ValueType {
  if (!a.name || !b.name) return a.name ? a : b;
  const covers = (size: number | null, axis: number): boolean => size === null || size === b.shape?.[axis];
  if (a.name === b.name && (!a.shape || (a.shape.length === b.shape?.length && a.shape.every(covers)))) return a;
  const names = a.name.split(" | ");
  const shape =
    a.shape && a.shape.length === b.shape?.length
      ? a.shape.map((size, axis) => (size === b.shape?.[axis] ? size : null))
      : null;
  return { name: names.includes(b.name) ? a.name : `${a.name} | ${b.name}`, shape };
}

export function formatType({ name, shape }: ValueType): string {
  if (!name) return "none";
  return shape?.length ? `${name} ${formatShape(shape)}` : name;
}

export const typeText = (value: Value): string => formatType(typeOf(value));

/** Returns a number as a condition must spell it to match exactly. Complex numbers cannot be compared. */
export function numberLiteral(value: number | bigint, dtype: DType | null): string | undefined {
  if (dtype?.startsWith("complex")) return undefined;
  return (dtype === "float32" ? formatNumber(value, dtype) : String(value)).replace("Infinity", "1e999");
}
