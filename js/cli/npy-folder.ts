// A folder of .npy files, one for each field, with a row for each element.
import { join } from "node:path";
import type { Tensor, Value } from "tfdata-wasm";
import { BAD_INPUT, CommandError } from "./exit.js";
import { fieldName, formatShape } from "./display.js";
import { NpyFile } from "./npy-file.js";

type Leaf = Extract<Value, { kind: string }>;
type Steps = (string | number)[];

const HELD_BYTES = 8 << 20;
const LONGEST_NAME = 60;
const RESERVED_ON_WINDOWS = /^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i;

interface Column {
  path: string;
  first: Tensor;
  file: NpyFile;
}

/** An array is a block, so every element must have the same dense fields in the same shapes. */
export async function writeNpyFolder(folder: string, elements: AsyncIterable<Value>): Promise<{ count: number }> {
  const columns = new Map<string, Column>();
  const names = new Set<string>();
  let count = 0;
  const stop = (path: string, cause: string): CommandError =>
    new CommandError(
      BAD_INPUT,
      `element ${count}, ${fieldName(path)}: ${cause}, which one .npy array cannot hold. ` +
        "Leave the field out with --select, or convert to jsonl",
    );

  for await (const element of elements) {
    let held = 0;
    visitLeaves(element, [], (steps, leaf) => {
      const key = JSON.stringify(steps);
      let column = columns.get(key);
      if (leaf.kind !== "tensor") throw stop(pathOf(steps), `is ${leaf.kind}`);
      if (!column) {
        if (count > 0) throw stop(pathOf(steps), "is missing from the elements before");
        const path = pathOf(steps);
        column = { path, first: leaf, file: new NpyFile(join(folder, fileName(steps, names)), fieldName(path), leaf) };
        columns.set(key, column);
      }
      if (!isAlike(leaf, column.first)) {
        throw stop(column.path, `is ${typeText(leaf)}, but ${typeText(column.first)} before`);
      }
      held += column.file.add(leaf);
    });
    for (const { path, file } of columns.values()) if (file.rows === count) throw stop(path, "is missing");
    count++;
    if (held > HELD_BYTES) for (const { file } of columns.values()) await file.flush();
  }
  if (columns.size === 0) throw new CommandError(BAD_INPUT, "there are no values, and so no arrays to write");
  for (const { file } of columns.values()) await file.finish();
  return { count };
}

function visitLeaves(value: Value, steps: Steps, visit: (steps: Steps, leaf: Leaf) => void): void {
  if (value === null) return;
  if (Array.isArray(value)) value.forEach((item, index) => visitLeaves(item, [...steps, index], visit));
  else if (typeof value.kind === "string") visit(steps, value as Leaf);
  else for (const [key, item] of Object.entries(value)) visitLeaves(item as Value, [...steps, key], visit);
}

function pathOf(steps: Steps): string {
  return steps.map((step, at) => (typeof step === "number" ? `[${step}]` : at ? `.${step}` : step)).join("");
}

function isAlike(a: Tensor, b: Tensor): boolean {
  return a.dtype === b.dtype && a.shape.length === b.shape.length && a.shape.every((size, at) => size === b.shape[at]);
}

function typeText({ dtype, shape }: Tensor): string {
  return `${dtype} ${formatShape(shape)}`;
}

/** A name from a file must not lead out of the folder, hide, or clash on a disk that ignores case. */
function fileName(steps: Steps, taken: Set<string>): string {
  const safe = steps.join(".").replace(/^[.-]|[^\p{L}\p{N}_.-]/gu, "_");
  const stem = [...safe].slice(0, LONGEST_NAME).join("").replace(RESERVED_ON_WINDOWS, "_") || "value";
  let name = stem;
  for (let use = 2; taken.has(name.toLowerCase()); use++) name = `${stem}_${use}`;
  taken.add(name.toLowerCase());
  return `${name}.npy`;
}
