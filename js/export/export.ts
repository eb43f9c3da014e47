// Converts a dataset to a stream of bytes, in any format of the engine's table that is one file.
import { invalidArgument } from "../errors.js";
import { convert, inputOf } from "../write/convert.js";
import { checkWriteOptions, outputFormats } from "../write/format-table.js";
import type { WriteOptions } from "../write/options.js";
import { exportAs } from "./stream.js";
import type { Exportable } from "./types.js";

/** The default `format` is `jsonl`. */
export type ExportOptions = Partial<Omit<WriteOptions, "shards" | "overwrite">>;

/**
 * Converts a dataset to the bytes of one file. The elements are read only as fast as the stream is read. If reading
 * them fails, the stream delivers all the earlier elements before the error.
 *
 * CSV needs its columns first, so a large input is read twice. A stream's columns are those of its first 16 MB or so.
 *
 * @example
 * const csv = await new Response(exportDataset(await open("train.tfrecord"), { format: "csv" })).text();
 */
export function exportDataset(dataset: Exportable, options?: ExportOptions): ReadableStream<Uint8Array<ArrayBuffer>> {
  const { escapeFormulas, ...chosen } = { ...options, format: options?.format ?? "jsonl" } as WriteOptions;
  const singleFiles = outputFormats().filter(({ isFolder }) => !isFolder);
  const format = checkWriteOptions(chosen, singleFiles);
  if (chosen.shards != null) throw invalidArgument("does not apply to a stream, which is one file", "shards");
  // Text is also how elements are shown, as by `head`. Any other format is a conversion, which a stray cell stops.
  const complete = { ...chosen, escapeFormulas: !!(escapeFormulas ?? true), isShown: format.isText };
  return exportAs(dataset, (cancelled) => {
    const input = inputOf(dataset, complete);
    const given = chosen.signal ?? input.source.options.signal;
    const signal = given ? AbortSignal.any([given, cancelled]) : cancelled;
    return convert([input], complete, { signal, onProgress: chosen.onProgress });
  });
}
