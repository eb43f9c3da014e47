// Converts parsed lines to elements when there is no spec.
import { getOwn, setOwn } from "../objects.js";
import { fieldPath } from "../values/describe.js";
import { tensorOf } from "../values/tensor.js";
import type { Value } from "../values/types.js";
import type { FeatureDeclarations } from "../features/types.js";
import type { FloatRule } from "../values/float-options.js";
import { JsonColumn, fieldError } from "./json-column.js";
import { EmptyTensor, type Json, type JsonObject } from "./json-parser.js";

export interface RowReader {
  /** Is called with many lines, or all of them, before the first call of `read`. */
  inspect?(json: Json, line: number): void;
  read(json: Json, line: number): Value;
}

/** The columns by path, and the dtypes that the user gave them. */
class Columns {
  readonly #byPath = new Map<string, JsonColumn>();
  readonly #dtypes: FeatureDeclarations;
  readonly #floats: FloatRule;

  constructor(dtypes: FeatureDeclarations, floats: FloatRule) {
    this.#dtypes = dtypes;
    this.#floats = floats;
  }

  at(parent: string, key: string): JsonColumn {
    const path = fieldPath(parent, key);
    let column = this.#byPath.get(path);
    if (!column) {
      column = new JsonColumn(path, getOwn(this.#dtypes, path) ?? getOwn(this.#dtypes, key), this.#floats);
      this.#byPath.set(path, column);
    }
    return column;
  }

  inspect(json: Json, line: number, parent = "", key = ""): void {
    if (!(json instanceof Map)) return this.at(parent, key).inspect(json, line);
    for (const [inner, item] of json) this.inspect(item, line, fieldPath(parent, key), inner);
  }
}

const RECORD_NAMES = { example: "an object of features", sequence: "a sequence example", bytes: "a string" };

/** Reads records for a TFRecord file. The first line decides between `Example`s, `SequenceExample`s and bytes. */
export class RecordReader implements RowReader {
  readonly #columns: Columns;
  #first: { kind: keyof typeof RECORD_NAMES; line: number } | undefined;

  constructor(dtypes: FeatureDeclarations, floats: FloatRule) {
    this.#columns = new Columns(dtypes, floats);
  }

  inspect(json: Json, line: number): void {
    this.#columns.inspect(json, line);
  }

  read(json: Json, line: number): Value {
    const kind = recordKindOf(json);
    const first = (this.#first ??= { kind, line });
    if (kind !== first.kind) {
      throw fieldError("", `is ${RECORD_NAMES[kind]}, but line ${first.line} is ${RECORD_NAMES[first.kind]}`);
    }
    if (!(json instanceof Map)) return tensorOf(json, "string", "");
    if (kind === "example") return mapValues(json, (item, name) => this.#feature(item, line, "", name));
    const part = (key: string): JsonObject => (json.get(key) as JsonObject | undefined) ?? new Map<string, Json>();
    return {
      context: mapValues(part("context"), (item, name) => this.#feature(item, line, "context", name)),
      featureLists: mapValues(part("featureLists"), (steps, name) => {
        if (!Array.isArray(steps)) throw fieldError(fieldPath("featureLists", name), "must be a list of steps");
        return steps.map((step) => this.#feature(step, line, "featureLists", name));
      }),
    };
  }

  #feature(json: Json, line: number, parent: string, name: string): Value {
    if (json === null) return null;
    const column = this.#columns.at(parent, name);
    if (column.hasDeclaredShape) return column.tensor(json, line, "int64");
    if (json instanceof Map || rankOf(json) > 1 || (Array.isArray(json) && json.some(Array.isArray))) {
      const cause = `is ${json instanceof Map ? "an object" : "a list of lists"}, but a feature is a flat list`;
      throw fieldError(fieldPath(parent, name), `${cause}. Flatten it, or convert to a saved dataset`);
    }
    return column.tensor(asList(json), line, "int64");
  }
}

function recordKindOf(json: Json): keyof typeof RECORD_NAMES {
  if (typeof json === "string" || json instanceof Uint8Array) return "bytes";
  if (!(json instanceof Map)) throw notAnObject(json);
  const isPart = ([key, item]: [string, Json]): boolean =>
    (key === "context" || key === "featureLists") && item instanceof Map;
  return json.size > 0 && json.size <= 2 && [...json].every(isPart) ? "sequence" : "example";
}

function notAnObject(json: Json): Error {
  if (Array.isArray(json) && json[0] instanceof Map) {
    return fieldError("", "is one array of objects. Put each on a line of its own, as jq -c '.[]' does");
  }
  return fieldError("", "must be an object", {
    reason: "spec-needed",
    advice: "Other elements, such as tuples, can be read with their spec",
  });
}

/** Reads elements for a saved dataset. Objects and lists may be nested, but every line must have the same keys. */
export class ElementReader implements RowReader {
  readonly #columns: Columns;
  #first: { json: Json; line: number } | undefined;

  constructor(dtypes: FeatureDeclarations, floats: FloatRule) {
    this.#columns = new Columns(dtypes, floats);
  }

  inspect(json: Json, line: number): void {
    this.#columns.inspect(json, line);
  }

  read(json: Json, line: number): Value {
    if (Array.isArray(json) || json === null) throw notAnObject(json);
    this.#first ??= { json, line };
    const isDict = json instanceof Map || this.#first.json instanceof Map;
    return isDict
      ? this.#value(json, this.#first.json, line, "", "")
      : this.#columns.at("", "").tensor(json, line, "bool");
  }

  #value(json: Json, first: Json, line: number, parent: string, key: string): Value {
    const path = fieldPath(parent, key);
    const differs = (field: string, how: string): Error =>
      fieldError(field, `${how} line ${this.#first?.line}. A saved dataset needs the same fields in every element`);
    if (json === null) throw fieldError(path, "is null, but a saved dataset needs a value in every element");
    if (!(json instanceof Map) && !(first instanceof Map)) {
      if (rankOf(json) !== rankOf(first)) throw differs(path, "has lists nested to a different depth than on");
      return this.#columns.at(parent, key).tensor(asList(json), line, "bool");
    }
    if (!(json instanceof Map && first instanceof Map)) throw differs(path, "has a different structure than on");
    for (const name of first.keys()) {
      if (!json.has(name)) throw differs(fieldPath(path, name), "is missing here, but present on");
    }
    return mapValues(json, (item, name) => {
      if (!first.has(name)) throw differs(fieldPath(path, name), "is present here, but missing on");
      return this.#value(item, first.get(name) as Json, line, path, name);
    });
  }
}

function asList(json: Json): Json {
  return Array.isArray(json) || json instanceof EmptyTensor ? json : [json];
}

function rankOf(json: Json): number {
  if (json instanceof EmptyTensor) return json.shape.length;
  return Array.isArray(json) && Array.isArray(json[0]) ? 1 + rankOf(json[0]) : 1;
}

export function mapValues<T>(object: JsonObject, convert: (item: Json, key: string) => T): Record<string, T> {
  const dict: Record<string, T> = {};
  for (const [key, item] of object) setOwn(dict, key, convert(item, key));
  return dict;
}
