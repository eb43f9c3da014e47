// `toTfRecord` is the short form of `exportDataset` for TFRecord files.
import type { Elements } from "../write/save.js";
import { type TfRecordOptions, writeOptions } from "../write/tfrecord.js";
import { checkSource } from "../write/write-dataset.js";
import { exportDataset } from "./export.js";

/**
 * Returns the bytes of a TFRecord file, for a download or an upload. Rows are read only as fast as the stream is.
 *
 * @example
 * const blob = await new Response(toTfRecord([{ id: 1n }], { compression: "gzip" })).blob();
 */
export function toTfRecord(rows: Elements, options?: TfRecordOptions): ReadableStream<Uint8Array<ArrayBuffer>> {
  return exportDataset(checkSource(rows, "rows"), writeOptions(rows, options));
}
