// Writes the metadata in a form that Hugging Face's `imagefolder` loader reads rightly.
//
// The loader infers the types of each 10 MiB of `metadata.jsonl` apart, and casts them to those of the first. If they
// differ, that fails or changes values. It also refuses NaN and the infinities, and rounds integers beyond int64.
// In all these cases the metadata is written as Parquet, which states its types.
import { concatenate } from "../arrays.js";
import { TfDataError, namedOptions } from "../errors.js";
import { type Json, parseJson } from "../import/json-parser.js";
import { parquet } from "../parquet/plug-in.js";
import { engineFor } from "../shared-engine.js";
import { fieldPath } from "../values/describe.js";

const BLOCK_BYTES = 10 << 20;
/** The loader may take such text for a time. */
const DATE = /^\d{4}-\d\d-\d\d/;

/** In each row, a type can stand for those before it. */
const FAMILIES = {
  "a number": ["integer", "large integer", "float"],
  text: ["date", "text"],
  "true or false": ["boolean"],
  "a list": ["list"],
  "an object": ["object"],
};

type Types = Map<string, string | undefined>;

const familyOf = (type: string) => Object.entries(FAMILIES).find(([, types]) => types.includes(type))!;
const decoder = new TextDecoder();
const parseLine = (line: Uint8Array): Json => parseJson(decoder.decode(line).trimEnd());

export class Metadata {
  /** The type of each field, which is `undefined` while it has only been null. */
  readonly #types: Types = new Map();
  readonly #blocks: Types[] = [];
  #blockBytes = Infinity;
  #hasNumberBeyondJson = false;
  /** The lines are kept for as long as they are one block, so that most datasets need no further pass. */
  #lines: Uint8Array[] = [];

  add(line: Uint8Array, element: number): void {
    if (this.#blockBytes > BLOCK_BYTES) {
      this.#blocks.push(new Map());
      [this.#blockBytes, this.#lines] = [0, []];
    }
    this.#blockBytes += line.length;
    if (this.#blocks.length === 1) this.#lines.push(line);
    this.#addValue(parseLine(line), "", element);
  }

  /** `readLines` gives all the lines again. */
  async *files(readLines: () => AsyncIterable<Uint8Array>): AsyncGenerator<{ name: string; bytes: Uint8Array }> {
    const isSettled = (block: Types) =>
      [...this.#types].every(([path, type]) => type !== "date" && block.has(path) && block.get(path) === type);
    if (!this.#hasNumberBeyondJson && this.#blocks.length <= 1) {
      yield { name: "metadata.jsonl", bytes: concatenate([new Uint8Array(0), ...this.#lines]) };
    } else if (!this.#hasNumberBeyondJson && this.#blocks.every(isSettled)) {
      let [lines, length] = [[] as Uint8Array[], 0];
      for await (const line of readLines()) {
        if (length > BLOCK_BYTES) {
          yield { name: "metadata.jsonl", bytes: concatenate(lines) };
          [lines, length] = [[], 0];
        }
        lines.push(line);
        length += line.length;
      }
      yield { name: "metadata.jsonl", bytes: concatenate(lines) };
    } else {
      const toRow = (line: Uint8Array) => this.#plain(parseLine(line), "");
      // The Parquet writer takes plain objects and arrays if they are said to be messages.
      const rows = {
        records: { typeName: "metadata", decode: toRow },
        async *[Symbol.asyncIterator]() {
          for await (const line of readLines()) yield toRow(line);
        },
      };
      for await (const { bytes } of engineFor(rows).convert(rows, { format: "parquet", formats: [parquet] }))
        yield { name: "metadata.parquet", bytes };
    }
  }

  #addValue(json: Json, path: string, element: number): void {
    const type = typeOf(json);
    this.#hasNumberBeyondJson ||= type === "large integer" || (type === "float" && !Number.isFinite(json));
    for (const types of [this.#types, this.#blocks.at(-1)!]) {
      const known = types.get(path);
      if (!known) types.set(path, type);
      if (!known || !type || known === type) continue;
      const [[name, family], [knownName]] = [familyOf(type), familyOf(known)];
      if (name !== knownName) {
        const cause = `element ${element}: ${path} is ${name} here, but ${knownName} earlier, which no column can hold`;
        const advice = "Leave the field out with `drop`";
        throw new TfDataError("unsupported", cause, { advice, options: namedOptions("drop"), field: path });
      }
      if (family.indexOf(type) > family.indexOf(known)) types.set(path, type);
    }
    if (Array.isArray(json)) for (const item of json) this.#addValue(item, `${path}[]`, element);
    if (json instanceof Map) for (const [key, item] of json) this.#addValue(item, fieldPath(path, key), element);
  }

  #plain(json: Json, path: string): unknown {
    if (Array.isArray(json)) return json.map((item) => this.#plain(item, `${path}[]`));
    if (json instanceof Map)
      return Object.fromEntries(Array.from(json, ([key, item]) => [key, this.#plain(item, fieldPath(path, key))]));
    if (typeof json !== "bigint" || this.#types.get(path) === "integer") return json;
    // Decimal text keeps the integers that int64 cannot hold.
    return this.#types.get(path) === "float" ? Number(json) : String(json);
  }
}

function typeOf(json: Json): string | undefined {
  if (json === null) return undefined;
  if (typeof json === "bigint") return BigInt.asIntN(64, json) === json ? "integer" : "large integer";
  if (typeof json === "string") return DATE.test(json) ? "date" : "text";
  if (typeof json === "object") return Array.isArray(json) ? "list" : "object";
  return typeof json === "number" ? "float" : "boolean";
}
