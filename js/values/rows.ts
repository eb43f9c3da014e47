// Converts a column to its elements, whose tensors are views of the column's arrays.
import { setOwn } from "../objects.js";
import { type Column, type StructColumn, type TensorColumn, isValid } from "./columns.js";
import { itemsPerValue } from "./dtypes.js";
import { slicerOf } from "./items.js";
import { sequencerOf } from "./sequences.js";
import type { Dict, Value } from "./types.js";

/** A row that has no value is `null`. */
export function rowsOf(column: Column): Value[] {
  switch (column.form) {
    case "tensors":
      return tensorRows(column);
    case "struct":
      return structRows(column);
    case "null":
      return new Array<Value>(column.size).fill(null);
    case "list": {
      const { splits } = column;
      if (column.role === "") {
        const sequence = sequencerOf(column.items, rowsOf);
        return eachValidRow(column, (row) => sequence(splits[row], splits[row + 1]));
      }
      const items = rowsOf(column.items);
      return eachValidRow(column, (row) => items.slice(splits[row], splits[row + 1]));
    }
  }
}

function eachValidRow(column: Column, valueAt: (row: number) => Value): Value[] {
  const rows = new Array<Value>(column.size);
  for (let row = 0; row < rows.length; row++) rows[row] = isValid(column, row) ? valueAt(row) : null;
  return rows;
}

function tensorRows(column: TensorColumn): Value[] {
  const { dtype, shape, splits, shapes, rank } = column;
  const step = shape.reduce((product, dimension) => product * dimension, itemsPerValue(dtype));
  const slice = slicerOf(column.items);
  const rows = new Array<Value>(column.size);
  for (let row = 0; row < rows.length; row++) {
    if (!isValid(column, row)) {
      rows[row] = null;
      continue;
    }
    const length = splits ? splits[row + 1] - splits[row] : 1;
    const data = slice((splits ? splits[row] : row) * step, length * step);
    let own: number[];
    if (shapes) own = Array.from(shapes.subarray(row * rank, (row + 1) * rank), Number);
    else if (splits) own = shape.length === 0 ? [length] : [length, ...shape];
    else own = shape.slice();
    rows[row] = { kind: "tensor", dtype, shape: own, data };
  }
  return rows;
}

function structRows(column: StructColumn): Value[] {
  const { fields, role } = column;
  if (role !== "choice" && role !== "tuple" && role !== "optional" && role !== "ragged" && role !== "sparse")
    return dictRows(column);
  const values = fields.map(rowsOf);
  return eachValidRow(column, (row) => {
    switch (role) {
      case "choice":
        return values[fields.findIndex((field) => isValid(field, row))]?.[row] ?? null;
      case "tuple":
        // A tuple from a spec has all its items, even those that are always null.
        return values.filter((_, at) => fields[at].form === "null" || isValid(fields[at], row)).map((all) => all[row]);
      case "optional":
        return { kind: role, value: values[0][row] };
      case "ragged":
        return { kind: role, values: values[0][row], rowSplits: values[1][row] } as Value;
      case "sparse":
        return { kind: role, indices: values[0][row], values: values[1][row], denseShape: values[2][row] } as Value;
    }
  });
}

function dictRows(column: StructColumn): Value[] {
  const isInEveryRow = (field: Column) => column.role !== "features" || field.validity.length === 0;
  // Objects that start with the same keys share a hidden class, and even their `__proto__` can be assigned.
  const blank: Dict = Object.fromEntries(column.fields.filter(isInEveryRow).map(({ name }) => [name, null]));
  const dicts = new Array<Dict>(column.size);
  for (let row = 0; row < dicts.length; row++) dicts[row] = { ...blank };
  for (const field of column.fields) {
    const [values, { name }] = [rowsOf(field), field];
    if (isInEveryRow(field)) for (let row = 0; row < dicts.length; row++) dicts[row][name] = values[row];
    else for (let row = 0; row < dicts.length; row++) if (isValid(field, row)) setOwn(dicts[row], name, values[row]);
  }
  return column.validity.length === 0 ? dicts : eachValidRow(column, (row) => dicts[row]);
}
