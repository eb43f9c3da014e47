// Checks an element against its spec and serializes its flat components, which `src/write/component.rs` reads.
import { ComponentTag } from "../generated/tables.js";
import type { ComponentColumn } from "../chunk/chunk.js";
import { invalidArgument } from "../errors.js";
import { getOwn } from "../objects.js";
import { countOf } from "../values/check.js";
import { describe, fieldPath, isRecord, leafKind } from "../values/describe.js";
import { type CoreShape, type CoreSpec, flattenSpec, fromCoreSpec, toCoreSpec } from "../values/spec.js";
import type { Optional, Ragged } from "../values/types.js";
import { widenSpec } from "./infer.js";
import { checkDType, checkShape, toCheckedDense, toCheckedRagged, toCheckedSparse } from "./leaves.js";
import type { ValueWriter } from "../values/value-writer.js";

/** Returns the number of components written. */
export function writeComponents(out: ValueWriter, spec: CoreSpec, value: unknown, path: string): number {
  if (spec === "none") {
    if (value === null || value === undefined) return 0;
    throw invalidArgument(`must be null, as the spec says, but is ${describe(value)}`, path);
  }
  if ("tuple" in spec) return writeTuple(out, spec.tuple, value, path);
  if ("dict" in spec) return writeDict(out, spec.dict[1], value, path);
  if ("optional" in spec) {
    const held = leafKind(value) === "optional" ? (value as Optional).value : value;
    const isEmpty = held === null || held === undefined;
    out.word(isEmpty ? ComponentTag.EmptyOptional : ComponentTag.Optional);
    if (!isEmpty) out.withCountPrefix(() => writeComponents(out, spec.optional, held, path));
  } else if (value === undefined) {
    throw invalidArgument("is missing", path);
  } else if ("ragged" in spec) {
    writeRagged(out, toCheckedRagged(value, spec.ragged, path));
  } else if ("sparse" in spec) {
    const { indices, values, denseShape } = toCheckedSparse(value, spec.sparse, path);
    out.word(ComponentTag.Sparse);
    for (const part of [indices, values, denseShape]) out.tensor(part);
  } else if (spec.tensor[0] === "variant") {
    writeVariant(out, spec.tensor[1], value, path);
  } else {
    out.word(ComponentTag.Dense);
    out.tensor(toCheckedDense(value, spec.tensor[0], spec.tensor[1], path));
  }
  return 1;
}

function writeTuple(out: ValueWriter, items: CoreSpec[], value: unknown, path: string): number {
  if (!Array.isArray(value) || value.length !== items.length) {
    throw invalidArgument(`must be an array of ${items.length}, but is ${describe(value)}`, path);
  }
  return items.reduce((count, item, at) => count + writeComponents(out, item, value[at], fieldPath(path, at)), 0);
}

function writeDict(out: ValueWriter, fields: [string, CoreSpec][], value: unknown, path: string): number {
  // A dict may have a field named `kind` whose plain value is a string such as "tensor".
  if (!isRecord(value) || (leafKind(value) && !fields.some(([key]) => key === "kind"))) {
    throw invalidArgument(`must be an object of fields, but is ${describe(value)}`, path);
  }
  const keys = Object.keys(value);
  if (keys.length !== fields.reduce((known, [key]) => known + Number(Object.hasOwn(value, key)), 0)) {
    const known = new Set(fields.map(([key]) => key));
    const extra = keys.find((key) => !known.has(key) && value[key] !== undefined);
    if (extra !== undefined) throw invalidArgument("is not in the spec, and would be lost", fieldPath(path, extra));
  }
  let count = 0;
  for (const [key, field] of fields) count += writeComponents(out, field, getOwn(value, key), fieldPath(path, key));
  return count;
}

function writeRagged(out: ValueWriter, { values, rowSplits }: Ragged): void {
  out.word(ComponentTag.Ragged);
  out.word(rowSplits.length + 1);
  for (const part of [...rowSplits, values]) out.tensor(part);
}

/** A `variant` spec does not describe the content, so the content's spec is inferred from the value. */
function writeVariant(out: ValueWriter, shape: CoreShape, value: unknown, path: string): void {
  if (shape?.length && Array.isArray(value)) return writeStack(out, shape, value, path);
  const kind = leafKind(value);
  if (!kind && !Array.isArray(value)) {
    throw invalidArgument(`must be an array of tensors, to be compressed, but is ${describe(value)}`, path);
  }
  const spec = widenSpec(undefined, value, path, true);
  checkShape(kind === "sparse" ? [3] : [], shape, path);
  if (kind === "tensor") writeRagged(out, { kind: "ragged", values: value as Ragged["values"], rowSplits: [] });
  else if (kind) writeComponents(out, spec, value, path);
  else {
    out.word(ComponentTag.Compressed);
    out.withCountPrefix(() => writeComponents(out, spec, value, path));
  }
}

/** Writes a batch of variants, given as nested arrays with one level for each dimension of the spec. */
function writeStack(out: ValueWriter, expected: NonNullable<CoreShape>, value: unknown[], path: string): void {
  let items: unknown[] = [value];
  const shape = expected.map((size) => {
    const length = items.length ? (items[0] as unknown[] | null)?.length : (size ?? 0);
    if (!items.every((item) => Array.isArray(item) && item.length === length)) {
      throw invalidArgument(`must be arrays of equal length, ${expected.length} deep, as the spec's shape says`, path);
    }
    items = items.flat();
    return length as number;
  });
  checkShape(shape, expected, path);
  out.word(ComponentTag.Stack);
  out.shape(shape);
  for (const item of items) writeVariant(out, [], item, path);
}

/** Returns the spec and the path of each stored component, in flat order. */
export function componentSpecs(spec: CoreSpec): [CoreSpec, string][] {
  const stored = flattenSpec(fromCoreSpec(spec)).filter((leaf) => leaf.spec.kind !== "none");
  return stored.map((leaf) => [toCoreSpec(leaf.spec), leaf.path]);
}

/** Returns a function that writes one row of a dataset's column, with the same result as `writeComponents`. */
export function columnWriter(
  out: ValueWriter,
  column: ComponentColumn,
  leaf: CoreSpec,
  path: string,
): (row: number) => void {
  if (column.form === "values") return (row) => writeComponents(out, leaf, column.values[row], path);
  const { dtype, shape, splits } = column;
  const expected =
    leaf === "none" ? undefined : "tensor" in leaf ? leaf.tensor : "ragged" in leaf ? leaf.ragged : undefined;
  if (!expected) throw invalidArgument("is a dense tensor, but the spec says otherwise", path);
  checkDType(dtype, expected[0], path);
  const slice = out.column(dtype, column.items);
  const width = countOf(shape);
  const rowShape = splits ? [0, ...shape] : shape;
  // Ragged rank 0 is read as a dense tensor, but stored as a variant.
  const head = expected.length === 4 ? [ComponentTag.Ragged, 1] : [ComponentTag.Dense];
  return (row) => {
    const [from, to] = splits ? [splits[row], splits[row + 1]] : [row, row + 1];
    if (splits) rowShape[0] = to - from;
    checkShape(rowShape, expected[1], path);
    for (const word of head) out.word(word);
    slice(from * width, to * width);
    out.shape(rowShape);
  };
}
