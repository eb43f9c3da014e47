// Puts an element on the tape as its flat components, refusing one that does not fit the spec.
// `src/write/component.rs` reads them.
import type { ComponentColumn } from "../dataset/chunk.js";
import { invalidArgument } from "../errors.js";
import { getOwn } from "../objects.js";
import { countOf } from "../values/check.js";
import { describe, fieldPath, isRecord, leafKind } from "../values/describe.js";
import type { CoreShape, CoreSpec } from "../values/spec.js";
import type { Optional, Ragged } from "../values/types.js";
import { widened } from "./infer.js";
import { checkDType, checkShape, fitDense, fitRagged, fitSparse } from "./leaves.js";
import type { Tape } from "./tape.js";

const [DENSE, RAGGED, SPARSE, OPTIONAL, EMPTY_OPTIONAL, COMPRESSED, STACK] = [0, 1, 2, 3, 4, 5, 6];

/** Gives the number of components. */
export function putComponents(tape: Tape, spec: CoreSpec, value: unknown, path: string): number {
  if (spec === "none") {
    if (value === null || value === undefined) return 0;
    throw invalidArgument(`must be null, as the spec says, but is ${describe(value)}`, path);
  }
  if ("tuple" in spec) return putTuple(tape, spec.tuple, value, path);
  if ("dict" in spec) return putDict(tape, spec.dict[1], value, path);
  if ("optional" in spec) {
    const held = leafKind(value) === "optional" ? (value as Optional).value : value;
    const isEmpty = held === null || held === undefined;
    tape.word(isEmpty ? EMPTY_OPTIONAL : OPTIONAL);
    if (!isEmpty) tape.counted(() => putComponents(tape, spec.optional, held, path));
  } else if (value === undefined) {
    throw invalidArgument("is missing", path);
  } else if ("ragged" in spec) {
    putRagged(tape, fitRagged(value, spec.ragged, path));
  } else if ("sparse" in spec) {
    const { indices, values, denseShape } = fitSparse(value, spec.sparse, path);
    tape.word(SPARSE);
    for (const part of [indices, values, denseShape]) tape.tensor(part);
  } else if (spec.tensor[0] === "variant") {
    putVariant(tape, spec.tensor[1], value, path);
  } else {
    tape.word(DENSE);
    tape.tensor(fitDense(value, spec.tensor[0], spec.tensor[1], path));
  }
  return 1;
}

function putTuple(tape: Tape, items: CoreSpec[], value: unknown, path: string): number {
  if (!Array.isArray(value) || value.length !== items.length) {
    throw invalidArgument(`must be an array of ${items.length}, but is ${describe(value)}`, path);
  }
  return items.reduce((count, item, at) => count + putComponents(tape, item, value[at], fieldPath(path, at)), 0);
}

function putDict(tape: Tape, fields: [string, CoreSpec][], value: unknown, path: string): number {
  // Plain values let a dict's own key `kind` hold any string.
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
  for (const [key, field] of fields) count += putComponents(tape, field, getOwn(value, key), fieldPath(path, key));
  return count;
}

function putRagged(tape: Tape, { values, rowSplits }: Ragged): void {
  tape.word(RAGGED);
  tape.word(rowSplits.length + 1);
  for (const part of [...rowSplits, values]) tape.tensor(part);
}

/** A spec of `variant` says nothing of the content, so the value shows what it is, as when it was read. */
function putVariant(tape: Tape, shape: CoreShape, value: unknown, path: string): void {
  if (shape?.length && Array.isArray(value)) return putStack(tape, shape, value, path);
  const kind = leafKind(value);
  if (!kind && !Array.isArray(value)) {
    throw invalidArgument(`must be an array of tensors, to be compressed, but is ${describe(value)}`, path);
  }
  const spec = widened(undefined, value, path, true);
  checkShape(kind === "sparse" ? [3] : [], shape, path);
  if (kind === "tensor") putRagged(tape, { kind: "ragged", values: value as Ragged["values"], rowSplits: [] });
  else if (kind) putComponents(tape, spec, value, path);
  else {
    tape.word(COMPRESSED);
    tape.counted(() => putComponents(tape, spec, value, path));
  }
}

/** A batch of variants: arrays as deep as the spec's shape. */
function putStack(tape: Tape, expected: NonNullable<CoreShape>, value: unknown[], path: string): void {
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
  tape.word(STACK);
  tape.shape(shape);
  for (const item of items) putVariant(tape, [], item, path);
}

/** The leaves of a spec with their paths, in flat order. */
export function leavesOf(spec: CoreSpec, path = ""): [CoreSpec, string][] {
  if (spec === "none") return [];
  if ("tuple" in spec) return spec.tuple.flatMap((item, at) => leavesOf(item, fieldPath(path, at)));
  if ("dict" in spec) return spec.dict[1].flatMap(([key, field]) => leavesOf(field, fieldPath(path, key)));
  return [[spec, path]];
}

/** Gives what puts one row of a dataset's column on the tape, as `putComponents` would put its value. */
export function columnWriter(tape: Tape, column: ComponentColumn, leaf: CoreSpec, path: string): (row: number) => void {
  if (column.form === "values") return (row) => putComponents(tape, leaf, column.values[row], path);
  const { dtype, shape, splits } = column;
  const expected =
    leaf === "none" ? undefined : "tensor" in leaf ? leaf.tensor : "ragged" in leaf ? leaf.ragged : undefined;
  if (!expected) throw invalidArgument("is a dense tensor, which the spec does not say", path);
  checkDType(dtype, expected[0], path);
  const slice = tape.column(dtype, column.items);
  const width = countOf(shape);
  const rowShape = splits ? [0, ...shape] : shape;
  // Ragged rank 0 is read as a dense tensor, but stored as a variant.
  const head = expected.length === 4 ? [RAGGED, 1] : [DENSE];
  return (row) => {
    const [from, to] = splits ? [splits[row], splits[row + 1]] : [row, row + 1];
    if (splits) rowShape[0] = to - from;
    checkShape(rowShape, expected[1], path);
    for (const word of head) tape.word(word);
    slice(from * width, to * width);
    tape.shape(rowShape);
  };
}
