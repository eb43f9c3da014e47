// Serializes the rows of `Example` and `SequenceExample` files, which `src/write/example.rs` reads.
import { invalidArgument, optionSetTo } from "../errors.js";
import { type Leaf, declaredLeaves, storedKind } from "../features/declarations.js";
import type { FeatureDeclarations } from "../features/types.js";
import { castTensor } from "../values/cast.js";
import { checkTensor, isBytes } from "../values/check.js";
import { describe, fieldPath, isRecord, leafKind } from "../values/describe.js";
import { holdsFloats, storeFor } from "../values/store.js";
import { bytesOf, defaultDType, firstScalar, isTypedArray, tensorOf } from "../values/tensor.js";
import type { DType } from "../values/types.js";
import { checkNotRounded, stepsOf, storedValues } from "./declared.js";
import type { ValueWriter } from "../values/value-writer.js";

/** The three kinds of list that a feature can be. */
export type FeatureKind = "int64" | "float32" | "string";

interface FeatureOptions {
  features?: FeatureDeclarations;
  featureLists?: FeatureDeclarations;
  roundFloats?: boolean;
}

const SEQUENCE_KEYS = ["context", "featureLists"];
/** Every row may have new names, so the cache of encoded names is bounded. */
const MAX_CACHED_NAMES = 10_000;

export function isSequenceRow(row: Record<string, unknown>): boolean {
  return SEQUENCE_KEYS.some((key) => isRecord(row[key]) && !leafKind(row[key]));
}

export class FeatureWriter {
  readonly #kinds = new Map<string, FeatureKind>();
  /** The names that have the bare dtype `float64`, which gives the kind but does not allow rounding. */
  readonly #float64Names = new Set<string>();
  readonly #roundsFloats: boolean;
  /** The features and the feature lists that are declared in full, by whether they are lists and by name. */
  readonly #declared = new Map<string, Leaf>();
  readonly #names = new Map<string, Uint8Array>();

  /** A bare dtype only names a kind, for a feature and for a feature list of that name. */
  constructor({ features, featureLists, roundFloats = false }: FeatureOptions) {
    this.#roundsFloats = roundFloats;
    for (const [option, declarations] of Object.entries({ features, featureLists })) {
      for (const leaf of declaredLeaves(declarations ?? {}, option)) {
        if (typeof declarations?.[leaf.key] === "string") this.#kinds.set(leaf.key, storedKind(leaf));
        else this.declare(leaf);
        if (declarations?.[leaf.key] === "float64") this.#float64Names.add(leaf.key);
      }
    }
  }

  declare(leaf: Leaf): void {
    this.#declared.set(`${!!leaf.isList} ${leaf.key}`, leaf);
  }

  writeExample(out: ValueWriter, features: unknown, path = ""): void {
    for (const name of namesIn(features, path)) {
      const value = (features as Record<string, unknown>)[name];
      if (value === undefined) continue;
      this.#startEntry(out, out.count, name, path);
      out.word(0);
      this.#writeFeature(out, name, value, fieldPath(path, name));
    }
  }

  writeSequenceExample(out: ValueWriter, row: unknown): void {
    const extra = namesIn(row, "").find((key) => !SEQUENCE_KEYS.includes(key));
    if (extra !== undefined) throw invalidArgument("would be lost: a row has only context and featureLists", extra);
    const { context, featureLists } = row as Record<string, unknown>;
    this.writeExample(out, context ?? {}, "context");
    this.#writeLists(out, out.count, featureLists ?? {});
  }

  #writeLists(out: ValueWriter, row: number, lists: unknown): void {
    for (const name of namesIn(lists, "featureLists")) {
      const [steps, path] = [stepsOf((lists as Record<string, unknown>)[name]), fieldPath("featureLists", name)];
      if (steps === undefined) continue;
      if (!Array.isArray(steps)) throw invalidArgument(`must be an array of features, but is ${describe(steps)}`, path);
      this.#startEntry(out, row, name, "featureLists");
      out.word(1);
      out.word(steps.length);
      for (let at = 0; at < steps.length; at++) this.#writeFeature(out, name, steps[at], fieldPath(path, at), true);
    }
  }

  #startEntry(out: ValueWriter, row: number, name: string, path: string): void {
    const bytes = this.#bytesOfName(name, path);
    out.word(row);
    out.span(out.store(bytes), bytes.length);
  }

  #bytesOfName(name: string, path: string): Uint8Array {
    let bytes = this.#names.get(name);
    if (bytes) return bytes;
    if (!(bytes = bytesOf(name))) throw invalidArgument("a feature's name holds a lone surrogate", path);
    if (this.#names.size < MAX_CACHED_NAMES) this.#names.set(name, bytes);
    return bytes;
  }

  #writeFeature(out: ValueWriter, name: string, value: unknown, path: string, isStep = false): void {
    out.word(value === null ? 0 : 1);
    if (value === null) return;
    const leaf = this.#declared.size > 0 && this.#declared.get(`${isStep} ${name}`);
    if (leaf) return out.items(storedKind(leaf), storedValues(value, leaf, path, this.#roundsFloats));
    const declared = this.#kinds.get(name);
    const isFloat64 = this.#float64Names.has(name);
    const scalar: unknown = Array.isArray(value) && value.length === 1 ? value[0] : value;
    if (!isFloat64 && tryWriteScalar(out, scalar, declared)) return;
    const tensor = isRecord(value)
      ? checkTensor(value, path)
      : tensorOf(value, plainDType(name, value, isFloat64 ? "float64" : declared, path), path);
    const kind = declared ?? kindOf(tensor.dtype, path);
    const converted = tensor.dtype === kind ? tensor : castTensor(tensor, kind, path);
    if ((!declared || isFloat64) && !this.#roundsFloats) checkNotRounded(name, tensor, path);
    out.items(kind, converted.data);
  }
}

const SCALAR_BUFFERS = { int64: /* @__PURE__ */ new BigInt64Array(1), float32: /* @__PURE__ */ new Float32Array(1) };

/** Writes a single plain value, the most common feature, without creating a tensor. Returns false for other values. */
function tryWriteScalar(out: ValueWriter, value: unknown, declared: FeatureKind | undefined): boolean {
  if (typeof value === "string") {
    const bytes = (declared ?? "string") === "string" ? bytesOf(value) : undefined;
    if (bytes) out.items("string", [bytes]);
    return bytes !== undefined;
  }
  const kind = declared ?? (typeof value === "bigint" ? "int64" : undefined);
  if (kind !== "int64" && kind !== "float32") return false;
  const stored = storeFor(kind)(value);
  if (stored === undefined) return false;
  (SCALAR_BUFFERS[kind] as Record<number, unknown>)[0] = stored;
  out.items(kind, SCALAR_BUFFERS[kind]);
  return true;
}

function namesIn(features: unknown, path: string): string[] {
  if (isRecord(features) && !(leafKind(features) === "tensor" && "dtype" in features && "data" in features)) {
    return Object.keys(features);
  }
  throw invalidArgument(`must be an object of features, but is ${describe(features)}`, path);
}

/** Returns the dtype that a plain value is read as, before it is converted to the feature's kind. */
function plainDType(name: string, value: unknown, declared: DType | undefined, path: string): DType {
  const first = firstScalar(value);
  if (typeof first === "boolean") return "bool";
  if (declared) return declared;
  if (isBytes(first)) return "string";
  if (typeof first === "string" || typeof first === "bigint" || isTypedArray(first) || bytesOf(first)) {
    return defaultDType(first);
  }
  if (typeof first === "number") {
    const isWhole = [value].flat().every(Number.isInteger);
    const kinds: FeatureKind[] = isWhole ? ["int64", "float32"] : ["float32"];
    throw kindNeeded("a number does not say whether it is an integer or a float", name, kinds, path);
  }
  if (Array.isArray(value) && first === undefined) {
    throw kindNeeded("an empty array does not say what it would hold", name, ["int64", "float32", "string"], path);
  }
  throw invalidArgument(`${describe(first)} cannot be a feature's value`, path);
}

function kindOf(dtype: DType, path: string): FeatureKind {
  if (dtype.startsWith("complex")) throw invalidArgument(`a feature cannot hold ${dtype} values`, path);
  return dtype === "string" ? dtype : holdsFloats(dtype) ? "float32" : "int64";
}

function kindNeeded(cause: string, name: string, kinds: FeatureKind[], path: string): Error {
  const options = kinds.map((kind) => optionSetTo("features", kind, name));
  const advice = `Add the option ${options.map(({ text }) => text).join(" or ")}`;
  return invalidArgument(cause, path, { reason: "feature-kind-needed", advice, options });
}
