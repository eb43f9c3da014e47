// Pads ragged and sparse tensors to dense ones.
import { invalidArgument } from "../errors.js";
import { MAX_BYTES, arrayTypeOf, checkRagged, checkSparse, checkTensor, countOf, isSize, limitError } from "./check.js";
import { describe, describeShape, leafKind } from "./describe.js";
import { itemsPerValue } from "./dtypes.js";
import { type TensorValues, tensorOf } from "./tensor.js";
import type { Ragged, Sparse, Tensor, TypedArray } from "./types.js";

export interface DenseOptions {
  /** The value of the padding: zero, `false` or the empty string by default. */
  fill?: TensorValues;
  /** The result's shape, with `null` for a size just large enough. One that would cut values off is refused. */
  shape?: readonly (number | null)[];
}

/** Roughly what a string costs in a JavaScript heap, before its bytes. */
const BYTES_PER_STRING = 64;

/**
 * Pads a ragged or sparse tensor. A dense one is taken too, since a batch's column may be either.
 *
 * A sparse index that occurs twice is refused, and so is a result of more than 1 GiB.
 *
 * @example
 * const rows = { kind: "ragged", values: tensor([1, 2, 3]), rowSplits: [tensor([0n, 1n, 3n])] };
 * const padded = toDense(rows, { fill: -1 });
 */
export function toDense(value: Ragged | Sparse | Tensor, options: DenseOptions = {}): Tensor {
  switch (leafKind(value)) {
    case "sparse":
      return sparseToDense(value as Sparse, options ?? {});
    case "ragged":
      checkRagged(value as Ragged, "");
      return raggedToDense(value as Ragged, options ?? {});
    case "tensor":
      return raggedToDense({ kind: "ragged", values: checkTensor(value, ""), rowSplits: [] }, options ?? {});
    default:
      throw invalidArgument(`must be a ragged or a sparse tensor, but is ${describe(value)}`, "value");
  }
}

function raggedToDense({ values, rowSplits }: Ragged, options: DenseOptions): Tensor {
  const splits = rowSplits.map(({ data }) => Float64Array.from(data as ArrayLike<number | bigint>, Number));
  const longest = splits.map((level) =>
    level.reduce((most, end, row) => Math.max(most, end - level[row && row - 1]), 0),
  );
  const least = splits.length ? [splits[0].length - 1, ...longest, ...values.shape.slice(1)] : values.shape;
  const dense = padding(values, chosenShape(least, least, options.shape), options.fill);
  if (values.data.length === 0) return dense;

  const copy = copier(values, dense);
  /** Places `count` slices of dimension `axis`, from the `first`th, into the `target`th slice of the one above. */
  const place = (axis: number, first: number, count: number, target: number): void => {
    const start = target * (dense.shape[axis] ?? 1);
    if (axis >= least.length - 1) return copy(first, count, start);
    for (let at = 0; at < count; at++) {
      const from = splits[axis]?.[first + at] ?? (first + at) * least[axis + 1];
      const to = splits[axis]?.[first + at + 1] ?? from + least[axis + 1];
      place(axis + 1, from, to - from, start + at);
    }
  };
  place(0, 0, least[0] ?? 1, 0);
  return dense;
}

function sparseToDense(sparse: Sparse, options: DenseOptions): Tensor {
  const natural = checkSparse(sparse, "").map((size) => size ?? Infinity);
  const rank = natural.length;
  const positions = Float64Array.from(sparse.indices.data as BigInt64Array, Number);
  const least = natural.map(() => 0);
  positions.forEach((position, at) => (least[at % rank] = Math.max(least[at % rank], position + 1)));
  const dense = padding(sparse.values, chosenShape(natural, least, options.shape), options.fill);

  const copy = copier(sparse.values, dense);
  const taken = new Uint8Array(Math.ceil(countOf(dense.shape) / 8));
  for (let at = 0; at < sparse.values.shape[0]; at++) {
    let target = 0;
    for (let axis = 0; axis < rank; axis++) target = target * dense.shape[axis] + positions[at * rank + axis];
    if (taken[target >> 3] & (1 << (target % 8))) {
      const index = describeShape([...positions.subarray(at * rank, (at + 1) * rank)]);
      throw invalidArgument(`${index} stands twice, and a dense tensor has room for one value`, "indices");
    }
    taken[target >> 3] |= 1 << (target % 8);
    copy(at, 1, target);
  }
  return dense;
}

function chosenShape(natural: number[], least: number[], asked: DenseOptions["shape"]): number[] {
  if (asked === undefined) return [...natural];
  if (!Array.isArray(asked) || asked.length !== natural.length) {
    throw invalidArgument(`must be an array of ${natural.length} sizes, with null for just large enough`, "shape");
  }
  return natural.map((size, axis) => {
    const chosen: unknown = asked[axis];
    if (chosen === null) return size;
    if (!isSize(chosen)) throw invalidArgument(`must be a size or null, but is ${describe(chosen)}`, `shape[${axis}]`);
    if (chosen >= least[axis]) return chosen;
    throw invalidArgument(`${chosen} would cut values off: they need ${least[axis]}`, `shape[${axis}]`);
  });
}

/** A tensor of nothing but `fill`. */
function padding({ dtype }: Tensor, shape: number[], fill: DenseOptions["fill"]): Tensor {
  const type = arrayTypeOf(dtype, "");
  const length = countOf(shape) * itemsPerValue(dtype);
  if (!shape.every(isSize) || length * (type?.BYTES_PER_ELEMENT ?? BYTES_PER_STRING) > MAX_BYTES) {
    throw limitError(`a dense ${dtype} tensor of shape ${describeShape(shape)} is past the limit of 1 GiB`);
  }
  const filler = fill === undefined ? undefined : tensorOf(fill, dtype, "fill");
  if (filler && filler.shape.length > 0) throw invalidArgument("must be a single value", "fill");
  if (!type) {
    const bytes = new Uint8Array((filler?.data[0] as Uint8Array | undefined) ?? []);
    return { kind: "tensor", dtype, shape, data: new Array<Uint8Array>(length).fill(bytes) };
  }
  const data = new type(length);
  if (filler && length > 0) {
    (data as Float64Array).set(filler.data as Float64Array);
    for (let filled = filler.data.length; filled < length; filled *= 2) data.copyWithin(filled, 0, filled);
  }
  return { kind: "tensor", dtype, shape, data };
}

/** Copies runs of values as bytes, which keeps a NaN's bits. */
function copier(from: Tensor, to: Tensor): (first: number, count: number, target: number) => void {
  if (Array.isArray(from.data)) {
    const [source, strings] = [from.data, to.data as Uint8Array[]];
    return (first, count, target) => {
      for (let at = 0; at < count; at++) strings[target + at] = new Uint8Array(source[first + at]);
    };
  }
  const width = from.data.BYTES_PER_ELEMENT * itemsPerValue(from.dtype);
  const [source, bytes] = [from.data, to.data as TypedArray].map(
    (data) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
  );
  return (first, count, target) => bytes.set(source.subarray(first * width, (first + count) * width), target * width);
}
