// Writes elements as JSON text. What JSON cannot express is written as a tag, an object with one key such as `$float`.
import { invalidArgument } from "../errors.js";
import { byCodePoint, getOwn } from "../objects.js";
import { leafKind } from "../values/describe.js";
import { ARRAY_TYPES } from "../values/dtypes.js";
import { textOrBytes, toPlain } from "../values/plain.js";
import type { Leaf, Optional, Ragged, Spec, SpecShape, Tensor } from "../values/types.js";
import { type WriteNumber, numberWriterOf, writeNumber } from "./numbers.js";
import type { Utf8Output } from "./utf8-output.js";

/** JSON allows these in a string, but a terminal would obey them or an editor would show a line break. */
const UNESCAPED_CONTROLS = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const PLAIN_ASCII = /^[ !#-[\]-~]*$/;
/** This is a multiple of three, so that the base64 of the blocks can be joined. */
const BASE64_BLOCK_BYTES = 3 * 4096;
const FEATURE_DTYPES = new Set(["int64", "float32", "string"]);
/** The dtypes whose `data` can be written with no conversion. */
const DIRECT_DTYPES = new Set(["float32", "int64", "string", "int32", "uint8"]);
const [OPEN_BRACKET, COMMA, CLOSE_BRACKET] = [0x5b, 0x2c, 0x5d];
const MAX_DEPTH = 200;

interface JsonStyle {
  /** A feature with no values needs a tag to keep its dtype, since `Example`s have no spec. */
  tagEmptyFeatures?: boolean;
  sortKeys?: boolean;
  /** The values are messages, in which a field named `kind` does not mark a tensor. */
  isMessage?: boolean;
  /** Doubles every quotation mark, and leaves out the tags that are needed only to read the text back. */
  inCsvCell?: boolean;
  /** Writes no tags at all: bytes become a string of base64, and a number that is not finite becomes null. */
  isPlain?: boolean;
  /** Writes a number that is not finite as `NaN`, `Infinity` or `-Infinity`, so that `parseJson` restores it. */
  namesNonFinite?: boolean;
}

/** An object's keys in its own order, and in the order of writing with the text that precedes each value. */
interface KeyOrder {
  keys: string[];
  entries: { key: string; prefix: string }[];
}

/** Writes a little at a time, since the text of one element can be longer than a JavaScript string may be. */
export class JsonWriter {
  readonly #output: Utf8Output;
  readonly #style: JsonStyle;
  /** Whether the text must be readable as the same values again. */
  readonly #isExact: boolean;
  /** The latest object's keys at each depth. Most elements have the same keys as the one before. */
  readonly #keyOrders: (KeyOrder | undefined)[] = [];

  constructor(output: Utf8Output, style: JsonStyle) {
    this.#output = output;
    this.#style = style;
    this.#isExact = !style.inCsvCell && !style.isPlain;
  }

  /** The sizes that `spec` gives need not be written, because a reader of the text has the same spec. */
  value(value: unknown, spec?: Spec, writeItem: WriteNumber = writeNumber, depth = 0): void {
    if (depth > MAX_DEPTH) {
      throw invalidArgument(`is nested more than ${MAX_DEPTH} levels deep, or contains itself`, "element");
    }
    if (typeof value === "number") this.#number(value, writeItem);
    else if (typeof value !== "object" || value === null) this.#write(scalarText(value));
    else if (Array.isArray(value)) this.#array(value, spec, writeItem, depth + 1);
    else if (value instanceof Uint8Array) this.#base64(value);
    else if (!this.#style.isMessage && leafKind(value)) this.#leaf(value as Leaf, spec, depth + 1);
    else this.#dict(value, spec, depth + 1);
  }

  #array(items: unknown[], spec: Spec | undefined, writeItem: WriteNumber, depth: number): void {
    if (items.length === 0) return this.#write("[]");
    for (let index = 0; index < items.length; index++) {
      this.#write(index === 0 ? "[" : ",");
      this.value(items[index], spec?.kind === "tuple" ? spec.items[index] : undefined, writeItem, depth);
    }
    this.#write("]");
  }

  #dict(dict: object, spec: Spec | undefined, depth: number): void {
    if (Symbol.toStringTag in dict) {
      const problem = `a ${String(dict[Symbol.toStringTag])} is not a value. Convert it with tensor()`;
      throw invalidArgument(problem, "element");
    }
    const { entries } = this.#keyOrder(Object.keys(dict), depth);
    for (const { key, prefix } of entries) {
      this.#write(prefix);
      const fieldSpec = spec?.kind === "dict" ? getOwn(spec.fields, key) : undefined;
      this.value((dict as Record<string, unknown>)[key], fieldSpec, writeNumber, depth);
    }
    this.#write(entries.length === 0 ? "{}" : "}");
  }

  #keyOrder(keys: string[], depth: number): KeyOrder {
    const latest = this.#keyOrders[depth];
    if (latest?.keys.length === keys.length && keys.every((key, index) => key === latest.keys[index])) return latest;
    const ordered = this.#style.sortKeys ? keys.toSorted(byCodePoint) : keys;
    const entries = ordered.map((key, index) => ({ key, prefix: `${index === 0 ? "{" : ","}${jsonString(key)}:` }));
    return (this.#keyOrders[depth] = { keys, entries });
  }

  #leaf(leaf: Leaf, spec: Spec | undefined, depth: number): void {
    const specShape = spec && "shape" in spec ? spec.shape : null;
    if (leaf.kind === "tensor") this.#tensor(leaf, specShape);
    else if (leaf.kind === "ragged") this.#ragged(leaf, specShape, depth);
    else if (leaf.kind === "optional") this.#optional(leaf, spec?.kind === "optional" ? spec.value : undefined, depth);
    else {
      // The second size of `indices` follows from `denseShape`, so it needs no tag.
      const { values, denseShape } = leaf;
      const indices = leaf.indices?.shape?.[0] === 0 ? [] : leaf.indices;
      this.#dict({ indices, values, denseShape }, undefined, depth);
    }
  }

  #tensor(tensor: Tensor, specShape: SpecShape): void {
    if (canWriteDirectly(tensor)) return void this.#rows(tensor, 0, 0);
    const { dtype, shape } = tensor;
    const plain = toPlain(tensor);
    if (this.#style.tagEmptyFeatures && shape.length === 1 && shape[0] === 0 && FEATURE_DTYPES.has(dtype)) {
      this.#write(`{"$empty":"${dtype}"}`);
    } else if (this.#isExact && wouldLoseSizes(shape, specShape)) {
      this.#write(`{"$empty":"${dtype}[${shape.join(",")}]"}`);
    } else this.value(plain, undefined, numberWriterOf(dtype));
  }

  #ragged(ragged: Ragged, specShape: SpecShape, depth: number): void {
    const plain = toPlain(ragged);
    const { values, rowSplits } = ragged;
    if (this.#isExact && wouldLoseSizes(values.shape, specShape && specShape.slice(rowSplits.length))) {
      this.#dict({ values, rowSplits }, undefined, depth);
    } else this.value(plain, undefined, numberWriterOf(values.dtype));
  }

  #optional({ value }: Optional, valueSpec: Spec | undefined, depth: number): void {
    const needsTag = this.#isExact && leafKind(value) === "optional" && isAmbiguousInOptional(value);
    if (needsTag) this.#write('{"$optional":');
    this.value(value, valueSpec, writeNumber, depth);
    if (needsTag) this.#write("}");
  }

  /** Writes nested lists of the items from `start` onwards. Returns the index of the next item. */
  #rows(tensor: Tensor, axis: number, start: number): number {
    if (axis === tensor.shape.length) return this.#items(tensor, start, start + 1);
    const size = tensor.shape[axis];
    let next = start;
    this.#output.byte(OPEN_BRACKET);
    if (axis === tensor.shape.length - 1) next = this.#items(tensor, start, start + size);
    else {
      for (let row = 0; row < size; row++) {
        if (row > 0) this.#output.byte(COMMA);
        next = this.#rows(tensor, axis + 1, next);
      }
    }
    this.#output.byte(CLOSE_BRACKET);
    return next;
  }

  #items({ dtype, data }: Tensor, start: number, end: number): number {
    const output = this.#output;
    const writeItem = dtype === "float32" ? numberWriterOf(dtype) : writeNumber;
    for (let index = start; index < end; index++) {
      if (index > start) output.byte(COMMA);
      const item = data[index];
      if (typeof item === "number") this.#number(item, writeItem);
      else if (typeof item === "bigint") {
        if (BigInt.asIntN(32, item) === item) output.decimal(Number(item));
        else output.text(String(item));
      } else if (!output.quotedAscii(item, this.#style.inCsvCell ? '""' : '"')) this.value(textOrBytes(item));
    }
    return end;
  }

  #number(value: number, writeItem: WriteNumber): void {
    if (Number.isFinite(value)) writeItem(this.#output, value);
    else if (this.#style.namesNonFinite) this.#write(String(value));
    else this.#write(this.#style.isPlain ? "null" : `{"$float":"${value}"}`);
  }

  #write(text: string): void {
    this.#output.text(this.#style.inCsvCell ? text.replaceAll('"', '""') : text);
  }

  #base64(bytes: Uint8Array): void {
    this.#write(this.#style.isPlain ? '"' : '{"$base64":"');
    for (let start = 0; start < bytes.length; start += BASE64_BLOCK_BYTES) {
      this.#write(toBase64(bytes.subarray(start, start + BASE64_BLOCK_BYTES)));
    }
    this.#write(this.#style.isPlain ? '"' : '"}');
  }
}

export function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let start = 0; start < bytes.length; start += BASE64_BLOCK_BYTES) {
    text += btoa(
      String.fromCharCode.apply(null, bytes.subarray(start, start + BASE64_BLOCK_BYTES) as unknown as number[]),
    );
  }
  return text;
}

function jsonString(text: string): string {
  if (PLAIN_ASCII.test(text)) return `"${text}"`;
  const escape = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(UNESCAPED_CONTROLS, escape);
}

function scalarText(value: unknown): string {
  if (typeof value === "string") return jsonString(value);
  return typeof value === "bigint" || typeof value === "boolean" ? String(value) : "null";
}

/** True for a valid tensor that is not empty and needs no conversion. `toPlain` converts or rejects all others. */
function canWriteDirectly({ dtype, shape, data }: Tensor): boolean {
  if (!DIRECT_DTYPES.has(dtype) || !Array.isArray(shape) || shape.length > MAX_DEPTH) return false;
  let count = 1;
  for (const size of shape) count *= size > 0 && Number.isInteger(size) ? size : NaN;
  if (data?.length !== count) return false;
  return Array.isArray(data)
    ? data.every((item) => item instanceof Uint8Array)
    : data.constructor === ARRAY_TYPES[dtype];
}

/** Nested lists do not show the sizes after the first 0. A reader takes them from the spec, with 0 for `null`. */
function wouldLoseSizes(shape: number[], specShape: SpecShape): boolean {
  const firstZero = shape.indexOf(0);
  return (
    firstZero >= 0 && shape.some((size, axis) => axis > firstZero && (!specShape || size !== (specShape[axis] ?? 0)))
  );
}

/** True if a value's JSON could be mistaken for the optional around it, because it is `null` or looks like the tag. */
function isAmbiguousInOptional(value: unknown): boolean {
  for (let depth = 0; depth < MAX_DEPTH && leafKind(value) === "optional"; depth++) value = (value as Optional).value;
  return value === null || Object.hasOwn(Object(value) as object, "$optional");
}
