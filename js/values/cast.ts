// Converts tensors from one dtype to another.
import { invalidArgument } from "../errors.js";
import { arrayTypeOf, checkRagged, checkSparse, checkTensor } from "./check.js";
import { fieldPath, leafKind } from "./describe.js";
import { itemsPerValue } from "./dtypes.js";
import type { TypedTensor } from "./is-tensor.js";
import { numbersOf } from "./numbers.js";
import { holdsFloats, storeFor, whyRefused } from "./store.js";
import type { DType, Ragged, Sparse, Tensor, TypedArray } from "./types.js";

/**
 * A copy with values of another dtype. A float goes to the nearest float; an integer that would not fit, or a
 * fraction that would be cut off, is refused.
 *
 * @example
 * const narrow = cast(tensor([1n, 2n]), "int32");
 */
export function cast<T extends Tensor | Ragged | Sparse, D extends DType>(
  value: T,
  dtype: D,
): T extends Ragged ? Ragged : T extends Sparse ? Sparse : TypedTensor<D>;
export function cast(value: Tensor | Ragged | Sparse, dtype: DType): Tensor | Ragged | Sparse {
  arrayTypeOf(dtype, "dtype");
  const copy = (part: Tensor) => castTensor(part, part.dtype, "");
  switch (leafKind(value)) {
    case "ragged": {
      const { values, rowSplits } = value as Ragged;
      checkRagged(value as Ragged, "");
      return { kind: "ragged", values: castTensor(values, dtype, "values"), rowSplits: rowSplits.map(copy) };
    }
    case "sparse": {
      const { indices, values, denseShape } = value as Sparse;
      checkSparse(value as Sparse, "");
      const converted = castTensor(values, dtype, "values");
      return { kind: "sparse", indices: copy(indices), values: converted, denseShape: copy(denseShape) };
    }
    default:
      return castTensor(checkTensor(value, "tensor"), dtype, "");
  }
}

/** For a tensor that has been checked. */
export function castTensor(tensor: Tensor, dtype: DType, path: string): Tensor {
  return { kind: "tensor", dtype, shape: [...tensor.shape], data: castData(tensor, dtype, path) };
}

function castData({ dtype: from, shape, data }: Tensor, to: DType, path: string): Tensor["data"] {
  const type = arrayTypeOf(to, path);
  if (Array.isArray(data) || !type) {
    if (from === to) return (data as Uint8Array[]).map((bytes) => new Uint8Array(bytes));
    throw invalidArgument(`${from} values cannot be turned into ${to}`, path);
  }
  const [partsFrom, partsTo] = [itemsPerValue(from), itemsPerValue(to)];
  const converted = new type((data.length / partsFrom) * partsTo);
  const numbers = from === to ? data : numbersOf(from, data);
  const isInteger = !holdsFloats(from);
  const cannotFail =
    (to === "float32" || to === "float64") &&
    (isInteger ? data.BYTES_PER_ELEMENT < type.BYTES_PER_ELEMENT : partsFrom === 1);
  if (from === to || cannotFail) {
    (converted as Float64Array).set(numbers as Float64Array);
    return converted;
  }

  const store = storeFor(to);
  // A large float is the integer that it says, whereas a large number that a user typed may have been rounded.
  const widens = !isInteger && (to === "int64" || to === "uint64");
  for (let at = 0; at < numbers.length; at++) {
    const number = numbers[at];
    if (partsFrom > partsTo && at % 2 === 1) {
      if (number === 0) continue;
      throw invalidArgument(`${to} has no room for the imaginary part ${number}`, itemPath(path, shape, at >> 1));
    }
    const stored = store(widens && Number.isInteger(number) ? BigInt(number) : number, isInteger);
    if (stored === undefined) {
      throw invalidArgument(whyRefused(number, to), itemPath(path, shape, Math.floor(at / partsFrom)));
    }
    (converted as Record<number, TypedArray[number]>)[(at * partsTo) / partsFrom] = stored;
  }
  return converted;
}

/** The path of a tensor's `index`th value, such as `image[3][0]`. */
export function itemPath(path: string, shape: readonly number[], index: number): string {
  const position = [];
  for (let axis = shape.length - 1, rest = index; axis >= 0; rest = Math.floor(rest / shape[axis--])) {
    position.unshift(rest % shape[axis]);
  }
  return position.reduce<string>(fieldPath, path);
}
