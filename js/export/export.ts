// Converts a dataset to a stream of bytes in another format.
import { convert, inputOf } from "../write/convert.js";
import { checkWriteOptions, outputFormats } from "../write/format-table.js";
import { exportAs } from "./stream.js";
import type { Exportable } from "./types.js";

export interface ExportOptions {
  /** The default is `jsonl`. */
  format?: "jsonl" | "csv" | "arrow";
  /** Writes JSON lines for other tools: with no tags, and with a feature that always has one value as that value. */
  plain?: boolean;
  /** With `false`, CSV has no apostrophe before text that a spreadsheet would run as a formula. */
  escapeFormulas?: boolean;
}

/**
 * Converts a dataset to JSON lines, CSV or an Arrow stream. The elements are read only as fast as the stream is read.
 * If reading them fails, the stream delivers all the earlier elements before the error.
 */
export function exportDataset(dataset: Exportable, options?: ExportOptions): ReadableStream<Uint8Array> {
  const chosen = { format: options?.format ?? "jsonl", plain: options?.plain };
  const singleFiles = outputFormats().filter(({ isFolder, module }) => !isFolder && !module);
  checkWriteOptions(chosen, singleFiles);
  const complete = { ...chosen, escapeFormulas: !!(options?.escapeFormulas ?? true) };
  return exportAs(async function* (elements) {
    for await (const { bytes } of convert([inputOf(elements, complete)], { ...complete, isShown: true }))
      if (bytes.length > 0) yield bytes;
  }, dataset);
}
