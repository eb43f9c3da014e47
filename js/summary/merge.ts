// Merges the totals of a dataset's files into those that one pass over all of them would give.
import { commonContent } from "./content.js";
import { type FieldTotals, MAX_FIELDS, MAX_PATH_CHARACTERS, type Totals, keyOf, mergeShapes } from "./totals.js";

/** A value, and the index of the first element that has it. */
type Extreme<Value> = [value: Value | undefined, index: number | undefined];

/**
 * `indexOf` gives the index in the dataset of an element of one part. There is no result past the limits on fields,
 * because which fields are then described depends on the order of the elements.
 */
export function mergeTotals(parts: Totals[], indexOf: (part: number, element: number) => number): Totals | undefined {
  const merged = new Map<string, FieldTotals>();
  let pathCharacters = 0;
  for (const [part, { fields, hasMoreFields }] of parts.entries()) {
    for (const own of fields) {
      const field = renumber(own, (element) => indexOf(part, element));
      const key = keyOf(field.component, field.path, field.dtype);
      const earlier = merged.get(key);
      merged.set(key, earlier ? mergeField(earlier, field) : field);
      if (!earlier) pathCharacters += field.path.length;
    }
    if (hasMoreFields || merged.size > MAX_FIELDS || pathCharacters > MAX_PATH_CHARACTERS) return undefined;
  }
  return {
    count: parts.reduce((sum, { count }) => sum + count, 0),
    fields: [...merged.values()],
    hasMoreFields: false,
  };
}

function renumber(field: FieldTotals, indexOf: (element: number) => number): FieldTotals {
  const entries = Object.entries(field.extremes).map(([key, value]) => [
    key,
    key.endsWith("Index") && value !== undefined ? indexOf(value) : value,
  ]);
  return { ...field, extremes: Object.fromEntries(entries) as FieldTotals["extremes"] };
}

function mergeField(a: FieldTotals, b: FieldTotals): FieldTotals {
  if (a.present === 0 || b.present === 0) return b.present === 0 ? a : b;
  const pick = <Value extends number | bigint>(end: "least" | "most", of: (field: FieldTotals) => Extreme<Value>) =>
    moreExtreme(end, of(a), of(b));
  const [min = null, minIndex] = pick("least", ({ values, extremes }) => [values.min ?? undefined, extremes.minIndex]);
  const [max = null, maxIndex] = pick("most", ({ values, extremes }) => [values.max ?? undefined, extremes.maxIndex]);
  const [minLength, minLengthIndex] = pick("least", ({ extremes }) => [extremes.minLength, extremes.minLengthIndex]);
  const [maxLength, maxLengthIndex] = pick("most", ({ extremes }) => [extremes.maxLength, extremes.maxLengthIndex]);
  return {
    ...a,
    present: a.present + b.present,
    shape: mergeShapes(a.shape, b.shape),
    values: {
      min,
      max,
      nan: a.values.nan + b.values.nan,
      count: a.values.count + b.values.count,
      sum: a.values.sum + b.values.sum,
    },
    extremes: { minLength, minLengthIndex, maxLength, maxLengthIndex, minIndex, maxIndex },
    content: commonContent(a.content, b.content),
  };
}

function moreExtreme<Value extends number | bigint>(
  end: "least" | "most",
  a: Extreme<Value>,
  b: Extreme<Value>,
): Extreme<Value> {
  const [[valueA, indexA = 0], [valueB, indexB = 0]] = [a, b];
  if (valueA == null || valueB == null) return valueB == null ? a : b;
  if (valueA === valueB) return indexA < indexB ? a : b;
  return valueA < valueB === (end === "least") ? a : b;
}
