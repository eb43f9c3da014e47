import { formatNumber } from "tfdata-wasm";
import type { TreeNode } from "../ui/tree.js";
import { clip, formatBytes, plural } from "../values/format.js";

/** Lists of scalars up to this long stand on one line. */
const SHORT_LIST = 12;

const isBranch = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !(value instanceof Uint8Array);

function scalarText(value: unknown): string {
  if (value instanceof Uint8Array) return formatBytes(value, true);
  if (typeof value === "number") return formatNumber(value, null);
  if (typeof value !== "string") return String(value);
  // An enum's name goes without quotes, as in the text format.
  return /^DT_[A-Z\d_]+$/.test(value) ? value : JSON.stringify(clip(value, 500));
}

function node(name: string, value: unknown): TreeNode {
  if (!isBranch(value)) return { name, detail: scalarText(value) };
  if (!Array.isArray(value)) {
    return Object.keys(value).length
      ? { name, detail: "", children: () => messageNodes(value) }
      : { name, detail: "{}" };
  }
  if (value.length <= SHORT_LIST && !value.some(isBranch))
    return { name, detail: `[${value.map(scalarText).join(", ")}]` };
  return { name, detail: plural(value.length, "item"), children: () => value.map((item, at) => node(`[${at}]`, item)) };
}

export function messageNodes(message: object): TreeNode[] {
  return Object.entries(message).map(([name, value]) => node(name, value));
}
