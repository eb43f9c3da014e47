// Tells what a user's value is, and names it in error messages.
import { classOf } from "../type-checks.js";
import type { SpecShape } from "./types.js";

/** An object whose content is its own keys, which that of a `Map`, a `Date` or a promise is not. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && Object.prototype.toString.call(value) === "[object Object]";
}

const LEAF_NAMES = {
  tensor: "a dense tensor",
  ragged: "a ragged tensor",
  sparse: "a sparse tensor",
  optional: "an optional",
};

/** The kind of a leaf; `undefined` for anything else, a dict with a key `kind` included. */
export function leafKind(value: unknown): keyof typeof LEAF_NAMES | undefined {
  const kind = (value as { kind?: unknown } | null | undefined)?.kind;
  return kind === "tensor" || kind === "ragged" || kind === "sparse" || kind === "optional" ? kind : undefined;
}

export function describe(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "number" || typeof value === "bigint") return `the ${typeof value} ${value}`;
  if (typeof value !== "object") return `a ${typeof value}`;
  if (Array.isArray(value)) return `an array of ${value.length}`;
  const kind = leafKind(value);
  return kind ? LEAF_NAMES[kind] : withArticle(isRecord(value) ? "object" : classOf(value));
}

export function withArticle(noun: string): string {
  return `${/^[aeio]/i.test(noun) ? "an" : "a"} ${noun}`;
}

export function describeShape(shape: readonly unknown[]): string {
  return `[${shape.map(String).join(", ")}]`;
}

/** A shape with `null` for each size that is not known. */
export type PartialShape = NonNullable<SpecShape>;

/** Extends a path such as `meta[1].weight`. */
export function fieldPath(parent: string, step: string | number): string {
  return typeof step === "number" ? `${parent}[${step}]` : parent ? `${parent}.${step}` : step;
}
