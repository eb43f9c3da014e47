// The engine's batches, in the form in which JavaScript receives them. src/batch describes what they mean.
import type { Items } from "./items.js";
import type { DType } from "./types.js";

/** Rust's `Role`. It is empty for a plain list, dict or tensor. */
export type Role =
  | ""
  | "tuple"
  | "features"
  | "sequence-example"
  | "object"
  | "map"
  | "choice"
  | "optional"
  | "ragged"
  | "sparse"
  | "tensor"
  | "array"
  | "plain";

interface Common {
  name: string;
  role: Role;
  /** Whether its type follows from its values, so that `batches()` gives it as an array. */
  isDynamic: boolean;
  size: number;
  /** One bit for each row. It is empty if every row is valid. */
  validity: Uint8Array;
}

/** Scalars or dense tensors, with their values concatenated. */
export interface TensorColumn extends Common {
  form: "tensors";
  dtype: DType;
  items: Items;
  /** Each row's shape; with `splits`, all but its first dimension. */
  shape: number[];
  /** Where the first dimension varies: `size + 1` running totals of it. With `shapes`, those of the values. */
  splits: Int32Array | null;
  /** Where every row has a shape of its own: `rank` sizes for each. */
  shapes: BigInt64Array | null;
  rank: number;
}

export interface ListColumn extends Common {
  form: "list";
  splits: Int32Array;
  items: Column;
}

export interface StructColumn extends Common {
  form: "struct";
  fields: Column[];
}

export type Column = TensorColumn | ListColumn | StructColumn | (Common & { form: "null" });

/** Which columns it has depends on the pass. */
export interface EngineBatch {
  size: number;
  element?: Column;
  records?: TensorColumn;
  location?: TensorColumn;
}

export function isValid({ validity }: Column, row: number): boolean {
  return validity.length === 0 || (validity[row >> 3] & (1 << (row & 7))) !== 0;
}
