// Parses one line of JSON. `JSON.parse` would round large integers, could not tell 1 from 1.0, and would silently drop
// the first of two keys with the same name.
import { TfDataError } from "../errors.js";
import { ARRAY_TYPES } from "../values/dtypes.js";
import type { DType } from "../values/types.js";

/**
 * An integer is a `bigint`, and a number with a point or an exponent is a `number`. The tags `$float`, `$base64` and
 * `$empty` are replaced by their values.
 */
export type Json = null | boolean | string | bigint | number | Uint8Array | EmptyTensor | Json[] | JsonObject;
export type JsonObject = Map<string, Json>;

/** The value of an `$empty` tag: a tensor with no values, whose dtype or shape nested lists would not show. */
export class EmptyTensor {
  constructor(
    readonly dtype: DType,
    readonly shape: number[],
  ) {}
}

/** Its `column` counts characters from 1. */
export class JsonSyntaxError extends TfDataError {
  constructor(
    readonly column: number,
    problem: string,
  ) {
    super("malformed", problem);
  }
}

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
/** This includes the words that Python's `json` module writes for floats that are not finite. */
const KEYWORDS = new Map<string, Json>([
  ["null", null],
  ["true", true],
  ["false", false],
  ["NaN", NaN],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
]);
const WORD = /-?[A-Za-z]+/y;
const NEEDS_DECODING = /[\\\p{Cc}]/u;
const MAX_DEPTH = 100;
const ONE_PER_LINE_ADVICE =
  "Each element must be on a single line. Reformat the file with jq -c, or with jq -c '.[]' if it is one array";

export function parseJson(text: string): Json {
  return new Parser(text).parse();
}

class Parser {
  readonly #text: string;
  #position = 0;

  constructor(text: string) {
    this.#text = text;
  }

  parse(): Json {
    const value = this.#value(0);
    if (this.#peek() !== undefined) this.#expected("the end of the line");
    return value;
  }

  #peek(): string | undefined {
    while (this.#text[this.#position] === " " || this.#text[this.#position] === "\t") this.#position++;
    return this.#text[this.#position];
  }

  #accept(character: string): boolean {
    if (this.#peek() !== character) return false;
    this.#position++;
    return true;
  }

  #value(depth: number): Json {
    if (depth > MAX_DEPTH) this.#fail(`the value is nested more than ${MAX_DEPTH} levels deep`);
    if (this.#accept("{")) return this.#object(depth + 1);
    if (this.#accept("[")) return this.#array(depth + 1);
    return this.#peek() === '"' ? this.#string() : this.#scalar();
  }

  #array(depth: number): Json[] {
    const items: Json[] = [];
    if (this.#accept("]")) return items;
    do items.push(this.#value(depth));
    while (this.#accept(","));
    return this.#accept("]") ? items : this.#expected("a comma or ]");
  }

  #object(depth: number): Json {
    const object: JsonObject = new Map();
    if (this.#accept("}")) return object;
    do {
      if (this.#peek() !== '"') this.#expected("a key in double quotes");
      const key = this.#string();
      if (object.has(key)) this.#fail(`the key ${JSON.stringify(key)} is given twice`);
      if (!this.#accept(":")) this.#expected("a colon");
      object.set(key, this.#value(depth));
    } while (this.#accept(","));
    if (!this.#accept("}")) this.#expected("a comma or }");
    return object.size === 1 ? this.#resolveTag(object) : object;
  }

  #resolveTag(object: JsonObject): Json {
    const [[tag, text]] = object;
    if (typeof text !== "string") return object;
    switch (tag) {
      case "$float":
        return typeof KEYWORDS.get(text) === "number" ? Number(text) : this.#fail("$float takes NaN or ±Infinity");
      case "$empty":
        return (
          parseEmptyTag(text) ??
          this.#fail('$empty takes a dtype and an optional shape with a 0 in it, such as "int64" or "float32[0,3]"')
        );
      case "$base64":
        try {
          return bytesOfBinary(atob(text));
        } catch {
          return this.#fail("the text of $base64 is not base64");
        }
      default:
        return object;
    }
  }

  #string(): string {
    const text = this.#text;
    let end = this.#position;
    let backslashes;
    do {
      end = text.indexOf('"', end + 1);
      if (end < 0) this.#fail("a string is never closed");
      for (backslashes = 0; text[end - 1 - backslashes] === "\\";) backslashes++;
    } while (backslashes % 2 === 1);
    let string = text.slice(this.#position + 1, end);
    if (NEEDS_DECODING.test(string)) {
      try {
        string = JSON.parse(text.slice(this.#position, end + 1)) as string;
      } catch {
        this.#fail("a string contains an invalid escape or an unescaped control character");
      }
      if (!string.isWellFormed()) this.#fail("a string contains half of a surrogate pair, which UTF-8 cannot store");
    }
    this.#position = end + 1;
    return string;
  }

  #scalar(): Json {
    NUMBER.lastIndex = WORD.lastIndex = this.#position;
    const number = NUMBER.exec(this.#text);
    if (number) {
      const value = Number(number[0]);
      if (!Number.isFinite(value)) this.#fail("a number is too large for any dtype");
      this.#position = NUMBER.lastIndex;
      if (number[1] || number[2]) return value;
      return BigInt(Number.isSafeInteger(value) ? value : number[0]);
    }
    const word = KEYWORDS.get(WORD.exec(this.#text)?.[0] ?? "");
    if (word === undefined) this.#expected("a value");
    this.#position = WORD.lastIndex;
    return word;
  }

  #expected(what: string): never {
    const rest = this.#text.slice(this.#position, this.#position + 12).toWellFormed();
    const found = rest ? `found ${JSON.stringify(rest)}` : `the line ends. ${ONE_PER_LINE_ADVICE}`;
    this.#fail(`not JSON: expected ${what}, but ${found}`);
  }

  #fail(problem: string): never {
    throw new JsonSyntaxError(this.#position + 1, problem);
  }
}

function parseEmptyTag(text: string): EmptyTensor | undefined {
  const [, dtype = "", sizes = "0"] = /^(\w+)(?:\[(\d+(?:,\d+){0,253})\])?$/.exec(text) ?? [];
  const shape = sizes.split(",").map(Number);
  const isValid = Object.hasOwn(ARRAY_TYPES, dtype) && shape.includes(0) && shape.every(Number.isSafeInteger);
  return isValid ? new EmptyTensor(dtype as DType, shape) : undefined;
}

function bytesOfBinary(binary: string): Uint8Array {
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
