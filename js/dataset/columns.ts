// A chunk's public columns, whose form follows from the spec or the kind of record.
import { TfDataError } from "../errors.js";
import { getOwn, setOwn } from "../objects.js";
import { unpacked } from "../values/tape.js";
import type { Dict, Ragged, Tensor, Value } from "../values/types.js";
import type { Chunk, ComponentColumn, FeatureColumn } from "./chunk.js";
import { structured } from "./structure.js";

export function columnsOf(chunk: Chunk): Value {
  const { size } = chunk;
  if (chunk.form === "components") {
    const components = chunk.columns.map((column) => [componentColumn(column, size)]);
    return structured(chunk.spec, components, 1)[0];
  }
  const features = featureColumns(chunk.features, size);
  return chunk.form === "example" ? features : { context: features, featureLists: listColumns(chunk.featureLists) };
}

function componentColumn(column: ComponentColumn, size: number): Value {
  if (column.form === "values") return column.values;
  const { dtype, shape, items, splits } = column;
  const values: Tensor = { kind: "tensor", dtype, shape: [splits?.[size] ?? size, ...shape], data: unpacked(items) };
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
  const columns: Record<string, Ragged> = {};
  for (const { name, dtype, rows, splits, items } of features) {
    if (dtype === null) continue;
    const other = getOwn(columns, name)?.values.dtype;
    if (other) {
      const cause = `is ${other} in some rows of a batch and ${dtype} in others, so it has no one column`;
      throw new TfDataError(
        "unsupported",
        `${name}: ${cause}. Iterate over the elements, or leave it out of \`select\``,
        {
          field: name,
        },
      );
    }
    const values: Tensor = { kind: "tensor", dtype, shape: [splits[rows.length]], data: unpacked(items) };
    setOwn(columns, name, ragged(values, rows.length === size ? splits : splitsOfAllRows(rows, splits, size)));
  }
  return columns;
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
  const columns: Record<string, Value[]> = {};
  rows.forEach((lists, row) => {
    for (const [name, steps] of Object.entries(lists)) {
      if (!Object.hasOwn(columns, name)) setOwn(columns, name, new Array<Value>(rows.length).fill(null));
      columns[name][row] = steps;
    }
  });
  return columns;
}
