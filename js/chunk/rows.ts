// Converts a chunk to its elements, whose tensors are views of its columns.
import { setOwn } from "../objects.js";
import { type TypedArrayConstructor, itemsPerValue } from "../values/dtypes.js";
import { toTensorData } from "../values/items.js";
import type { Dict, Tensor, Value } from "../values/types.js";
import type { Chunk, ComponentColumn, FeatureColumn, Items } from "./chunk.js";
import { assembleRows, blankDicts, withDeclared } from "./structure.js";

export function rowsOf(chunk: Chunk): Value[] {
  const { size } = chunk;
  if (chunk.form === "messages") return chunk.messages as Value[];
  if (chunk.form === "components") {
    const components = chunk.columns.map((column) => componentRows(column, size));
    return assembleRows(chunk.spec, components, size);
  }
  const examples = exampleRows(chunk.features, size);
  const rows =
    chunk.form === "example"
      ? examples
      : examples.map((context, row) => ({ context, featureLists: chunk.featureLists[row] }));
  return chunk.declared
    ? rowsOf(chunk.declared).map((declared, row) => withDeclared(rows[row], declared, chunk.form))
    : rows;
}

/** Returns the `length` items that begin at `start`. */
type Slicer = (start: number, length: number) => Tensor["data"];

export function slicerOf(items: Items): Slicer {
  const data = toTensorData(items);
  if (Array.isArray(data)) return (start, length) => (length === 1 ? [data[start]] : data.slice(start, start + length));
  // The constructor is several times as fast as `subarray`.
  const { buffer, byteOffset, BYTES_PER_ELEMENT } = data;
  const type = data.constructor as TypedArrayConstructor;
  return (start, length) => new type(buffer, byteOffset + start * BYTES_PER_ELEMENT, length);
}

function componentRows(column: ComponentColumn, size: number): Value[] {
  if (column.form === "values") return column.values;
  const { dtype, shape, splits } = column;
  const step = shape.reduce((product, dimension) => product * dimension, itemsPerValue(dtype));
  const slice = slicerOf(column.items);
  const rows = new Array<Tensor>(size);
  for (let row = 0; row < size; row++) {
    const length = splits ? splits[row + 1] - splits[row] : 1;
    const data = slice((splits ? splits[row] : row) * step, length * step);
    rows[row] = { kind: "tensor", dtype, shape: splits ? [length, ...shape] : shape.slice(), data };
  }
  return rows;
}

function exampleRows(features: FeatureColumn[], size: number): Dict[] {
  const inEveryRow = features.filter(({ rows }) => rows.length === size).map(({ name }) => name);
  const examples = blankDicts(inEveryRow, size);
  for (const { name, dtype, rows, splits, items } of features) {
    const slice = slicerOf(items);
    for (let index = 0; index < rows.length; index++) {
      const length = splits[index + 1] - splits[index];
      const value: Value = dtype && { kind: "tensor", dtype, shape: [length], data: slice(splits[index], length) };
      setOwn(examples[rows[index]], name, value);
    }
  }
  return examples;
}
