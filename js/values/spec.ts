// Lists the leaves of a `Spec`, and converts it to and from the form that the Rust core uses.
import { invalidArgument } from "../errors.js";
import { byCodePoint } from "../objects.js";
import { fieldPath } from "./describe.js";
import { ARRAY_TYPES } from "./dtypes.js";
import type { DType, Spec, SpecShape } from "./types.js";

/** A part of a spec that is neither a tuple nor a dict. */
export interface SpecLeaf {
  /** The dict keys and tuple indexes that lead to the leaf. It is empty if the whole spec is one leaf. */
  keys: (string | number)[];
  /** The same keys as text, such as `meta[1].weight`. */
  path: string;
  spec: Exclude<Spec, { kind: "tuple" | "dict" }>;
}

/**
 * Lists a spec's leaves in TensorFlow's flat order: depth first, with a dict's keys sorted and a named tuple's fields
 * in their own order. Each leaf is one stored component, except those of kind `none`, for which nothing is stored.
 *
 * An optional is one leaf. To list what it holds, call `flattenSpec(leaf.spec.value, leaf.keys)`.
 */
export function flattenSpec(spec: Spec, parentKeys: readonly (string | number)[] = []): SpecLeaf[] {
  if (parentKeys.length > MAX_DEPTH) throw invalidArgument(TOO_DEEP, "spec");
  const flattenChild = (child: Spec, key: string | number) => flattenSpec(child, [...parentKeys, key]);
  if (spec.kind === "tuple") return spec.items.flatMap(flattenChild);
  if (spec.kind === "dict") return keysInFlatOrder(spec).flatMap((key) => flattenChild(spec.fields[key], key));
  return [{ keys: [...parentKeys], path: formatFieldPath(parentKeys), spec }];
}

/** Formats dict keys and tuple indexes as the path that errors and summaries use, such as `meta[1].weight`. */
export function formatFieldPath(keys: readonly (string | number)[]): string {
  return keys.reduce<string>(fieldPath, "");
}

function keysInFlatOrder({ fields, name }: Extract<Spec, { kind: "dict" }>): string[] {
  return name === undefined ? Object.keys(fields).sort(byCodePoint) : Object.keys(fields);
}

export type CoreShape = (number | null | undefined)[] | null | undefined;

/** A dict's fields are pairs here, in flat order, since serde would lose a `__proto__` key. */
export type CoreSpec =
  | { tensor: [DType, CoreShape, string] }
  | { sparse: [DType, CoreShape] }
  | { ragged: [DType, CoreShape, number, DType] }
  | { tuple: CoreSpec[] }
  | { dict: [string | undefined, [string, CoreSpec][]] }
  | { optional: CoreSpec }
  | "none";

/** Protobuf nests 100 messages deep, and a level of a spec takes up to three. */
export const MAX_DEPTH = 50;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep, or contains itself`;

export function fromCoreSpec(spec: CoreSpec): Spec {
  if (spec === "none") return { kind: "none" };
  if ("tuple" in spec) return { kind: "tuple", items: spec.tuple.map(fromCoreSpec) };
  if ("optional" in spec) return { kind: "optional", value: fromCoreSpec(spec.optional) };
  if ("dict" in spec) {
    const [name, pairs] = spec.dict;
    const fields = Object.fromEntries(pairs.map(([key, field]) => [key, fromCoreSpec(field)]));
    return name === undefined ? { kind: "dict", fields } : { kind: "dict", name, fields };
  }
  const leaf = ([dtype, shape]: [DType, CoreShape, ...unknown[]]) => ({
    dtype,
    shape: shape?.map((size) => size ?? null) ?? null,
  });
  if ("sparse" in spec) return { kind: "sparse", ...leaf(spec.sparse) };
  if ("ragged" in spec) {
    return { kind: "ragged", ...leaf(spec.ragged), raggedRank: spec.ragged[2], rowSplitsDtype: spec.ragged[3] };
  }
  return { kind: "tensor", ...leaf(spec.tensor), ...(spec.tensor[2] ? { name: spec.tensor[2] } : {}) };
}

/** Checks a user's spec on the way. */
export function toCoreSpec(spec: Spec, path = "spec", depth = 0): CoreSpec {
  if (depth > MAX_DEPTH) throw invalidArgument(TOO_DEEP, path);
  const inner = (child: Spec, step: string): CoreSpec => toCoreSpec(child, `${path}.${step}`, depth + 1);
  switch (spec?.kind) {
    case "none":
      return "none";
    case "optional":
      return { optional: inner(spec.value, "value") };
    case "tuple":
      if (!Array.isArray(spec.items)) throw invalidArgument("must be an array of specs", `${path}.items`);
      return { tuple: spec.items.map((item, index) => inner(item, `items[${index}]`)) };
    case "dict": {
      if (typeof spec.fields !== "object" || !spec.fields) throw invalidArgument("must be an object", `${path}.fields`);
      const keys = keysInFlatOrder(spec);
      if (!keys.every((key) => key.isWellFormed())) throw invalidArgument("a key holds a lone surrogate", path);
      return { dict: [spec.name, keys.map((key) => [key, inner(spec.fields[key], `fields.${key}`)])] };
    }
    case "tensor":
      return { tensor: [...checkedLeaf(spec, path), spec.name ?? ""] };
    case "sparse":
      return { sparse: checkedLeaf(spec, path) };
    case "ragged":
      if (!isSize(spec.raggedRank)) throw invalidArgument("must be a whole number", `${path}.raggedRank`);
      if (spec.rowSplitsDtype !== "int32" && spec.rowSplitsDtype !== "int64") {
        throw invalidArgument('must be "int32" or "int64"', `${path}.rowSplitsDtype`);
      }
      return { ragged: [...checkedLeaf(spec, path), spec.raggedRank, spec.rowSplitsDtype] };
    default:
      throw invalidArgument("must have a kind: tensor, ragged, sparse, tuple, dict, optional or none", path);
  }
}

function checkedLeaf({ dtype, shape }: { dtype: DType; shape: SpecShape }, path: string): [DType, SpecShape] {
  if (!Object.hasOwn(ARRAY_TYPES, dtype)) throw invalidArgument(`"${dtype}" is not a dtype`, `${path}.dtype`);
  if (shape !== null && !(Array.isArray(shape) && shape.every((size) => size === null || isSize(size)))) {
    throw invalidArgument("must be an array of sizes, with null for what is unknown", `${path}.shape`);
  }
  return [dtype, shape];
}

function isSize(size: number): boolean {
  return Number.isSafeInteger(size) && size >= 0;
}
