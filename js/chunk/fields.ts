// Presents any chunk as a flat list of fields, each with the values that it has in each row.
import { concatenate } from "../arrays.js";
import { countOf } from "../values/check.js";
import { fieldPath } from "../values/describe.js";
import { itemsPerValue } from "../values/dtypes.js";
import { flattenMessage } from "../values/flatten-message.js";
import { flattenSpec, fromCoreSpec } from "../values/spec.js";
import { type DType, type Ragged, type Sparse, type Tensor, type Value, isLeaf } from "../values/types.js";
import type { Chunk, ComponentColumn, FeatureColumn, Items } from "./chunk.js";
import { slicerOf } from "../values/rows.js";

/** A path that has several dtypes in a chunk is several fields. */
export interface ChunkField {
  /** The same path as in a summary. */
  path: string;
  /** It is `null` for a feature with no kind. A nested message has none either, and has a 0 for each occurrence. */
  dtype: DType | null;
  /** Returns `undefined` if the row lacks the field. */
  valuesAt(row: number): Tensor["data"] | undefined;
  /** Returns the first dimension, which is 1 for a scalar, or `undefined` if the row lacks the field. */
  lengthAt(row: number): number | undefined;
  /** All the values, if the chunk holds them as one column. */
  items?: Items;
  /** For a feature, the running totals of its values in the rows that have it. */
  splits?: Int32Array;
}

export function fieldsOf(chunk: Chunk): ChunkField[] {
  const loose = new LooseFields();
  const fields: ChunkField[] = [];
  if (chunk.form === "messages") {
    chunk.messages.forEach((message, row) => {
      const onMessage = (path: string) => path && loose.addData(path, null, row, new Uint8Array(1));
      for (const [path, tensor] of flattenMessage(message, chunk.descriptor, onMessage)) loose.add(path, row, tensor);
    });
  } else if (chunk.form === "components") {
    const leaves = chunk.spec && flattenSpec(fromCoreSpec(chunk.spec)).filter(({ spec }) => spec.kind !== "none");
    chunk.columns.forEach((column, index) => {
      const path = leaves?.[index].path ?? fieldPath("", index);
      if (column.form === "stacked") fields.push(stackedField(path, column));
      else column.values.forEach((value, row) => loose.add(path, row, value));
    });
  } else {
    for (const column of chunk.features) fields.push(featureField(chunk.form === "example" ? "" : "context", column));
    if (chunk.form !== "example") chunk.featureLists.forEach((lists, row) => loose.addLists(row, lists));
  }
  const declared = "declared" in chunk && chunk.declared ? fieldsOf(chunk.declared) : [];
  return [...declared, ...fields, ...loose.fields()];
}

function stackedField(path: string, { dtype, shape, splits, items }: Extract<ComponentColumn, { form: "stacked" }>) {
  const step = countOf(shape) * itemsPerValue(dtype);
  let slice: ReturnType<typeof slicerOf> | undefined;
  const valuesAt = (row: number) => {
    const [start, end] = splits ? [splits[row], splits[row + 1]] : [row, row + 1];
    return (slice ??= slicerOf(items))(start * step, (end - start) * step);
  };
  const lengthAt = (row: number) => (splits ? splits[row + 1] - splits[row] : (shape[0] ?? 1));
  return { path, dtype, valuesAt, lengthAt, items };
}

function featureField(parent: string, { name, dtype, rows, splits, items }: FeatureColumn): ChunkField {
  let slice: ReturnType<typeof slicerOf> | undefined;
  let positions: Map<number, number> | undefined;
  const valuesAt = (row: number) => {
    const at = rows[row] === row ? row : (positions ??= new Map(Array.from(rows, (row, at) => [row, at]))).get(row);
    return at === undefined ? at : (slice ??= slicerOf(items))(splits[at], splits[at + 1] - splits[at]);
  };
  return { path: fieldPath(parent, name), dtype, valuesAt, lengthAt: (row) => valuesAt(row)?.length, items, splits };
}

function firstDimension(value: Tensor | Ragged | Sparse): number {
  if (value.kind === "tensor") return value.shape[0] ?? 1;
  if (value.kind === "sparse") return Number(value.denseShape.data[0] ?? 1);
  return value.rowSplits.length > 0 ? value.rowSplits[0].data.length - 1 : firstDimension(value.values);
}

/** One of the tensors that a row has in a field. `length` is the first dimension of them all, if it is not their number. */
interface LoosePart {
  data: Tensor["data"];
  length?: number;
}

/** Collects the fields that a chunk holds as one value for each row, and not as a column. */
class LooseFields {
  readonly #fields = new Map<string, { path: string; dtype: DType | null; rows: Map<number, LoosePart[]> }>();

  addData(path: string, dtype: DType | null, row: number, data: Tensor["data"], length?: number): void {
    const key = `${dtype} ${path}`;
    if (!this.#fields.has(key)) this.#fields.set(key, { path, dtype, rows: new Map() });
    const { rows } = this.#fields.get(key)!;
    if (!rows.get(row)?.push({ data, length })) rows.set(row, [{ data, length }]);
  }

  add(path: string, row: number, value: Value, length?: number): void {
    if (value === null || typeof value !== "object" || ArrayBuffer.isView(value)) return;
    if (!isLeaf(value)) {
      const children = Array.isArray(value) ? value.entries() : Object.entries(value);
      for (const [step, child] of children) this.add(fieldPath(path, step), row, child);
    } else if (value.kind === "optional") this.add(path, row, value.value);
    else {
      const { dtype, data } = value.kind === "tensor" ? value : value.values;
      this.addData(path, dtype, row, data, length ?? firstDimension(value));
    }
  }

  addLists(row: number, lists: Record<string, Value[]>): void {
    for (const [name, steps] of Object.entries(lists)) {
      const path = fieldPath("featureLists", name);
      if (steps.every((step) => step === null)) this.addData(path, null, row, [], steps.length);
      for (const step of steps) this.add(path, row, step, steps.length);
    }
  }

  fields(): ChunkField[] {
    return Array.from(this.#fields.values(), ({ path, dtype, rows }) => ({
      path,
      dtype,
      valuesAt: (row) => rows.get(row) && concatenate(rows.get(row)!.map(({ data }) => data)),
      lengthAt: (row) => rows.get(row)?.[0].length ?? rows.get(row)?.length,
    }));
  }
}
