// Serializes the rows of a TFRecord file, and turns their plain values into tensors. src/write encodes them.
import type { RowWriter } from "../dataset/iterable.js";
import type { RecordKind } from "../dataset/types.js";
import { invalidArgument, optionSetTo } from "../errors.js";
import { type Leaf, storedKind } from "../features/declarations.js";
import { getOwn } from "../objects.js";
import { viewOfBytes } from "../type-checks.js";
import { checkTensor, isBytes } from "../values/check.js";
import { describe, fieldPath, isRecord, leafKind } from "../values/describe.js";
import { MAX_DEPTH } from "../values/spec.js";
import { bytesOf, defaultDType, firstScalar, isTypedArray, tensorOf } from "../values/tensor.js";
import type { DType, Leaf as LeafValue } from "../values/types.js";
import type { ValueWriter } from "../values/value-writer.js";
import { writeLeaf } from "../values/write-value.js";
import type { EncodingType, FeatureKind } from "./options.js";

/** Rust's `DeclaredFeature`. A bare dtype has no shape. */
export type DeclaredFeature = Pick<Leaf, "dtype" | "encoding"> & {
  name: string;
  isList: boolean;
  shape?: Leaf["shape"];
};

const SEQUENCE_KEYS = ["context", "featureLists"];

/** Without `records`, the first row says what the rows are. */
export function recordWriter(records: RecordKind | EncodingType | undefined, declared: DeclaredFeature[]): RowWriter {
  const [features, lists] = [new FeatureWriter(declared, false), new FeatureWriter(declared, true)];
  return (out, row) => {
    records ??= kindOfRow(row);
    if (records === "example") return features.writeAll(out, row, "");
    if (records !== "sequence-example")
      return out.plain(records === "bytes" ? recordBytes(row) : encode(records, row), "");
    const extra = namesIn(row, "").find((key) => !SEQUENCE_KEYS.includes(key));
    if (extra !== undefined) throw invalidArgument("would be lost: a row has only context and featureLists", extra);
    const { context, featureLists } = row as Record<string, unknown>;
    out.struct("sequence-example", 2);
    out.name("context");
    features.writeAll(out, context ?? {}, "context");
    out.name("featureLists");
    lists.writeAll(out, featureLists ?? {}, "featureLists");
  };
}

class FeatureWriter {
  readonly #isList: boolean;
  /** The dtype that a feature's plain values are read as. */
  readonly #dtypes = new Map<string, DType>();

  constructor(declared: DeclaredFeature[], isList: boolean) {
    this.#isList = isList;
    for (const { name, dtype } of declared.filter(({ shape }) => !shape))
      this.#dtypes.set(name, dtype === "float64" ? dtype : storedKind({ dtype }));
    for (const { name, dtype } of declared.filter((each) => each.shape && each.isList === isList))
      this.#dtypes.set(name, dtype);
  }

  /** The name of a nested feature is `prefix` and then its key. */
  writeAll(out: ValueWriter, features: unknown, parent: string, prefix = "", depth = 0): void {
    if (depth > MAX_DEPTH)
      throw invalidArgument(`is nested more than ${MAX_DEPTH} levels deep, or contains itself`, parent);
    const keys = namesIn(features, parent);
    out.struct("features", keys.length);
    for (const key of keys) {
      const given = (features as Record<string, unknown>)[key];
      const value = this.#isList ? given : transposed(given);
      const name = prefix + key;
      const path = fieldPath(parent, key);
      out.name(key);
      if (value === undefined) out.missing();
      else if (isRecord(value) && !leafKind(value)) this.writeAll(out, value, path, `${name}/`, depth + 1);
      else if (this.#isList) this.#writeSteps(out, name, value, path);
      else this.#writeFeature(out, name, value, path);
    }
  }

  /** A feature list may be one dense or ragged tensor, as it is if it was read with a declaration. */
  #writeSteps(out: ValueWriter, name: string, steps: unknown, path: string): void {
    if (leafKind(steps) === "tensor" || leafKind(steps) === "ragged")
      return writeLeaf(out, steps as LeafValue, path, 0);
    if (!Array.isArray(steps)) throw invalidArgument(`must be an array of features, but is ${describe(steps)}`, path);
    out.list("array", steps.length);
    for (let at = 0; at < steps.length; at++) this.#writeFeature(out, name, steps[at], fieldPath(path, at));
  }

  #writeFeature(out: ValueWriter, name: string, value: unknown, path: string): void {
    if (value === null) return out.plain(null, path);
    if (isRecord(value)) return out.value(checkTensor(value, path));
    const declared = this.#dtypes.get(name);
    // A single value is the most common feature, and needs no tensor.
    const single: unknown = Array.isArray(value) && value.length === 1 ? value[0] : value;
    if (!out.scalar(single, declared ?? (typeof single === "bigint" ? "int64" : "string")))
      out.value(tensorOf(value, plainDType(name, value, declared, path), path));
  }
}

/** An array of objects is stored as an object of arrays. Any other value stays as it is. */
function transposed(value: unknown): unknown {
  const isObject = (item: unknown) => isRecord(item) && !leafKind(item);
  if (!Array.isArray(value) || !value.every(isObject)) return value;
  const items = value as Record<string, unknown>[];
  const keys = [...new Set(items.flatMap(Object.keys))];
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, items.map((item) => getOwn(item, key))])) : value;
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

function kindNeeded(cause: string, name: string, kinds: FeatureKind[], path: string): Error {
  const options = kinds.map((kind) => optionSetTo("features", kind, name));
  const advice = `Add the option ${options.map(({ text }) => text).join(" or ")}`;
  return invalidArgument(cause, path, { reason: "feature-kind-needed", advice, options });
}

function encode(type: EncodingType, row: unknown): Uint8Array {
  const encoded: unknown = type.encode(row as never);
  const bytes = viewOfBytes(encoded);
  if (bytes) return bytes;
  throw invalidArgument(
    `is not a usable message type: its encode() must return bytes, but returned ${describe(encoded)}. ` +
      "For a protobufjs type, pass { encode: (row) => Type.encode(row).finish() }",
    "records",
  );
}

function kindOfRow(row: unknown): RecordKind {
  if (!isRecord(row) || (leafKind(row) === "tensor" && "data" in row)) return "bytes";
  return SEQUENCE_KEYS.some((key) => isRecord(row[key]) && !leafKind(row[key])) ? "sequence-example" : "example";
}

function recordBytes(row: unknown): Uint8Array {
  const tensor = leafKind(row) === "tensor" ? checkTensor(row, "") : undefined;
  const bytes = bytesOf(tensor?.dtype === "string" && tensor.shape.length === 0 ? tensor.data[0] : row);
  if (bytes) return bytes;
  throw invalidArgument(
    `is ${describe(row)}, but the rows of one file must all be bytes (or scalar string tensors), ` +
      "all objects of features, or all { context, featureLists }",
  );
}
