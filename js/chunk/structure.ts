import type { CoreSpec } from "../values/spec.js";
import type { Dict, Value } from "../values/types.js";

/** Creates objects that already have these keys. They share a hidden class, and even `__proto__` can be assigned. */
export function blankDicts(keys: string[], size: number): Dict[] {
  const blank: Dict = Object.fromEntries(keys.map((key) => [key, null]));
  const dicts = new Array<Dict>(size);
  for (let row = 0; row < size; row++) dicts[row] = { ...blank };
  return dicts;
}

/** Puts `size` rows together from the rows of each flat component. With no spec, a row is the array of them. */
export function assembleRows(spec: CoreSpec | null, components: Value[][], size: number): Value[] {
  let next = 0;
  const tuples = (items: Value[][]) => Array.from({ length: size }, (_, row) => items.map((item) => item[row]));
  const build = (part: CoreSpec): Value[] => {
    if (part === "none") return new Array<Value>(size).fill(null);
    if ("tuple" in part) return tuples(part.tuple.map(build));
    if (!("dict" in part)) return components[next++];
    const [, fields] = part.dict;
    const dicts = blankDicts(
      fields.map(([key]) => key),
      size,
    );
    for (const [key, field] of fields) {
      const values = build(field);
      for (let row = 0; row < size; row++) dicts[row][key] = values[row];
    }
    return dicts;
  };
  return spec === null ? tuples(components) : build(spec);
}

/** Adds the declared features to the others, in an element or in a batch's columns. */
export function withDeclared(others: Value, declared: Value, form: "example" | "sequence-example"): Value {
  const [a, b] = [others, declared] as Record<string, Dict>[];
  if (form === "example") return { ...a, ...b };
  return { context: { ...a.context, ...b.context }, featureLists: { ...a.featureLists, ...b.featureLists } };
}
