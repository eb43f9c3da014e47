// Elements as JSON text.
import { invalidArgument } from "../errors.js";
import { byCodePoint } from "../objects.js";
import { ARRAY_TYPES } from "../values/dtypes.js";
import { textOrBytes, toPlain } from "../values/plain.js";
import type { Leaf, Tensor } from "../values/types.js";
import { type WriteNumber, numberWriterOf, writeNumber } from "./numbers.js";
import type { Utf8Output } from "./utf8-output.js";

/** What JSON lets stand in a string, but a terminal obeys or an editor takes for the end of a line. */
const UNESCAPED_CONTROLS = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const PLAIN_ASCII = /^[ !#-[\]-~]*$/;
/** A multiple of three, so that the pieces' base64 can be joined. */
const BASE64_PIECE = 3 * 4096;
const FEATURE_DTYPES = new Set(["int64", "float32", "string"]);
const LEAF_KINDS = new Set<unknown>(["tensor", "ragged", "sparse", "optional"]);
const COMMON_DTYPES = new Set(["float32", "int64", "string", "int32", "uint8"]);
const FLOAT32 = /* @__PURE__ */ numberWriterOf("float32");
const [OPEN, COMMA, CLOSE] = [0x5b, 0x2c, 0x5d];
const MAX_DEPTH = 200;

/** Unlike `isLeaf`, it may be given a decoded message, whose `kind` can be any string. */
export function isValueLeaf(value: unknown): value is Leaf {
  return LEAF_KINDS.has((value as Partial<Leaf> | null | undefined)?.kind);
}

export function jsonString(text: string): string {
  if (PLAIN_ASCII.test(text)) return `"${text}"`;
  const escape = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(UNESCAPED_CONTROLS, escape);
}

interface JsonStyle {
  /** A feature with no values needs a tag to keep its kind, whereas a component's dtype stands in the spec. */
  tagsEmptyFeatures?: boolean;
  sortsKeys?: boolean;
  /** For a cell of CSV. */
  doublesQuotes?: boolean;
}

/** An object's own keys, and the text that goes before each of its values. */
interface Layout {
  keys: string[];
  entries: { key: string; label: string }[];
}

/** Writes piece by piece, since one element's text can be longer than a string may be. */
export class JsonWriter {
  readonly #output: Utf8Output;
  readonly #style: JsonStyle;
  /** By depth. Most elements have the keys of the one before. */
  readonly #layouts: Layout[] = [];

  constructor(output: Utf8Output, style: JsonStyle) {
    this.#output = output;
    this.#style = style;
  }

  value(value: unknown, numbers: WriteNumber = writeNumber, depth = 0): void {
    if (depth > MAX_DEPTH) throw invalidArgument(`is over ${MAX_DEPTH} deep, or holds itself`, "element");
    if (typeof value === "number") this.#number(value, numbers);
    else if (typeof value !== "object" || value === null) this.#write(scalarText(value));
    else if (Array.isArray(value)) this.#array(value, numbers, depth + 1);
    else if (value instanceof Uint8Array) this.#base64(value);
    else if (isValueLeaf(value)) this.#leaf(value, depth + 1);
    else this.#dict(value, depth + 1);
  }

  #array(items: unknown[], numbers: WriteNumber, depth: number): void {
    if (items.length === 0) return this.#write("[]");
    for (let index = 0; index < items.length; index++) {
      this.#write(index === 0 ? "[" : ",");
      this.value(items[index], numbers, depth);
    }
    this.#write("]");
  }

  #dict(dict: object, depth: number): void {
    if (Symbol.toStringTag in dict) {
      throw invalidArgument(`a ${String(dict[Symbol.toStringTag])} is not a value: see tensor()`, "element");
    }
    const { entries } = this.#layout(Object.keys(dict), depth);
    for (const { key, label } of entries) {
      this.#write(label);
      this.value((dict as Record<string, unknown>)[key], writeNumber, depth);
    }
    this.#write(entries.length === 0 ? "{}" : "}");
  }

  #layout(keys: string[], depth: number): Layout {
    const last = this.#layouts[depth] as Layout | undefined;
    if (last?.keys.length === keys.length && keys.every((key, at) => key === last.keys[at])) return last;
    const ordered = this.#style.sortsKeys ? keys.toSorted(byCodePoint) : keys;
    const entries = ordered.map((key, at) => ({ key, label: `${at === 0 ? "{" : ","}${jsonString(key)}:` }));
    return (this.#layouts[depth] = { keys, entries });
  }

  #leaf(leaf: Leaf, depth: number): void {
    if (leaf.kind === "optional") this.value(leaf.value, writeNumber, depth);
    else if (leaf.kind === "sparse") {
      this.#dict({ indices: leaf.indices, values: leaf.values, denseShape: leaf.denseShape }, depth);
    } else if (leaf.kind === "tensor" && this.#style.tagsEmptyFeatures && isEmptyFeature(leaf)) {
      this.#write(`{"$empty":"${leaf.dtype}"}`);
    } else if (leaf.kind === "tensor" && isCommon(leaf)) {
      this.#rows(leaf, 0, 0);
    } else {
      this.value(toPlain(leaf), numberWriterOf(leaf.kind === "ragged" ? leaf.values.dtype : leaf.dtype));
    }
  }

  /** Writes from item `start` on, with no arrays built on the way. Gives the index of the next item. */
  #rows(tensor: Tensor, axis: number, start: number): number {
    if (axis === tensor.shape.length) return this.#items(tensor, start, start + 1);
    const size = tensor.shape[axis];
    let next = start;
    this.#output.byte(OPEN);
    if (axis === tensor.shape.length - 1) next = this.#items(tensor, start, start + size);
    else {
      for (let row = 0; row < size; row++) {
        if (row > 0) this.#output.byte(COMMA);
        next = this.#rows(tensor, axis + 1, next);
      }
    }
    this.#output.byte(CLOSE);
    return next;
  }

  #items({ dtype, data }: Tensor, start: number, end: number): number {
    const output = this.#output;
    const numbers = dtype === "float32" ? FLOAT32 : writeNumber;
    for (let index = start; index < end; index++) {
      if (index > start) output.byte(COMMA);
      const item = data[index];
      if (typeof item === "number") this.#number(item, numbers);
      else if (typeof item === "bigint") {
        if (BigInt.asIntN(32, item) === item) output.decimal(Number(item));
        else output.text(String(item));
      } else if (!output.plainAscii(item, this.#style.doublesQuotes ? '""' : '"')) this.value(textOrBytes(item));
    }
    return end;
  }

  #number(value: number, numbers: WriteNumber): void {
    if (Number.isFinite(value)) numbers(this.#output, value);
    else this.#write(`{"$float":"${value}"}`);
  }

  #write(text: string): void {
    this.#output.text(this.#style.doublesQuotes ? text.replaceAll('"', '""') : text);
  }

  #base64(bytes: Uint8Array): void {
    this.#write('{"$base64":"');
    for (let start = 0; start < bytes.length; start += BASE64_PIECE) {
      const codes = bytes.subarray(start, start + BASE64_PIECE) as unknown as number[];
      this.#write(btoa(String.fromCharCode.apply(null, codes)));
    }
    this.#write('"}');
  }
}

function scalarText(value: unknown): string {
  if (typeof value === "string") return jsonString(value);
  return typeof value === "bigint" || typeof value === "boolean" ? String(value) : "null";
}

/** Whether it is sound and needs no conversion. `toPlain` takes any other, and says what is wrong with it. */
function isCommon({ dtype, shape, data }: Tensor): boolean {
  if (!COMMON_DTYPES.has(dtype) || !Array.isArray(shape) || shape.length > MAX_DEPTH) return false;
  let count = 1;
  for (const size of shape) count *= size > 0 && Number.isInteger(size) ? size : NaN;
  if (data?.length !== count) return false;
  return Array.isArray(data)
    ? data.every((item) => item instanceof Uint8Array)
    : data.constructor === ARRAY_TYPES[dtype];
}

function isEmptyFeature({ dtype, shape }: Tensor): boolean {
  return shape?.[0] === 0 && shape.length === 1 && FEATURE_DTYPES.has(dtype);
}
