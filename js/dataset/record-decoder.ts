// Decodes records that have been selected or reordered. The chunks are like those of a direct pass over the files.
import type { Chunk } from "../chunk/chunk.js";
import { readChunk } from "../chunk/read-chunk.js";
import { type RecordChunk, sliceRecords, withPlace } from "../chunk/record-chunk.js";
import type { TfDataError, Warning } from "../errors.js";
import { toCoreDeclarations } from "../features/schema.js";
import { CoreDecoder } from "../generated/core.js";
import type { Pass } from "../select/types.js";
import { readValues } from "../values/value-reader.js";
import { Handle } from "../wasm/runtime.js";
import type { DatasetReader, SelectedContent } from "./reader.js";
import { toWarning } from "./run-job.js";

export interface RecordDecoder {
  /** The number of elements since the last `take`. */
  rows(): number;
  /** Adds at least one element, and all of them if they are for a batch. After an error, the earlier ones remain. */
  push(records: RecordChunk, isBatch: boolean): void;
  take(): Chunk;
  /** Is called after the last element. */
  finish?(): void;
  free?(): void;
}

/** A chunk that is not a batch has its `records`. The elements before an error are still delivered. */
export async function* decodeRecords(
  source: AsyncIterable<RecordChunk>,
  createDecoder: () => RecordDecoder | Promise<RecordDecoder>,
  batchSize?: number,
): AsyncGenerator<Chunk> {
  const decoder = await createDecoder();
  let rest: RecordChunk | undefined;
  const take = (): Chunk => {
    const chunk = decoder.take();
    return batchSize ? chunk : { ...chunk, records: sliceRecords(rest!, 0, chunk.size) };
  };
  try {
    for await (rest of source) {
      for (let added = 0; added < rest.size;) {
        rest = sliceRecords(rest, added);
        const before = decoder.rows();
        decoder.push(sliceRecords(rest, 0, Math.min(rest.size, (batchSize ?? Infinity) - before)), !!batchSize);
        added = decoder.rows() - before;
        if (before + added >= (batchSize ?? 0)) yield take();
      }
    }
    if (decoder.rows() > 0) yield take();
    decoder.finish?.();
  } catch (thrown) {
    if ((thrown as TfDataError | undefined)?.code !== "internal" && decoder.rows() > 0) yield take();
    throw thrown;
  } finally {
    decoder.free?.();
  }
}

/** Decodes everything but messages, in Rust. */
export async function coreDecoder(reader: DatasetReader, content: SelectedContent, pass: Pass): Promise<RecordDecoder> {
  const core = await reader.core.get(pass.signal);
  const declarations = content.schema && toCoreDeclarations(content.schema);
  const handle = new Handle(() => core.use((dataset) => new CoreDecoder(dataset, content.select, declarations)));
  const rows = () => handle.use((decoder) => decoder.rows());
  return {
    rows,
    push(records, isBatch) {
      const before = rows();
      try {
        handle.use((decoder) => decoder.push(records.bytes, records.bounds, isBatch));
      } catch (thrown) {
        const error = thrown as TfDataError;
        if (error.record === undefined) throw error;
        error.message = error.message.slice(`record ${error.record}: `.length);
        throw withPlace(error, reader.describePlace(records, rows() - before, error.record));
      }
    },
    take() {
      const size = rows();
      return readValues(
        () => handle.use((decoder) => decoder.take()),
        (values) => readChunk(values, size, content),
      );
    },
    finish() {
      for (const warning of handle.use((decoder) => decoder.warnings() as Warning[]))
        pass.onWarning(toWarning(warning));
    },
    free: () => handle.free(),
  };
}
