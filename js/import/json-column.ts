// Infers the dtype of one key of JSON lines from all its values, and converts those values to tensors.
import { type Details, TfDataError, optionSetTo } from "../errors.js";
import { fitShape } from "../features/declarations.js";
import type { FeatureDeclaration } from "../features/types.js";
import { holdsFloats } from "../values/store.js";
import { tensorOf } from "../values/tensor.js";
import type { DType, Tensor } from "../values/types.js";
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
  #kind: Kind | undefined;
  /** The line from which the kind was inferred. */
  #line = 0;
  /** After the first tensor has been returned, the kind can no longer change from integers to floats. */
  #isFinal = false;

  constructor(path: string, given: DType | FeatureDeclaration | undefined) {
    this.#path = path;
    this.#givenDType = typeof given === "object" ? given.dtype : given;
    this.#givenShape = typeof given === "object" ? [...(given.shape ?? [null])] : undefined;
  }

  get hasDeclaredShape(): boolean {
    return this.#givenShape !== undefined;
  }

  inspect(json: Json, line: number): void {
    if (Array.isArray(json)) return json.forEach((item) => this.inspect(item, line));
    const kind = kindOf(json);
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
    const dtype = this.#givenDType ?? (this.#kind === "bool" ? boolDType : this.#kind);
    if (!dtype) throw this.#dtypeNeededError("an empty list does not show its dtype");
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
    if (dtype === "float32" && typeof json !== "string" && !(json instanceof Uint8Array)) {
      const [number, nearest] = [Number(json), Math.fround(Number(json))];
      if (Number.isFinite(number) && !Number.isFinite(nearest)) {
        throw fieldError(this.#path, `${json} is too large for float32`);
      }
      if (typeof json === "bigint" && !this.#givenDType && BigInt(nearest) !== json) {
        throw this.#dtypeNeededError(
          `${json} would be rounded, because line ${this.#line} makes this a float32 feature`,
        );
      }
    }
    return typeof json === "bigint" && holdsFloats(dtype) ? Number(json) : json;
  }

  #checkKind(json: Json): void {
    const [kind, expected] = [kindOf(json), this.#kind];
    if (this.#givenDType || !kind || !expected || kind === expected || (kind === "int64" && expected === "float32"))
      return;
    const mismatch = `is ${KIND_NAMES[kind]} here, but ${KIND_NAMES[expected]} on line ${this.#line}`;
    if (kind !== "float32" || expected !== "int64") throw fieldError(this.#path, `${mismatch}. Make them agree`);
    throw this.#dtypeNeededError(`${mismatch}, and a stream cannot be read again`);
  }

  #dtypeNeededError(problem: string): TfDataError {
    const option = optionSetTo("features", this.#kind ? "float32" : "int64", this.#path);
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
