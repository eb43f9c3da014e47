// Elements as JSON text.
import { invalidArgument } from "../errors.js";
import { byCodePoint } from "../objects.js";
import { toPlain } from "../values/plain.js";
import type { Leaf, Tensor } from "../values/types.js";
import { type NumberText, numberTextOf } from "./float-text.js";

/** What JSON lets stand in a string, but a terminal obeys or an editor takes for the end of a line. */
const UNESCAPED_CONTROLS = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const PLAIN_ASCII = /^[ !#-[\]-~]*$/;
/** A multiple of three, so that the pieces' base64 can be joined. */
const BASE64_PIECE = 3 * 4096;
const FEATURE_DTYPES = new Set(["int64", "float32", "string"]);
const LEAF_KINDS = new Set<unknown>(["tensor", "ragged", "sparse", "optional"]);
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
}

/** An object's own keys, and the text that goes before each of its values. */
interface Layout {
  keys: string[];
  entries: { key: string; label: string }[];
}

/** Writes piece by piece, since one element's text can be longer than a string may be. */
export class JsonWriter {
  readonly #write: (text: string) => void;
  readonly #style: JsonStyle;
  /** By depth. Most elements have the keys of the one before. */
  readonly #layouts: Layout[] = [];

  constructor(write: (text: string) => void, style: JsonStyle = {}) {
    this.#write = write;
    this.#style = style;
  }

  value(value: unknown, numberText: NumberText = String, depth = 0): void {
    if (depth > MAX_DEPTH) throw invalidArgument(`is over ${MAX_DEPTH} deep, or holds itself`, "element");
    if (typeof value !== "object" || value === null) this.#write(scalarText(value, numberText));
    else if (Array.isArray(value)) this.#array(value, numberText, depth + 1);
    else if (value instanceof Uint8Array) this.#base64(value);
    else if (isValueLeaf(value)) this.#leaf(value, depth + 1);
    else this.#dict(value, depth + 1);
  }

  #array(items: unknown[], numberText: NumberText, depth: number): void {
    if (items.length === 0) return this.#write("[]");
    for (let index = 0; index < items.length; index++) {
      this.#write(index === 0 ? "[" : ",");
      this.value(items[index], numberText, depth);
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
      this.value((dict as Record<string, unknown>)[key], String, depth);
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
    if (leaf.kind === "optional") this.value(leaf.value, String, depth);
    else if (leaf.kind === "sparse") {
      this.#dict({ indices: leaf.indices, values: leaf.values, denseShape: leaf.denseShape }, depth);
    } else if (leaf.kind === "tensor" && this.#style.tagsEmptyFeatures && isEmptyFeature(leaf)) {
      this.#write(`{"$empty":"${leaf.dtype}"}`);
    } else {
      this.value(toPlain(leaf), numberTextOf(leaf.kind === "ragged" ? leaf.values.dtype : leaf.dtype));
    }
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

function scalarText(value: unknown, numberText: NumberText): string {
  switch (typeof value) {
    case "number":
      return Number.isFinite(value) ? numberText(value) : `{"$float":"${value}"}`;
    case "string":
      return jsonString(value);
    case "bigint":
    case "boolean":
      return String(value);
    default:
      return "null";
  }
}

function isEmptyFeature({ dtype, shape }: Tensor): boolean {
  return shape?.[0] === 0 && shape.length === 1 && FEATURE_DTYPES.has(dtype);
}
