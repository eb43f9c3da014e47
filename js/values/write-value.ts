// Serializes any value that a user may give as an element, so that the engine can take it as a row.
import { invalidArgument } from "../errors.js";
import { getOwn } from "../objects.js";
import { checkRagged, checkSparse, checkTensor, isBytes } from "./check.js";
import type { Role } from "./columns.js";
import { fieldPath, leafKind } from "./describe.js";
import type { Leaf, Spec } from "./types.js";
import type { ValueWriter } from "./value-writer.js";

const MAX_DEPTH = 200;

/** `role` is that of the element if it is an object. */
export function writeElement(out: ValueWriter, element: unknown, role: Role, spec?: Spec): void {
  writeValue(out, element, "", 0, spec, role);
}

function writeValue(out: ValueWriter, value: unknown, path: string, depth: number, spec?: Spec, role?: Role): void {
  if (depth > MAX_DEPTH)
    throw invalidArgument(`is nested more than ${MAX_DEPTH} levels deep, or contains itself`, "element");
  if (typeof value !== "object" || value === null || isBytes(value)) out.plain(value, path);
  else if (Array.isArray(value)) writeArray(out, value, path, depth, spec);
  else if (leafKind(value)) writeLeaf(out, value as Leaf, path, depth, spec);
  else if (Symbol.toStringTag in value)
    throw invalidArgument(`a ${String(value[Symbol.toStringTag])} is not a value. Convert it with tensor()`, "element");
  else {
    const keys = Object.keys(value);
    out.struct(role ?? (spec ? "" : "object"), keys.length);
    const inner = role === "sequence-example" ? "features" : undefined;
    for (const key of keys) {
      out.name(key);
      const field = spec?.kind === "dict" ? getOwn(spec.fields, key) : undefined;
      writeValue(out, (value as Record<string, unknown>)[key], fieldPath(path, key), depth + 1, field, inner);
    }
  }
}

/** An array of tensors is a tuple, unless it holds the steps of a feature list. */
function writeArray(out: ValueWriter, items: unknown[], path: string, depth: number, spec?: Spec): void {
  const isTuple = depth === 0 || spec?.kind === "tuple" || (!path.startsWith("featureLists.") && items.some(leafKind));
  if (isTuple) out.struct("tuple", items.length);
  else out.list("array", items.length);
  for (let index = 0; index < items.length; index++) {
    if (isTuple) out.name(String(index));
    const item = spec?.kind === "tuple" ? spec.items[index] : undefined;
    writeValue(out, items[index], fieldPath(path, index), depth + 1, item);
  }
}

export function writeLeaf(out: ValueWriter, leaf: Leaf, path: string, depth: number, spec?: Spec): void {
  if (leaf.kind === "tensor") return out.value(checkTensor(leaf, path));
  if (leaf.kind === "optional") {
    out.struct("optional", 1);
    out.name("value");
    if (leaf.value === null) return out.missing();
    return writeValue(out, leaf.value, path, depth + 1, spec?.kind === "optional" ? spec.value : undefined);
  }
  if (leaf.kind === "ragged") {
    checkRagged(leaf, path);
    out.struct("ragged", 2);
    out.name("values");
    out.value(leaf.values);
    out.name("rowSplits");
    return writeArray(out, leaf.rowSplits, path, 0);
  }
  checkSparse(leaf, path);
  out.struct("sparse", 3);
  for (const name of ["indices", "values", "denseShape"] as const) {
    out.name(name);
    out.value(leaf[name]);
  }
}
