// A chunk's elements, one by one. They are views of its columns.
import { setOwn } from "../objects.js";
import { type TypedArrayConstructor, itemsPerValue } from "../values/dtypes.js";
import { unpacked } from "../values/tape.js";
import type { Dict, Tensor, Value } from "../values/types.js";
import type { Chunk, ComponentColumn, FeatureColumn, Items } from "./chunk.js";
import { blankDicts, structured } from "./structure.js";

export function rowsOf(chunk: Chunk): Value[] {
  const { size } = chunk;
  if (chunk.form === "components") {
    const components = chunk.columns.map((column) => componentRows(column, size));
    return structured(chunk.spec, components, size);
  }
  const examples = exampleRows(chunk.features, size);
  if (chunk.form === "example") return examples;
  return examples.map((context, row) => ({ context, featureLists: chunk.featureLists[row] }));
}

/** Cuts `length` items out, from `start` on. */
type Cutter = (start: number, length: number) => Tensor["data"];

function cutterOf(items: Items): Cutter {
  const data = unpacked(items);
  if (Array.isArray(data)) return (start, length) => (length === 1 ? [data[start]] : data.slice(start, start + length));
  // Several times as fast as `subarray`.
  const { buffer, byteOffset, BYTES_PER_ELEMENT } = data;
  const type = data.constructor as TypedArrayConstructor;
  return (start, length) => new type(buffer, byteOffset + start * BYTES_PER_ELEMENT, length);
}

function componentRows(column: ComponentColumn, size: number): Value[] {
  if (column.form === "values") return column.values;
  const { dtype, shape, splits } = column;
  const step = shape.reduce((product, dimension) => product * dimension, itemsPerValue(dtype));
  const cut = cutterOf(column.items);
  const rows = new Array<Tensor>(size);
  for (let row = 0; row < size; row++) {
    const length = splits ? splits[row + 1] - splits[row] : 1;
    const data = cut((splits ? splits[row] : row) * step, length * step);
    rows[row] = { kind: "tensor", dtype, shape: splits ? [length, ...shape] : shape.slice(), data };
  }
  return rows;
}

function exampleRows(features: FeatureColumn[], size: number): Dict[] {
  const inEveryRow = features.filter(({ rows }) => rows.length === size).map(({ name }) => name);
  const examples = blankDicts(inEveryRow, size);
  for (const { name, dtype, rows, splits, items } of features) {
    const cut = cutterOf(items);
    for (let index = 0; index < rows.length; index++) {
      const length = splits[index + 1] - splits[index];
      const value: Value = dtype && { kind: "tensor", dtype, shape: [length], data: cut(splits[index], length) };
      setOwn(examples[rows[index]], name, value);
    }
  }
  return examples;
}
