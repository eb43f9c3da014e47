// Checks a tensor against its spec. Plain values, such as nested arrays, are first converted to a tensor.
import { invalidArgument } from "../errors.js";
import { checkRagged, checkSparse, checkTensor } from "../values/check.js";
import { describe, describeShape, fieldPath, isRecord, leafKind } from "../values/describe.js";
import type { CoreShape } from "../values/spec.js";
import { isTypedArray, reshaped, tensorOf } from "../values/tensor.js";
import type { DType, Ragged, Sparse, Tensor, TypedArray } from "../values/types.js";

export function checkShape(shape: readonly (number | null)[], expected: CoreShape, path: string): void {
  if (!expected) return;
  if (shape.length === expected.length && expected.every((size, axis) => (size ?? shape[axis]) === shape[axis])) return;
  const [actual, wanted] = [shape, expected.map((size) => size ?? null)].map(describeShape);
  throw invalidArgument(`has the shape ${actual}, but the spec says ${wanted}`, path);
}

export function checkDType(dtype: DType, expected: DType, path: string): void {
  if (dtype !== expected)
    throw invalidArgument(`is ${dtype}, but the spec says ${expected}. Convert it with cast()`, path);
}

export function toCheckedDense(value: unknown, dtype: DType, shape: CoreShape, path: string): Tensor {
  const tensor = isRecord(value) ? checkTensor(value, path) : denseFromPlain(value, dtype, shape, path);
  checkDType(tensor.dtype, dtype, path);
  checkShape(tensor.shape, shape, path);
  return tensor;
}

export function denseFromPlain(value: unknown, dtype: DType, shape: CoreShape, path: string): Tensor {
  const tensor = tensorOf(value, dtype, path);
  if (!shape || tensor.shape.length === shape.length) return tensor;
  if (dtype !== "string" && isTypedArray(value)) {
    return reshaped(
      tensor,
      shape.map((size) => size ?? null),
      path,
    );
  }
  // An empty array has no inner dimensions, so they are taken from the spec.
  const inner = tensor.shape.at(-1) === 0 ? shape.slice(tensor.shape.length).map((size) => size ?? 0) : [];
  return { ...tensor, shape: [...tensor.shape, ...inner] };
}

export function toCheckedRagged(value: unknown, spec: [DType, CoreShape, number, DType], path: string): Ragged {
  const [dtype, shape, raggedRank, splitsDType] = spec;
  if (raggedRank === 0 && leafKind(value) !== "ragged") {
    return { kind: "ragged", values: toCheckedDense(value, dtype, shape, path), rowSplits: [] };
  }
  const ragged = leafKind(value) === "ragged" ? (value as Ragged) : raggedFromPlain(value, spec, path);
  const sizes = checkRagged(ragged, path);
  const { values, rowSplits } = ragged;
  if (rowSplits.length !== raggedRank) {
    throw invalidArgument(`has a ragged rank of ${rowSplits.length}, but the spec says ${raggedRank}`, path);
  }
  checkDType(values.dtype, dtype, path);
  rowSplits.forEach((splits, level) => {
    checkDType(splits.dtype, splitsDType, fieldPath(path, `rowSplits[${level}]`));
    const length = shape?.[level + 1] ?? null;
    const isUniform = () => (splits.data as TypedArray).every((split, row) => Number(split) === row * (length ?? 0));
    if (length !== null && isUniform()) sizes[level + 1] = length;
  });
  checkShape(sizes, shape, path);
  return ragged;
}

export function raggedFromPlain(value: unknown, spec: [DType, CoreShape, number, DType], path: string): Ragged {
  const [dtype, shape, raggedRank, splitsDType] = spec;
  const splits = Array.from({ length: raggedRank }, () => [0]);
  const flat: unknown[] = [];
  const gather = (rows: unknown, level: number, place: string): void => {
    if (!Array.isArray(rows) && !(level === raggedRank && dtype !== "string" && isTypedArray(rows))) {
      throw invalidArgument(`must be ${level ? "" : "a ragged tensor or "}an array, but is ${describe(rows)}`, place);
    }
    const items = rows as ArrayLike<unknown>;
    if (level > 0) splits[level - 1].push((splits[level - 1].at(-1) as number) + items.length);
    for (let at = 0; at < items.length; at++) {
      if (level === raggedRank) flat.push(items[at]);
      else gather(items[at], level + 1, fieldPath(place, at));
    }
  };
  gather(value, 0, path);
  const values = denseFromPlain(
    flat,
    dtype,
    shape && [null, ...shape.slice(raggedRank + 1)],
    fieldPath(path, "values"),
  );
  return { kind: "ragged", values, rowSplits: splits.map((level) => tensorOf(level, splitsDType, path)) };
}

/** Also accepts the plain form that `toPlain` returns: `{ indices, values, denseShape }`. */
export function sparseFromPlain(value: unknown, dtype: DType, path: string): Sparse {
  if (!isRecord(value) || (leafKind(value) ?? "sparse") !== "sparse") {
    throw invalidArgument(`must be a sparse tensor, but is ${describe(value)}`, path);
  }
  const part = (key: string, partDType: DType, partShape: CoreShape) =>
    isRecord(value[key])
      ? (value[key] as Tensor)
      : denseFromPlain(value[key], partDType, partShape, fieldPath(path, key));
  const denseShape = part("denseShape", "int64", [null]);
  const indices = part("indices", "int64", [null, denseShape.data?.length]);
  return { kind: "sparse", indices, values: part("values", dtype, [null]), denseShape };
}

export function toCheckedSparse(value: unknown, [dtype, shape]: [DType, CoreShape], path: string): Sparse {
  const sparse = sparseFromPlain(value, dtype, path);
  checkShape(checkSparse(sparse, path), shape, path);
  checkDType(sparse.values.dtype, dtype, path);
  return sparse;
}
