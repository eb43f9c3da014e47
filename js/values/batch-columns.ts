// Converts a column to the `columns` of a public batch.
import { TfDataError, namedOptions } from "../errors.js";
import type { Column, TensorColumn } from "./columns.js";
import { toTensorData } from "./items.js";
import { rowsOf } from "./rows.js";
import type { Tensor, Value } from "./types.js";

export function columnsOf(column: Column): Value {
  if (column.isDynamic || column.form === "list") return rowsOf(column);
  if (column.form === "null") return null;
  if (column.form === "tensors") {
    // Only an empty row can stand for a missing value in a tensor.
    return column.shapes || (!column.splits && column.validity.length > 0) ? rowsOf(column) : stacked(column);
  }
  const { role, fields } = column;
  if (role === "choice") return rowsOf(column);
  if (role === "tuple") return fields.map(columnsOf);
  const columns = role === "features" ? fields.flatMap(ofOneKind) : fields;
  return Object.fromEntries(columns.map((field) => [field.name, columnsOf(field)]));
}

function stacked({ dtype, shape, items, splits, size }: TensorColumn): Value {
  const values: Tensor = {
    kind: "tensor",
    dtype,
    shape: [splits?.[size] ?? size, ...shape],
    data: toTensorData(items),
  };
  if (!splits) return values;
  return { kind: "ragged", values, rowSplits: [{ kind: "tensor", dtype: "int32", shape: [size + 1], data: splits }] };
}

/** A feature has no column if no row gives it a kind. */
function ofOneKind(feature: Column): Column[] {
  if (feature.form === "null" && !feature.isDynamic) return [];
  if (feature.role !== "choice" || feature.form !== "struct") return [feature];
  const { name } = feature;
  const [first, second] = feature.fields as TensorColumn[];
  if (!second) return first ? [{ ...first, name }] : [];
  const cause = `is ${first.dtype} in some rows of a batch and ${second.dtype} in others, so it has no one column`;
  throw new TfDataError("unsupported", `${name}: ${cause}`, {
    reason: "mixed-feature-kinds",
    advice: "Iterate over the elements, or leave it out of `select`",
    options: namedOptions("select"),
    field: name,
  });
}
