import type { DType, TypedArray } from "./dtypes.js";

export type { DType, TypedArray };

/** A dense tensor. `data` is row-major; 16- and 8-bit floats are their bits, and each string is its bytes. */
export type Tensor = { kind: "tensor"; dtype: DType; shape: number[]; data: TypedArray | Uint8Array[] };
/** Rows of unequal length. The splits stand outermost first. */
export type Ragged = { kind: "ragged"; values: Tensor; rowSplits: Tensor[] };
export type Sparse = { kind: "sparse"; indices: Tensor; values: Tensor; denseShape: Tensor };
/** `value` is `null` where it holds nothing. */
export type Optional = { kind: "optional"; value: Value };
export type Leaf = Tensor | Ragged | Sparse | Optional;
export type Dict = { [key: string]: Value };
export type Value = Leaf | null | Value[] | Dict;

/** `null` is an unknown rank, and `null` inside an unknown size. */
export type SpecShape = (number | null)[] | null;

export type Spec =
  | { kind: "tensor"; dtype: DType; shape: SpecShape; name?: string }
  | { kind: "sparse"; dtype: DType; shape: SpecShape }
  | { kind: "ragged"; dtype: DType; shape: SpecShape; raggedRank: number; rowSplitsDtype: DType }
  | { kind: "tuple"; items: Spec[] }
  | { kind: "dict"; fields: Record<string, Spec>; name?: string }
  | { kind: "optional"; value: Spec }
  | { kind: "none" };

/** A leaf's `kind` is a string, whereas a user's key `kind` holds a `Value`. */
export function isLeaf(value: Value): value is Leaf {
  return value !== null && typeof (value as Leaf).kind === "string";
}
