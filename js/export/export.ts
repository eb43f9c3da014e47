// Converts a dataset to a stream of bytes in another format. Every format of `exportDataset` is registered here.
import { invalidArgument } from "../errors.js";
import { csv } from "./formats/csv.js";
import { convert, inputOf } from "../write/convert.js";
import { plainJson } from "./formats/plain-json.js";
import { exportAs } from "./stream.js";
import type { ExportFormat, Exportable } from "./types.js";

const jsonLines: ExportFormat = async function* (dataset) {
  for await (const { bytes } of convert([inputOf(dataset)], { format: "jsonl" })) if (bytes.length > 0) yield bytes;
};

const FORMATS = {
  jsonl: jsonLines,
  csv,
} satisfies Record<string, ExportFormat>;

export interface ExportOptions {
  /** The default is `jsonl`. */
  format?: keyof typeof FORMATS;
  /** Writes JSON lines for other tools: with no tags, and with a feature that always has one value as that value. */
  plain?: boolean;
  /** With `false`, CSV has no apostrophe before text that a spreadsheet would run as a formula. */
  escapeFormulas?: boolean;
}

/**
 * Converts a dataset to JSON lines or CSV. The elements are read only as fast as the stream is read. If reading them
 * fails, the stream delivers all the earlier elements before the error.
 */
export function exportDataset(dataset: Exportable, options?: ExportOptions): ReadableStream<Uint8Array> {
  const name = options?.format ?? "jsonl";
  if (options?.plain && name !== "jsonl") throw invalidArgument('applies only to the format "jsonl"', "plain");
  const format: ExportFormat = options?.plain ? plainJson : FORMATS[name];
  if (Object.hasOwn(FORMATS, name)) return exportAs((elements) => format(elements, options), dataset);
  throw invalidArgument(`must be "${Object.keys(FORMATS).join('" or "')}"`, "format");
}
