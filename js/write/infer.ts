// Infers a spec from elements as they are written. `writeComponents` then rejects an element that still does not fit.
import type { ComponentColumn } from "../chunk/chunk.js";
import { invalidArgument } from "../errors.js";
import { byCodePoint, getOwn } from "../objects.js";
import { checkRagged, checkSparse, checkTensor } from "../values/check.js";
import { describe, fieldPath, isRecord, leafKind } from "../values/describe.js";
import { type CoreShape, type CoreSpec, MAX_DEPTH } from "../values/spec.js";
import type { DType, Optional, Ragged, Sparse } from "../values/types.js";

const VARIANT: CoreSpec = { tensor: ["variant", [], ""] };

/**
 * Returns `spec` with `null` for each size that differs in `value`, or the spec of `value` if there is no spec yet.
 * Set `isFlat` for a value that was read without a spec. An array is then a list of components, and an array inside
 * it is a compressed element.
 */
export function widenSpec(
  spec: CoreSpec | undefined,
  value: unknown,
  path: string,
  isFlat = false,
  depth = 0,
): CoreSpec {
  if (depth > MAX_DEPTH)
    throw invalidArgument(`is nested more than ${MAX_DEPTH} levels deep, or contains itself`, path);
  if (spec === "none") return spec;
  if (value === null || value === undefined) return spec ?? "none";
  const inner = (known: CoreSpec | undefined, item: unknown, step: string | number): CoreSpec => {
    const found = widenSpec(
      isFlat && Array.isArray(item) ? undefined : known,
      item,
      fieldPath(path, step),
      isFlat,
      depth + 1,
    );
    return isFlat && Array.isArray(item) ? (known ?? VARIANT) : found;
  };
  const kind = leafKind(value);
  if (kind === "optional") {
    if (spec && !("optional" in spec)) return spec;
    // The inner spec is `none` until an optional with a value has been seen.
    const known = spec?.optional === "none" ? undefined : spec?.optional;
    return { optional: widenSpec(known, (value as Optional).value, path, isFlat, depth + 1) };
  }
  if (kind) return widenLeafSpec(spec, leafSpec(value, path));
  if (Array.isArray(value)) {
    if (!spec) return { tuple: Array.from(value, (item, at) => inner(undefined, item, at)) };
    return "tuple" in spec ? { tuple: spec.tuple.map((item, at) => inner(item, value[at], at)) } : spec;
  }
  if (!isRecord(value)) {
    throw invalidArgument(`is ${describe(value)}, which has no dtype. Wrap it in tensor(), or give a spec`, path);
  }
  if (spec && !("dict" in spec)) return spec;
  const fields: [string, CoreSpec | undefined][] = spec?.dict[1] ?? keysOf(value, path).map((key) => [key, undefined]);
  return { dict: [undefined, fields.map(([key, field]) => [key, inner(field, getOwn(value, key), key)])] };
}

/** Like `widenSpec`, for a whole column of a dataset that has no spec. */
export function widenSpecForColumn(spec: CoreSpec | undefined, column: ComponentColumn, path: string): CoreSpec {
  if (column.form === "values") {
    const widen = (known: CoreSpec | undefined, value: unknown) =>
      Array.isArray(value) ? (known ?? VARIANT) : widenSpec(known, value, path, true);
    return column.values.reduce(widen, spec) ?? "none";
  }
  const { dtype, shape, splits } = column;
  if (!splits) return widenLeafSpec(spec, { tensor: [dtype, shape, ""] });
  const length = splits.every((split, row) => split === row * splits[1]) ? splits[1] : null;
  return widenLeafSpec(spec, { tensor: [dtype, [length, ...shape], ""] });
}

function keysOf(value: Record<string, unknown>, path: string): string[] {
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  if (!keys.every((key) => key.isWellFormed())) throw invalidArgument("a key holds a lone surrogate", path);
  return keys.sort(byCodePoint);
}

type LeafSpec = Extract<CoreSpec, { tensor: unknown } | { sparse: unknown } | { ragged: unknown }>;

function leafSpec(value: unknown, path: string): LeafSpec {
  if (leafKind(value) === "tensor") {
    const { dtype, shape } = checkTensor(value, path);
    return { tensor: [dtype, [...shape], ""] };
  }
  const leaf = value as Ragged | Sparse;
  const shape = leaf.kind === "ragged" ? checkRagged(leaf, path) : checkSparse(leaf, path);
  if (leaf.kind === "sparse") return { sparse: [leaf.values.dtype, shape] };
  const splitsDType: DType = leaf.rowSplits[0]?.dtype ?? "int64";
  return { ragged: [leaf.values.dtype, shape, leaf.rowSplits.length, splitsDType] };
}

function widenLeafSpec(spec: CoreSpec | undefined, found: LeafSpec): CoreSpec {
  if (!spec || spec === "none") return spec ?? found;
  if ("tensor" in spec && "tensor" in found) {
    return { tensor: [spec.tensor[0], commonShape(spec.tensor[1], found.tensor[1]), ""] };
  }
  if ("sparse" in spec && "sparse" in found) {
    return { sparse: [spec.sparse[0], commonShape(spec.sparse[1], found.sparse[1])] };
  }
  if ("ragged" in spec && "ragged" in found) {
    const [dtype, shape, raggedRank, splitsDType] = spec.ragged;
    return { ragged: [dtype, commonShape(shape, found.ragged[1]), raggedRank, splitsDType] };
  }
  return spec;
}

function commonShape(a: CoreShape, b: CoreShape): CoreShape {
  return a && a.length === b?.length ? a.map((size, axis) => (size === b[axis] ? size : null)) : null;
}
