// Encodes elements, or the chunks of a dataset, as the bytes of files. Every writer uses this loop.
import { yieldToEventLoop, shouldYield } from "../event-loop.js";
import { CHUNKS, type Chunk, isChunked } from "../chunk/chunk.js";
import type { RecordChunk } from "../chunk/record-chunk.js";
import { COMPRESSIONS } from "../dataset/options.js";
import type { Compression, RecordKind } from "../dataset/types.js";
import { TfDataError, definedDetails, invalidArgument } from "../errors.js";
import { Writer } from "../generated/core.js";
import { ignore, untilAborted } from "../promises.js";
import { describe } from "../values/describe.js";
import { Handle, wasmBytes } from "../wasm/runtime.js";
import { ValueWriter } from "../values/value-writer.js";

export type Elements<T = unknown> = Iterable<T> | AsyncIterable<T>;

/** Serializes the elements of a source for the Rust writer. */
export interface Encoder {
  /** What an element is called in an error. */
  readonly noun: string;
  /** May change when the first element is written. */
  readonly form: RecordKind | "components";
  writeElement(out: ValueWriter, element: unknown): void;
  /** Calls `endElement` for each row. It is absent if the source must be read one element at a time. */
  writeChunk?: (out: ValueWriter, chunk: Chunk) => void;
}

export interface WriteJob {
  source: Elements;
  encoder: Encoder;
  /** It is set if the source's records can be copied as they are, and the encoder is then not used for them. */
  storedRecords?: (signal?: AbortSignal) => AsyncIterable<RecordChunk>;
  compression: Compression;
  shards: number;
  /** Set it if the consumer needs each part only until it has asked for two more, so that buffers can be reused. */
  reusesBuffers?: boolean;
}

/** The next bytes of one shard's file. */
export interface FilePart {
  shard: number;
  bytes: Uint8Array<ArrayBuffer>;
}

const CHUNK_ELEMENTS = 1024;
const CHUNK_BYTES = 1 << 20;
/** With several shards, each buffers this many bytes before compressing them, up to `MAX_PENDING_BYTES` in all. */
const PART_BYTES = 256 << 10;
const MAX_PENDING_BYTES = 32 << 20;

export function checkedCompression(compression: Compression = "none"): Compression {
  if (COMPRESSIONS.includes(compression)) return compression;
  throw invalidArgument('must be "none", "gzip", "zlib" or "snappy"', "compression");
}

export function checkSource(source: unknown, name: string): void {
  const isIterable =
    typeof source === "object" && source && (Symbol.iterator in source || Symbol.asyncIterator in source);
  if (isIterable && !ArrayBuffer.isView(source)) return;
  const advice = source instanceof Promise ? ": await it first" : "";
  throw invalidArgument(`must be an array, an iterable or a dataset, but is ${describe(source)}${advice}`, name);
}

/** Reads the source only as fast as the parts are consumed. Returns the number of elements. */
export async function* encodeFiles(job: WriteJob, signal?: AbortSignal): AsyncGenerator<FilePart, number> {
  const { source, encoder, storedRecords, compression, shards } = job;
  const writeChunk = storedRecords ? writeRecords : isChunked(source) ? encoder.writeChunk : undefined;
  const items = storedRecords?.(signal) ?? (writeChunk && isChunked(source) ? source[CHUNKS]({ signal }) : source);
  const flushThreshold = Math.min((shards - 1) * PART_BYTES, MAX_PENDING_BYTES);
  const out = new ValueWriter();
  const writer = new Handle(() => new Writer(compression, shards));
  const copy = job.reusesBuffers ? doubleBuffer() : (bytes: Uint8Array) => bytes.slice();
  let count = 0;

  function* flush(isLast: boolean): Generator<FilePart> {
    const pending = writer.use((core) =>
      core.push(storedRecords ? "bytes" : encoder.form, out.words, out.bytes, out.count),
    );
    count += out.count;
    out.clear();
    if (!isLast && pending < flushThreshold) return;
    // An empty TFRecord file still needs its compression's header, but an empty shard of a saved dataset has no file.
    const files = isLast && encoder.form !== "components" ? shards : Math.min(shards, count);
    for (let shard = 0; shard < files; shard++) {
      const [address, length] = writer.use((core) => core.take(shard, isLast));
      if (length > 0) yield { shard, bytes: copy(wasmBytes().subarray(address, address + length)) };
    }
  }

  try {
    for await (const item of items) {
      signal?.throwIfAborted();
      try {
        if (writeChunk) writeChunk(out, item as Chunk & RecordChunk);
        else {
          encoder.writeElement(out, item);
          out.endElement();
        }
      } catch (error) {
        throw withElementIndex(error, encoder.noun, count + out.count);
      }
      if (!writeChunk && out.count < CHUNK_ELEMENTS && out.byteLength < CHUNK_BYTES) continue;
      yield* flush(false);
      if (shouldYield()) await yieldToEventLoop();
    }
    yield* flush(true);
    return count;
  } finally {
    writer.free();
  }
}

function writeRecords(out: ValueWriter, { size, bytes, bounds }: RecordChunk): void {
  const [slice, width] = [out.column("string", { bytes, ends: bounds.subarray(1) }), (bounds.length - 1) / size];
  for (let row = 0; row < size; row++) {
    slice(row * width, (row + 1) * width);
    out.endElement();
  }
}

/** Copies into two buffers in turn, because allocating memory for every part costs more than encoding it. */
function doubleBuffer(): (bytes: Uint8Array) => Uint8Array<ArrayBuffer> {
  const buffers = [new Uint8Array(0), new Uint8Array(0)];
  return (bytes) => {
    buffers.reverse();
    if (buffers[0].length < bytes.length)
      buffers[0] = new Uint8Array(bytes.length + Math.min(bytes.length, CHUNK_BYTES));
    buffers[0].set(bytes);
    return buffers[0].subarray(0, bytes.length);
  };
}

function withElementIndex(error: unknown, noun: string, index: number): unknown {
  if (!(error instanceof TfDataError)) return error;
  return new TfDataError(error.code, `${noun} ${index}: ${error.message}`, { ...definedDetails(error), record: index });
}

/** Passes every part to `write` and returns the number of elements. An abort takes effect even if the source hangs. */
export async function writeAll(
  job: WriteJob,
  write: (part: FilePart) => Promise<void>,
  signal?: AbortSignal,
): Promise<number> {
  const parts = encodeFiles(job, signal);
  try {
    for (;;) {
      const next = await untilAborted(parts.next(), signal);
      if (next.done) return next.value;
      await untilAborted(write(next.value), signal);
    }
  } finally {
    await untilAborted(parts.return(0), signal).catch(ignore);
  }
}
