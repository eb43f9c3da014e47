// `JSON.parse` rounds large integers, cannot tell 1 from 1.0, and drops the first of two keys with one name.
import { TfDataError } from "../errors.js";

/** An integer is a `bigint`, and a number with a point or an exponent a `number`. Tags are read into what they mean. */
export type Json = null | boolean | string | bigint | number | Uint8Array | EmptyFeature | Json[] | JsonObject;
export type JsonObject = Map<string, Json>;

export class EmptyFeature {
  constructor(readonly dtype: "int64" | "float32" | "string") {}
}

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
/** With what Python's `json` writes for floats that are not finite. */
const WORDS = new Map<string, Json>([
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
const ONE_A_LINE = "Each element must stand whole on one line, as jq -c puts it (jq -c '.[]' for one array of them)";

export function parseJson(text: string): Json {
  return new Parser(text).whole();
}

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  whole(): Json {
    const value = this.#value(0);
    if (this.#peek() !== undefined) this.#expected("the end of the line");
    return value;
  }

  #peek(): string | undefined {
    while (this.#text[this.#at] === " " || this.#text[this.#at] === "\t") this.#at++;
    return this.#text[this.#at];
  }

  #takes(character: string): boolean {
    if (this.#peek() !== character) return false;
    this.#at++;
    return true;
  }

  #value(depth: number): Json {
    if (depth > MAX_DEPTH) this.#refuse(`is nested more than ${MAX_DEPTH} deep`);
    if (this.#takes("{")) return this.#object(depth + 1);
    if (this.#takes("[")) return this.#array(depth + 1);
    return this.#peek() === '"' ? this.#string() : this.#scalar();
  }

  #array(depth: number): Json[] {
    const items: Json[] = [];
    if (this.#takes("]")) return items;
    do items.push(this.#value(depth));
    while (this.#takes(","));
    return this.#takes("]") ? items : this.#expected("a comma or ]");
  }

  #object(depth: number): Json {
    const object: JsonObject = new Map();
    if (this.#takes("}")) return object;
    do {
      if (this.#peek() !== '"') this.#expected("a key in double quotes");
      const key = this.#string();
      if (object.has(key)) this.#refuse(`the key ${JSON.stringify(key)} is given twice`);
      if (!this.#takes(":")) this.#expected("a colon");
      object.set(key, this.#value(depth));
    } while (this.#takes(","));
    if (!this.#takes("}")) this.#expected("a comma or }");
    return object.size === 1 ? this.#untagged(object) : object;
  }

  #untagged(object: JsonObject): Json {
    const [[tag, text]] = object;
    if (typeof text !== "string") return object;
    switch (tag) {
      case "$float":
        return typeof WORDS.get(text) === "number" ? Number(text) : this.#refuse("$float takes NaN or ±Infinity");
      case "$empty":
        if (text === "int64" || text === "float32" || text === "string") return new EmptyFeature(text);
        return this.#refuse("$empty takes int64, float32 or string");
      case "$base64":
        try {
          return bytesOfBinary(atob(text));
        } catch {
          return this.#refuse("the text of $base64 is not base64");
        }
      default:
        return object;
    }
  }

  #string(): string {
    const text = this.#text;
    let end = this.#at;
    let backslashes;
    do {
      end = text.indexOf('"', end + 1);
      if (end < 0) this.#refuse("a string is never closed");
      for (backslashes = 0; text[end - 1 - backslashes] === "\\";) backslashes++;
    } while (backslashes % 2 === 1);
    let string = text.slice(this.#at + 1, end);
    if (NEEDS_DECODING.test(string)) {
      try {
        string = JSON.parse(text.slice(this.#at, end + 1)) as string;
      } catch {
        this.#refuse("a string holds a bad escape or a bare control character");
      }
      if (!string.isWellFormed()) this.#refuse("a string holds half a surrogate pair, which UTF-8 cannot store");
    }
    this.#at = end + 1;
    return string;
  }

  #scalar(): Json {
    NUMBER.lastIndex = WORD.lastIndex = this.#at;
    const number = NUMBER.exec(this.#text);
    if (number) {
      const value = Number(number[0]);
      if (!Number.isFinite(value)) this.#refuse("a number is too large for any dtype");
      this.#at = NUMBER.lastIndex;
      if (number[1] || number[2]) return value;
      return BigInt(Number.isSafeInteger(value) ? value : number[0]);
    }
    const word = WORDS.get(WORD.exec(this.#text)?.[0] ?? "");
    if (word === undefined) this.#expected("a value");
    this.#at = WORD.lastIndex;
    return word;
  }

  #expected(what: string): never {
    const rest = this.#text.slice(this.#at, this.#at + 12).toWellFormed();
    const found = rest ? `found ${JSON.stringify(rest)}` : `the line ends. ${ONE_A_LINE}`;
    this.#refuse(`not JSON: expected ${what}, but ${found}`);
  }

  #refuse(cause: string): never {
    throw new TfDataError("malformed", `column ${this.#at + 1}: ${cause}`);
  }
}

function bytesOfBinary(binary: string): Uint8Array {
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
