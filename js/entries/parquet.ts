// The entry point for Parquet. It has its own WebAssembly module, and works on the datasets of the main entry.
import { wholeNumber } from "../dataset/options.js";
import { exportAs } from "../export/stream.js";
import type { Exportable } from "../export/types.js";
import { type ParquetOptions, type ParquetPart, checkCompression, writeFiles } from "../parquet/write.js";

export type { ParquetOptions, ParquetPart };

const MAX_SHARDS = 99_999;

/** Converts a dataset to one Parquet file. It is read twice, unless its spec settles the type of every column. */
export function toParquet(dataset: Exportable, options?: ParquetOptions): ReadableStream<Uint8Array> {
  const compresses = checkCompression(options);
  return exportAs(async function* (elements) {
    for await (const { bytes } of writeFiles(elements, compresses, 1)) yield bytes;
  }, dataset);
}

/** Divides a dataset among several files with one schema, and yields their bytes in order. Returns the element count. */
export function toParquetShards(
  dataset: Exportable,
  options: ParquetOptions & { shards: number },
): AsyncGenerator<ParquetPart, number> {
  return writeFiles(dataset, checkCompression(options), wholeNumber(options?.shards, "shards", 1, MAX_SHARDS));
}
