// The type guard that narrows a value to a dense tensor of one dtype.
import type { ARRAY_TYPES } from "./dtypes.js";
import type { DType, Tensor } from "./types.js";

/** The type of `data` in a tensor of dtype `D`. */
export type TensorData<D extends DType> = D extends DType
  ? (typeof ARRAY_TYPES)[D] extends { prototype: infer Data }
    ? Data
    : Uint8Array[]
  : never;

/** A dense tensor whose dtype is known to be `D`. */
export interface TypedTensor<D extends DType> extends Tensor {
  dtype: D;
  data: Extract<Tensor["data"], TensorData<D>>;
}

/** Returns whether `value` is a dense tensor. */
export function isTensor(value: unknown): value is Tensor;
/** Returns whether `value` is a dense tensor of this dtype, and narrows its `data` to the matching array type. */
export function isTensor<D extends DType>(value: unknown, dtype: D): value is TypedTensor<D>;
export function isTensor(value: unknown, dtype?: DType): value is Tensor;
export function isTensor(value: unknown, dtype?: DType): boolean {
  const tensor = value as Partial<Tensor> | null | undefined;
  // A decoded message or a plain object may have a field `kind` with this value too.
  if (tensor?.kind !== "tensor" || typeof tensor.dtype !== "string" || !Array.isArray(tensor.shape)) return false;
  const hasData = tensor.dtype === "string" ? Array.isArray(tensor.data) : ArrayBuffer.isView(tensor.data);
  return hasData && (dtype === undefined || tensor.dtype === dtype);
}
