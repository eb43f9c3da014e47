// Converts the items of one list to one value: a dense or ragged tensor, or an object of these for a list of objects.
import { type Column, isValid } from "./columns.js";
import { itemsPerValue } from "./dtypes.js";
import { slicerOf } from "./items.js";
import type { Dict, Ragged, Tensor, Value } from "./types.js";

/** Gives the rows of a column from `start` up to `end` as one sequence. */
type Sequencer = (start: number, end: number) => Value;

/** Converts a column to its rows, which may themselves hold sequences. */
type RowsOf = (column: Column) => Value[];

/** A sequence that no tensor can hold, because a value is missing or has another type, is an array. */
export function sequencerOf(column: Column, rowsOf: RowsOf): Sequencer {
  let rows: Value[] | undefined;
  const asArray: Sequencer = (start, end) => (rows ??= rowsOf(column)).slice(start, end);
  const stacked = stackerOf(column, rowsOf);
  if (!stacked || column.validity.length === 0) return stacked ?? asArray;
  return (start, end) => {
    for (let row = start; row < end; row++) if (!isValid(column, row)) return asArray(start, end);
    return stacked(start, end);
  };
}

function stackerOf(column: Column, rowsOf: RowsOf): Sequencer | undefined {
  if (column.form === "tensors" && !column.shapes) {
    const { dtype, shape, splits } = column;
    const step = shape.reduce((product, size) => product * size, itemsPerValue(dtype));
    const slice = slicerOf(column.items);
    const dense: Sequencer = (start, end) => {
      const data = slice(start * step, (end - start) * step);
      return { kind: "tensor", dtype, shape: [end - start, ...shape], data };
    };
    return splits ? dividedBy(splits, dense) : dense;
  }
  if (column.form === "list" && column.role === "") return dividedBy(column.splits, sequencerOf(column.items, rowsOf));
  if (column.form !== "struct") return undefined;
  // Beside explicit nulls, a choice may have only one type.
  if (column.role === "choice") return column.fields.length === 1 ? sequencerOf(column.fields[0], rowsOf) : undefined;
  if (column.role !== "" && column.role !== "object") return undefined;
  const fields = column.fields.map((field) => [field.name, sequencerOf(field, rowsOf)] as const);
  return (start, end) => Object.fromEntries(fields.map(([name, sequence]) => [name, sequence(start, end)]));
}

function dividedBy(splits: Int32Array, items: Sequencer): Sequencer {
  return (start, end) => {
    const own = Array.from(splits.subarray(start, end + 1), (split) => split - splits[start]);
    return divide(items(splits[start], splits[end]), own);
  };
}

function divide(sequence: Value, splits: number[]): Value {
  if (Array.isArray(sequence)) return splits.slice(1).map((end, row) => sequence.slice(splits[row], end));
  const level: Tensor = {
    kind: "tensor",
    dtype: "int64",
    shape: [splits.length],
    data: BigInt64Array.from(splits, BigInt),
  };
  const leaf = sequence as Tensor | Ragged;
  if (leaf.kind === "tensor") return { kind: "ragged", values: leaf, rowSplits: [level] };
  if (leaf.kind === "ragged") return { ...leaf, rowSplits: [level, ...leaf.rowSplits] };
  return Object.fromEntries(Object.entries(sequence as Dict).map(([name, field]) => [name, divide(field, splits)]));
}
