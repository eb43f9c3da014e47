// Converts a chunk to the columns of a public batch.
import { TfDataError, namedOptions } from "../errors.js";
import { getOwn, setOwn } from "../objects.js";
import { toTensorData } from "../values/items.js";
import type { Dict, Ragged, Tensor, Value } from "../values/types.js";
import type { Chunk, ComponentColumn, FeatureColumn } from "./chunk.js";
import { assembleRows, withDeclared } from "./structure.js";

/**
 * Every column has an entry for every row, also where the row lacks its feature. If most rows have features of their
 * own, that grows with the square of the batch size, so the entries for absent features are limited.
 */
const MAX_ABSENT_ENTRIES = 2 ** 26;

export function columnsOf(chunk: Chunk): Value {
  const { size } = chunk;
  if (chunk.form === "messages") return chunk.messages as Value[];
  if (chunk.form === "components") {
    const components = chunk.columns.map((column) => [componentColumn(column, size)]);
    return assembleRows(chunk.spec, components, 1)[0];
  }
  const features = featureColumns(chunk.features, size);
  const columns =
    chunk.form === "example" ? features : { context: features, featureLists: listColumns(chunk.featureLists) };
  return chunk.declared ? withDeclared(columns, columnsOf(chunk.declared), chunk.form) : columns;
}

function componentColumn(column: ComponentColumn, size: number): Value {
  if (column.form === "values") return column.values;
  const { dtype, shape, items, splits } = column;
  const values: Tensor = {
    kind: "tensor",
    dtype,
    shape: [splits?.[size] ?? size, ...shape],
    data: toTensorData(items),
  };
  return splits ? ragged(values, splits) : values;
}

function ragged(values: Tensor, splits: Int32Array): Ragged {
  return {
    kind: "ragged",
    values,
    rowSplits: [{ kind: "tensor", dtype: "int32", shape: [splits.length], data: splits }],
  };
}

function featureColumns(features: FeatureColumn[], size: number): Dict {
  const present = features.reduce((sum, { rows }) => sum + rows.length, 0);
  checkAbsentEntries(features.length, size, present);
  const columns: Record<string, Ragged> = {};
  for (const { name, dtype, rows, splits, items } of features) {
    if (dtype === null) continue;
    const other = getOwn(columns, name)?.values.dtype;
    if (other) {
      const cause = `is ${other} in some rows of a batch and ${dtype} in others, so it has no one column`;
      const advice = "Iterate over the elements, or leave it out of `select`";
      throw new TfDataError("unsupported", `${name}: ${cause}`, {
        reason: "mixed-feature-kinds",
        advice,
        options: namedOptions("select"),
        field: name,
      });
    }
    const values: Tensor = { kind: "tensor", dtype, shape: [splits[rows.length]], data: toTensorData(items) };
    setOwn(columns, name, ragged(values, rows.length === size ? splits : splitsOfAllRows(rows, splits, size)));
  }
  return columns;
}

function checkAbsentEntries(columns: number, rows: number, present: number): void {
  if (columns * rows - present <= MAX_ABSENT_ENTRIES) return;
  const cause = `a batch of ${rows} elements has ${columns} feature names, most of which each element lacks`;
  const advice = "Read smaller batches, use `select`, or iterate over the elements";
  throw new TfDataError("limit", `${cause}, and its columns would take too much memory`, {
    advice,
    options: namedOptions("select"),
  });
}

/** A row that lacks the feature is empty. */
function splitsOfAllRows(rows: Int32Array, splits: Int32Array, size: number): Int32Array {
  const all = new Int32Array(size + 1);
  for (let row = 0, present = 0; row < size; row++) {
    if (rows[present] === row) present++;
    all[row + 1] = splits[present];
  }
  return all;
}

function listColumns(rows: Record<string, Value[]>[]): Dict {
  const names = rows.flatMap((lists) => Object.keys(lists));
  checkAbsentEntries(new Set(names).size, rows.length, names.length);
  const columns: Record<string, Value[]> = {};
  rows.forEach((lists, row) => {
    for (const [name, steps] of Object.entries(lists)) {
      if (!Object.hasOwn(columns, name)) setOwn(columns, name, new Array<Value>(rows.length).fill(null));
      columns[name][row] = steps;
    }
  });
  return columns;
}
