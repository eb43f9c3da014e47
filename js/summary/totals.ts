// What a pass has found, as plain data. The totals of several files can be merged before they become a summary.
import { byCodePoint } from "../objects.js";
import type { DType } from "../values/types.js";
import { type ValueTotals, describeValues } from "./statistics.js";
import type { FieldSummary, Summary } from "./types.js";

// Features are not components, so they use these values in place of a component's index.
export const FEATURE = -2;
export const FEATURE_LIST = -1;

// These limits bound the memory for files whose feature names never repeat, or are very long.
export const MAX_FIELDS = 10_000;
export const MAX_PATH_CHARACTERS = 2 ** 22;

/** A size is `null` if it varies, and `undefined` if it has not been seen, as inside a ragged tensor with no rows. */
export type ObservedShape = (number | null | undefined)[] | null;

export interface FieldTotals {
  component: number;
  path: string;
  dtype: DType | null;
  present: number;
  shape: ObservedShape;
  values: ValueTotals;
  extremes: Pick<FieldSummary, `${"min" | "max"}${"Index" | "Length" | "LengthIndex"}`>;
  content: string | undefined;
  /** The result of the field's collector, if it has one. */
  collected?: { details: unknown };
}

export interface Totals {
  count: number;
  fields: FieldTotals[];
  hasMoreFields: boolean;
}

/** A path alone is not unique, because the key `a.b` and the key `b` inside `a` have the same path. */
export function keyOf(component: number, path: string, dtype: DType | null): string {
  return `${component} ${dtype} ${path}`;
}

export function mergeShapes(a: ObservedShape, b: ObservedShape): ObservedShape {
  if (a === null || a.length !== b?.length) return null;
  return a.map((size, axis) =>
    size === undefined ? b[axis] : b[axis] === undefined || b[axis] === size ? size : null,
  );
}

export function summaryOf({ count, fields, hasMoreFields }: Totals): Summary {
  // Components keep their flat order. Features have no fixed order, so they are sorted by name.
  const byName = (a: FieldTotals, b: FieldTotals) =>
    byCodePoint(a.path, b.path) || byCodePoint(a.dtype ?? "~", b.dtype ?? "~");
  const sorted = fields.toSorted((a, b) => a.component - b.component || (a.component < 0 ? byName(a, b) : 0));
  const isSameList = (field: FieldTotals, index: number) =>
    field.component === FEATURE_LIST && sorted[index]?.component === FEATURE_LIST && sorted[index].path === field.path;
  // A feature list with no steps has no dtype. If its name has exactly one dtype elsewhere, it is counted there.
  const takesNext = (field: FieldTotals, index: number) =>
    !isSameList(field, index - 1) && isSameList(field, index + 1) && !sorted[index + 1].dtype;
  const described = sorted.flatMap((field, index) =>
    index > 0 && takesNext(sorted[index - 1], index - 1)
      ? []
      : describeField(field, takesNext(field, index) ? sorted[index + 1] : undefined),
  );
  return { count, fields: described, ...(hasMoreFields && { moreFields: true }) };
}

/** The rows of `untyped`, which has no values, are counted as rows of the field. */
function describeField(field: FieldTotals, untyped?: FieldTotals): FieldSummary {
  const { path, dtype, content = "text" } = field;
  const { minLength, minLengthIndex, maxLength, maxLengthIndex, minIndex, maxIndex } = field.extremes;
  // The keys have one order, whichever extreme was found first.
  const extremes = Object.entries({ minLength, minLengthIndex, maxLength, maxLengthIndex, minIndex, maxIndex });
  const shape = untyped ? mergeShapes(field.shape, untyped.shape) : field.shape;
  return {
    path,
    dtype,
    shape: shape?.map((size) => size ?? null) ?? null,
    present: field.present + (untyped?.present ?? 0),
    ...describeValues(field.values),
    ...Object.fromEntries(extremes.filter(([, value]) => value !== undefined)),
    ...(untyped && { minLength: 0, minLengthIndex: untyped.extremes.minLengthIndex }),
    ...(dtype === "string" && { content }),
    ...field.collected,
  };
}
