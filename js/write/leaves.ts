// Converts plain values, such as nested arrays, to the tensors that a spec asks for.
import { invalidArgument } from "../errors.js";
import { describe, fieldPath, isRecord, leafKind } from "../values/describe.js";
import type { CoreShape } from "../values/spec.js";
import { isTypedArray, reshaped, tensorOf } from "../values/tensor.js";
import type { DType, Ragged, Sparse, Tensor } from "../values/types.js";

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
