// An element as a flat list of named fields, which are the table's columns.
import type { ClassNames, FieldMedia, Optional, Spec, Ragged, Sparse, Tensor, Value } from "tfdata-wasm";
import { valuesOf } from "./tensors.js";

export type Leaf = Tensor | Ragged | Sparse | Optional;

export interface Field {
  /** Unique, which a label is not: the key `a.b` and the key `b` inside `a` look alike. */
  key: string;
  label: string;
  path: Path;
  value: Value;
  classNames?: string[];
  media?: FieldMedia;
}

export type Path = (string | number)[];

export function isLeaf(value: Value): value is Leaf {
  return value !== null && typeof (value as Leaf).kind === "string";
}

export function isTensor(value: Value): value is Tensor {
  return isLeaf(value) && value.kind === "tensor";
}

/** What an optional holds, or the value itself. */
export function unwrap(value: Value): Value {
  return isLeaf(value) && value.kind === "optional" ? unwrap(value.value) : value;
}

export function pathLabel(path: Path): string {
  if (path.length === 0) return "value";
  return path.map((step, at) => (typeof step === "number" ? `[${step}]` : `${at ? "." : ""}${step || '""'}`)).join("");
}

export function childrenOf(value: Value): [string | number, Value][] {
  if (value === null || isLeaf(value)) return [];
  return Array.isArray(value) ? [...value.entries()] : Object.entries(value);
}

/** With `wholeLists`, an array is one field: a SequenceExample's feature lists vary in length. */
export function visitFields(
  value: Value,
  wholeLists: boolean,
  visit: (path: Path, value: Value) => void,
  path: Path = [],
): void {
  if (value === null || isLeaf(value) || (wholeLists && Array.isArray(value))) return visit(path, value);
  for (const [step, child] of childrenOf(value)) visitFields(child, wholeLists, visit, [...path, step]);
}

/** Sorts `part-2` before `part-10`. */
export const compareNaturally = new Intl.Collator("en", { numeric: true }).compare;

/** A record's features stand in any order, even within one file, so they are shown by name. */
export const byLabel = (a: { label: string }, b: { label: string }): number => compareNaturally(a.label, b.label);

/** `isRecord` is for the elements of a TFRecord file. */
export function fieldsOf(element: Value, isRecord = false): Field[] {
  const fields: Field[] = [];
  visitFields(element, isRecord, (path, value) =>
    fields.push({ key: JSON.stringify(path), label: pathLabel(path), path, value }),
  );
  return isRecord ? fields.sort(byLabel) : fields;
}

/** What decides how a dataset's elements are divided into fields. */
export interface ElementForm {
  records: unknown;
  spec: Spec | null;
  classNames: readonly ClassNames[];
  media: readonly FieldMedia[];
}

export function elementFields(element: Value, { records, spec, classNames, media }: ElementForm): Field[] {
  const byPath = <Entry extends { path: string[] }>(entries: readonly Entry[]) =>
    new Map(entries.map((entry) => [JSON.stringify(entry.path), entry]));
  const [names, declared] = [byPath(classNames), byPath(media)];
  return fieldsOf(element, records !== null && !spec).map((field) => {
    const keys = JSON.stringify(field.path.filter((step) => typeof step === "string"));
    return { ...field, classNames: names.get(keys)?.names, media: declared.get(keys) };
  });
}

/** The tensors that hold a value's data, leaving out indices and splits. */
export function tensorsOf(wrapped: Value): Tensor[] {
  const value = unwrap(wrapped);
  if (!isLeaf(value)) return childrenOf(value).flatMap(([, child]) => tensorsOf(child));
  if (value.kind === "optional") return [];
  return [value.kind === "tensor" ? value : value.kind === "ragged" ? valuesOf(value) : value.values];
}
