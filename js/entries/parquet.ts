// The entry point for Parquet and Arrow. It has its own WebAssembly module, and uses the engine of the main entry.
import { wholeNumber } from "../dataset/options.js";
import { invalidArgument } from "../errors.js";
import { exportAs } from "../export/stream.js";
import type { Exportable } from "../export/types.js";
import { parquet } from "../parquet/plug-in.js";
import type { ConvertOptions } from "../write/options.js";
import { engineFor } from "../write/shared-engine.js";

export { arrow } from "../parquet/reader.js";
export { parquet };

export interface ParquetOptions {
  /** The default is `snappy`. */
  compression?: "snappy" | "none";
}

/** The next bytes of one of the files. */
export interface ParquetPart {
  shard: number;
  bytes: Uint8Array;
}

const MAX_SHARDS = 99_999;

/**
 * Converts a dataset to one Parquet file. It is read twice, unless its spec settles the type of every column.
 *
 * Row groups of about 32 MiB are streamed. An element is encoded whole, in about 24 bytes of memory for each small
 * number. A stream or a shard has no first pass, so its features must be declared, and a string is binary unless it is
 * declared as text.
 *
 * @example
 * const file = await new Response(toParquet(await open("train.tfrecord"))).blob();
 */
export function toParquet(dataset: Exportable, options?: ParquetOptions): ReadableStream<Uint8Array> {
  const checked = convertOptions(options);
  return exportAs(dataset, () => engineFor(dataset).convert(dataset, checked));
}

/** Divides a dataset among several files with one schema, and yields their bytes in order. Returns the element count. */
export function toParquetShards(
  dataset: Exportable,
  options: ParquetOptions & { shards: number },
): AsyncGenerator<ParquetPart, number> {
  const checked = convertOptions(options);
  return numberedParts(dataset, { ...checked, shards: wholeNumber(options?.shards, "shards", 1, MAX_SHARDS) });
}

async function* numberedParts(dataset: Exportable, options: ConvertOptions): AsyncGenerator<ParquetPart, number> {
  const parts = engineFor(dataset).convert(dataset, options);
  try {
    for (let shard = 0; ;) {
      const next = await parts.next();
      if (next.done) return next.value;
      yield { shard, bytes: next.value.bytes };
      if (next.value.isLast) shard++;
    }
  } finally {
    await parts.return(0);
  }
}

function convertOptions({ compression = "snappy" }: ParquetOptions = {}): ConvertOptions {
  if (compression !== "snappy" && compression !== "none")
    throw invalidArgument('must be "snappy" or "none"', "compression");
  return { format: "parquet", formats: [parquet], compression };
}
