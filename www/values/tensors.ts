import { type Ragged, type Tensor, toPlain } from "tfdata-wasm";

export type Numbers = ArrayLike<number | bigint>;

/** The dtypes whose typed array holds bits, not the numbers themselves. */
const ENCODED = /^(b?float16|float[48]_.*|int[24])$/;

export const product = (sizes: number[]): number => sizes.reduce((total, size) => total * size, 1);

export const isComplex = (tensor: Pick<Tensor, "dtype">): boolean => tensor.dtype.startsWith("complex");

export const isInteger = (tensor: Pick<Tensor, "dtype">): boolean => /int|bool/.test(tensor.dtype);

export const stringsOf = (tensor: Tensor): Uint8Array[] | null => (Array.isArray(tensor.data) ? tensor.data : null);

/** One number for each value, in row-major order. A complex value gives its magnitude, and a string nothing. */
export function numbersOf(tensor: Pick<Tensor, "dtype" | "data">): Numbers {
  const { data } = tensor;
  if (Array.isArray(data)) return [];
  if (isComplex(tensor)) {
    return Float64Array.from({ length: data.length / 2 }, (_, at) =>
      Math.hypot(Number(data[2 * at]), Number(data[2 * at + 1])),
    );
  }
  return ENCODED.test(tensor.dtype) ? (toPlain({ ...tensor, kind: "tensor", shape: [data.length] }) as number[]) : data;
}

/** The values from the flat index `start` on, as a tensor of `shape`. */
export function sliceFlat(tensor: Tensor, start: number, shape: number[]): Tensor {
  const step = isComplex(tensor) ? 2 : 1;
  const [from, to] = [start * step, (start + product(shape)) * step];
  const data = Array.isArray(tensor.data) ? tensor.data.slice(from, to) : tensor.data.subarray(from, to);
  return { ...tensor, shape, data };
}

/** What `tensor[i, j, …]` is in Python. */
export function sliceAt(tensor: Tensor, indices: number[]): Tensor {
  const shape = tensor.shape.slice(indices.length);
  const position = indices.reduce((flat, index, axis) => flat * tensor.shape[axis] + index, 0);
  return sliceFlat(tensor, position * product(shape), shape);
}

/** The indices of the value at a flat position. */
export function unflatten(position: number, shape: number[]): number[] {
  return shape.map((size, axis) => Math.floor(position / product(shape.slice(axis + 1))) % size);
}

export function rowCount(value: Tensor | Ragged): number {
  return value.kind === "tensor" ? value.shape[0] : value.rowSplits[0].data.length - 1;
}

/** One row. The inner splits of a ragged row still point into all of the values. */
export function rowAt(value: Tensor | Ragged, row: number): Tensor | Ragged {
  if (value.kind === "tensor") return sliceAt(value, [row]);
  const [outer, next, ...rest] = value.rowSplits;
  const [start, end] = [Number(outer.data[row]), Number(outer.data[row + 1])];
  if (next) return { ...value, rowSplits: [sliceFlat(next, start, [end - start + 1]), ...rest] };
  const inner = value.values.shape.slice(1);
  return sliceFlat(value.values, start * product(inner), [end - start, ...inner]);
}

/** The values in the rows of a ragged tensor, which may be a row of a larger one. */
export function valuesOf({ values, rowSplits }: Ragged): Tensor {
  let [start, end] = [0, rowSplits[0].data.length - 1];
  for (const { data } of rowSplits) [start, end] = [Number(data[start]), Number(data[end])];
  const inner = values.shape.slice(1);
  return sliceFlat(values, start * product(inner), [end - start, ...inner]);
}

/** The least and greatest finite numbers; the least is the greater where there are none. */
export function finiteRange(numbers: Numbers): [number, number] {
  let [min, max] = [Infinity, -Infinity];
  for (let at = 0; at < numbers.length; at++) {
    const number = Number(numbers[at]);
    if (!Number.isFinite(number)) continue;
    if (number < min) min = number;
    if (number > max) max = number;
  }
  return [min, max];
}
