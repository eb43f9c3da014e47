// Infers the dtype of one key of JSON lines from all its values, and converts those values to tensors.
import { type Details, TfDataError, optionSetTo } from "../errors.js";
import { fitShape } from "../features/declarations.js";
import type { FeatureDeclaration } from "../features/types.js";
import { fitsFloat32, roundingDetails } from "../values/float32.js";
import { holdsFloats } from "../values/store.js";
import { tensorOf } from "../values/tensor.js";
import type { DType, Tensor } from "../values/types.js";
import type { FloatRule } from "../values/float-options.js";
import { EmptyTensor, type Json } from "./json-parser.js";

type Kind = "int64" | "float32" | "string" | "bool";

const KIND_NAMES = { int64: "an integer", float32: "a float", string: "text", bool: "true or false" };

export function fieldError(field: string, problem: string, details?: Details): TfDataError {
  return new TfDataError("malformed", field ? `${field}: ${problem}` : problem, {
    ...details,
    field: field || undefined,
  });
}

export class JsonColumn {
  readonly #path: string;
  readonly #givenDType: DType | undefined;
  readonly #givenShape: (number | null)[] | undefined;
  readonly #floats: FloatRule;
  #kind: Kind | undefined;
  /** A key that has only had empty lists keeps the dtype of their tag. */
  #hasNumbers = false;
  /** The line from which the kind was inferred. */
  #line = 0;
  /** After the first tensor has been returned, the kind can no longer change from integers to floats. */
  #isFinal = false;

  constructor(path: string, given: DType | FeatureDeclaration | undefined, floats: FloatRule) {
    this.#path = path;
    this.#floats = floats;
    this.#givenDType = typeof given === "object" ? given.dtype : given;
    this.#givenShape = typeof given === "object" ? [...(given.shape ?? [null])] : undefined;
  }

  get hasDeclaredShape(): boolean {
    return this.#givenShape !== undefined;
  }

  inspect(json: Json, line: number): void {
    if (Array.isArray(json)) return json.forEach((item) => this.inspect(item, line));
    const kind = kindOf(json);
    this.#hasNumbers ||= typeof json === "number" || typeof json === "bigint";
    if (kind && (!this.#kind || (this.#kind === "int64" && kind === "float32"))) {
      this.#kind = kind;
      this.#line = line;
    }
  }

  /** `boolDType` is the dtype for true and false, since an `Example` has no boolean features. */
  tensor(json: Json, line: number, boolDType: DType): Tensor {
    const tensor = this.#tensorOfAnyShape(json, line, boolDType);
    return this.#givenShape ? fitShape(tensor, this.#givenShape, this.#path) : tensor;
  }

  #tensorOfAnyShape(json: Json, line: number, boolDType: DType): Tensor {
    if (!this.#isFinal) this.inspect(json, line);
    this.#isFinal = true;
    const isWide = this.#kind === "float32" && this.#floats === "keep" && this.#hasNumbers;
    const dtype = this.#givenDType ?? (isWide ? "float64" : this.#kind === "bool" ? boolDType : this.#kind);
    if (!dtype) throw this.#dtypeNeededError("an empty list does not show its dtype", "int64");
    if (!(json instanceof EmptyTensor)) return tensorOf(this.#plain(json, dtype), dtype, this.#path);
    this.#checkKind(json);
    return { ...tensorOf([], dtype, this.#path), shape: json.shape };
  }

  #plain(json: Json, dtype: DType): unknown {
    if (Array.isArray(json)) return json.map((item) => this.#plain(item, dtype));
    if (json === null) throw fieldError(this.#path, "a list cannot contain null");
    if (json instanceof Map || json instanceof EmptyTensor)
      throw fieldError(this.#path, "a list cannot contain objects");
    this.#checkKind(json);
    if (typeof json === "boolean") return dtype === "bool" ? json : Number(json);
    if (typeof json === "number" || typeof json === "bigint") this.#checkFloat(json, dtype);
    return typeof json === "bigint" && holdsFloats(dtype) ? Number(json) : json;
  }

  #checkFloat(value: number | bigint, dtype: DType): void {
    if (dtype !== "float32" && dtype !== "float64") return;
    const number = Number(value);
    const nearest = dtype === "float32" ? Math.fround(number) : number;
    if (Number.isFinite(number) && !Number.isFinite(nearest)) {
      throw fieldError(this.#path, `${value} is too large for float32`);
    }
    if (this.#givenDType || this.#floats === "round") return;
    if (typeof value === "bigint" && BigInt(nearest) !== value) {
      const cause = `${value} would be rounded, because line ${this.#line} makes this a ${dtype} feature`;
      if (dtype === "float32") throw fieldError(this.#path, cause, roundingDetails(this.#path));
      throw this.#dtypeNeededError(cause, dtype);
    }
    if (dtype === "float32" && !fitsFloat32(number)) {
      throw fieldError(this.#path, `float32 would round ${value}`, roundingDetails(this.#path));
    }
  }

  #checkKind(json: Json): void {
    const [kind, expected] = [kindOf(json), this.#kind];
    if (this.#givenDType || !kind || !expected || kind === expected || (kind === "int64" && expected === "float32"))
      return;
    const mismatch = `is ${KIND_NAMES[kind]} here, but ${KIND_NAMES[expected]} on line ${this.#line}`;
    if (kind !== "float32" || expected !== "int64") throw fieldError(this.#path, `${mismatch}. Make them agree`);
    throw this.#dtypeNeededError(
      `${mismatch}, and a stream cannot be read again`,
      this.#floats === "keep" ? "float64" : "float32",
    );
  }

  #dtypeNeededError(problem: string, dtype: DType): TfDataError {
    const option = optionSetTo("features", dtype, this.#path);
    return fieldError(this.#path, problem, {
      reason: "feature-kind-needed",
      advice: `Give its dtype, as in ${option.text}`,
      options: [option],
    });
  }
}

function kindOf(json: Json): Kind | undefined {
  if (typeof json === "bigint") return "int64";
  if (typeof json === "number") return "float32";
  if (typeof json === "boolean") return "bool";
  if (typeof json === "string" || json instanceof Uint8Array) return "string";
  if (!(json instanceof EmptyTensor)) return undefined;
  if (json.dtype === "string" || json.dtype === "bool") return json.dtype;
  return holdsFloats(json.dtype) ? "float32" : "int64";
}
