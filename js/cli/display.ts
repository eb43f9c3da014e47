// Formats counts, specs and tables as text.
import { type Spec, type SpecLeaf, flattenSpec } from "tfdata-wasm";
import { colorsFor, printable } from "./terminal.js";

const MAX_COLUMN_WIDTH = 48;

export function pluralize(count: number, noun: string): string {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatShape(shape: readonly (number | null)[] | null): string {
  return shape ? `[${shape.map((size) => size ?? "?").join(", ")}]` : "any shape";
}

/** Returns a table row for each leaf of a spec: its path, dtype, shape and kind. */
export function specRows(whole: Spec, parentKeys: SpecLeaf["keys"] = [], remark = ""): string[][] {
  return flattenSpec(whole, parentKeys).flatMap(({ keys, path, spec }) => {
    if (spec.kind === "optional") return specRows(spec.value, keys, "optional");
    if (spec.kind === "none") return [[fieldName(path), "None", "", remark]];
    const kind = spec.kind === "tensor" ? "" : spec.kind;
    return [[fieldName(path), spec.dtype, formatShape(spec.shape), `${remark} ${kind}`.trim()]];
  });
}

export function fieldName(path: string): string {
  return path || "(unnamed)";
}

/** Aligns the rows under a heading, and leaves out empty columns. */
export function table(heading: string[], rows: string[][]): string {
  const shown = heading.map((_, column) => column).filter((column) => rows.some((row) => row[column]));
  const cells = [heading, ...rows].map((row) => shown.map((column) => printable(row[column] ?? "")));
  const widths = shown.map((_, column) => cells.reduce((width, row) => Math.max(width, row[column].length), 0));
  const [first, ...rest] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(Math.min(widths[column], MAX_COLUMN_WIDTH)))
      .join("  ")
      .trimEnd(),
  );
  return [colorsFor(process.stdout).bold(first), ...rest].join("\n");
}

/** Groups the digits of a count. `toLocaleString` would add a tenth to the command's start, to load its data. */
export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
