// One key of JSON lines, whose dtype is settled by all its values together.
import { TfDataError } from "../errors.js";
import { holdsFloats } from "../values/store.js";
import { tensorOf } from "../values/tensor.js";
import type { DType, Tensor } from "../values/types.js";
import { EmptyFeature, type Json } from "./json-parser.js";

type Kind = "int64" | "float32" | "string" | "bool";

const KIND_NAMES = { int64: "an integer", float32: "a float", string: "text", bool: "true or false" };

export function refusal(field: string, cause: string): TfDataError {
  return new TfDataError("malformed", field ? `${field}: ${cause}` : cause, { field: field || undefined });
}

export class JsonColumn {
  readonly #path: string;
  readonly #given: DType | undefined;
  #kind: Kind | undefined;
  /** The line that settled the kind. */
  #line = 0;
  /** Once a row has gone out, integers can no longer turn out to be floats. */
  #settled = false;

  constructor(path: string, given: DType | undefined) {
    this.#path = path;
    this.#given = given;
  }

  survey(json: Json, line: number): void {
    if (Array.isArray(json)) return json.forEach((item) => this.survey(item, line));
    const kind = kindOf(json);
    if (kind && (!this.#kind || (this.#kind === "int64" && kind === "float32"))) {
      this.#kind = kind;
      this.#line = line;
    }
  }

  /** `boolDType` is what holds true and false, which an `Example` has no kind for. */
  tensor(json: Json, line: number, boolDType: DType): Tensor {
    if (!this.#settled) this.survey(json, line);
    this.#settled = true;
    const dtype = this.#given ?? (this.#kind === "bool" ? boolDType : this.#kind);
    if (!dtype) throw this.#refusal("an empty list does not show what it would hold");
    if (json instanceof EmptyFeature) this.#check(json);
    return tensorOf(json instanceof EmptyFeature ? [] : this.#plain(json, dtype), dtype, this.#path);
  }

  #plain(json: Json, dtype: DType): unknown {
    if (Array.isArray(json)) return json.map((item) => this.#plain(item, dtype));
    if (json === null) throw refusal(this.#path, "a list cannot hold null");
    if (json instanceof Map || json instanceof EmptyFeature) throw refusal(this.#path, "a list cannot hold objects");
    this.#check(json);
    if (typeof json === "boolean") return dtype === "bool" ? json : Number(json);
    if (dtype === "float32" && typeof json !== "string" && !(json instanceof Uint8Array)) {
      const [number, nearest] = [Number(json), Math.fround(Number(json))];
      if (Number.isFinite(number) && !Number.isFinite(nearest)) {
        throw refusal(this.#path, `${json} is too large for float32`);
      }
      if (typeof json === "bigint" && !this.#given && BigInt(nearest) !== json) {
        throw this.#refusal(`${json} would be rounded to join the float on line ${this.#line}`);
      }
    }
    return typeof json === "bigint" && holdsFloats(dtype) ? Number(json) : json;
  }

  #check(json: Json): void {
    const [kind, expected] = [kindOf(json), this.#kind];
    if (this.#given || !kind || !expected || kind === expected || (kind === "int64" && expected === "float32")) return;
    const clash = `is ${KIND_NAMES[kind]} here, but ${KIND_NAMES[expected]} on line ${this.#line}`;
    if (kind !== "float32" || expected !== "int64") throw refusal(this.#path, `${clash}. Make them agree`);
    throw this.#refusal(`${clash}, and a stream cannot be read again`);
  }

  #refusal(cause: string): TfDataError {
    const option = `features: { ${JSON.stringify(this.#path)}: "${this.#kind ? "float32" : "int64"}" }`;
    return refusal(this.#path, `${cause}. Give its dtype, as in ${option}`);
  }
}

function kindOf(json: Json): Kind | undefined {
  if (typeof json === "bigint") return "int64";
  if (typeof json === "number") return "float32";
  if (typeof json === "boolean") return "bool";
  if (typeof json === "string" || json instanceof Uint8Array) return "string";
  return json instanceof EmptyFeature ? json.dtype : undefined;
}
