// The one path from elements, or a dataset's inner columns, to the bytes of files.
import { yieldToEventLoop, shouldYield } from "../event-loop.js";
import { CHUNKS, type Chunk, isChunked } from "../dataset/chunk.js";
import { COMPRESSIONS } from "../dataset/options.js";
import type { Compression, RecordKind } from "../dataset/types.js";
import { TfDataError, invalidArgument } from "../errors.js";
import { Writer } from "../generated/core.js";
import { ignore, untilAborted } from "../promises.js";
import { describe } from "../values/describe.js";
import { Handle, wasmBytes } from "../wasm/runtime.js";
import { Tape } from "./tape.js";

export type Elements<T = unknown> = Iterable<T> | AsyncIterable<T>;

/** Puts what a source gives on the tape. */
export interface Encoder {
  /** What an element is called in an error. */
  readonly noun: string;
  /** Known once something has been put. */
  readonly form: RecordKind | "components";
  putElement(tape: Tape, element: unknown): void;
  /** Ends each element itself. Absent where the source has to be read element by element. */
  putChunk?: (tape: Tape, chunk: Chunk) => void;
}

export interface Job {
  source: Elements;
  encoder: Encoder;
  compression: Compression;
  shards: number;
  /** The taker is done with each piece once it asks for the one after next, so their memory can be used again. */
  lends?: boolean;
}

/** The next bytes of one shard's file. */
export interface Piece {
  shard: number;
  bytes: Uint8Array<ArrayBuffer>;
}

const CHUNK_ELEMENTS = 1024;
const CHUNK_BYTES = 1 << 20;
/** Several shards each gather this much before it is compressed, within a bound for all of them. */
const PIECE_BYTES = 256 << 10;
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

/** Reads the source only as fast as the pieces are taken. Ends with the number of elements. */
export async function* piecesOf(job: Job, signal?: AbortSignal): AsyncGenerator<Piece, number> {
  const { source, encoder, compression, shards } = job;
  const putChunk = isChunked(source) ? encoder.putChunk : undefined;
  const worthTaking = Math.min((shards - 1) * PIECE_BYTES, MAX_PENDING_BYTES);
  const tape = new Tape();
  const writer = new Handle(() => new Writer(compression, shards));
  const copy = job.lends ? lender() : (bytes: Uint8Array) => bytes.slice();
  let count = 0;

  function* flush(isLast: boolean): Generator<Piece> {
    const pending = writer.use((core) => core.push(encoder.form, tape.words, tape.bytes, tape.count));
    count += tape.count;
    tape.clear();
    if (!isLast && pending < worthTaking) return;
    // A TFRecord file of no records still has its compression's header, but a shard of no elements has no file.
    const files = Math.min(shards, encoder.form === "components" ? count : 1);
    for (let shard = 0; shard < files; shard++) {
      const [address, length] = writer.use((core) => core.take(shard, isLast));
      if (length > 0) yield { shard, bytes: copy(wasmBytes().subarray(address, address + length)) };
    }
  }

  try {
    for await (const item of putChunk && isChunked(source) ? source[CHUNKS]({ signal }) : source) {
      signal?.throwIfAborted();
      try {
        if (putChunk) putChunk(tape, item as Chunk);
        else {
          encoder.putElement(tape, item);
          tape.endElement();
        }
      } catch (thrown) {
        throw atElement(thrown, encoder.noun, count + tape.count);
      }
      if (!putChunk && tape.count < CHUNK_ELEMENTS && tape.byteLength < CHUNK_BYTES) continue;
      yield* flush(false);
      if (shouldYield()) await yieldToEventLoop();
    }
    yield* flush(true);
    return count;
  } finally {
    writer.free();
  }
}

/** Copies into two buffers in turn: fresh memory for every piece costs more than encoding it does. */
function lender(): (bytes: Uint8Array) => Uint8Array<ArrayBuffer> {
  const buffers = [new Uint8Array(0), new Uint8Array(0)];
  return (bytes) => {
    buffers.reverse();
    if (buffers[0].length < bytes.length)
      buffers[0] = new Uint8Array(bytes.length + Math.min(bytes.length, CHUNK_BYTES));
    buffers[0].set(bytes);
    return buffers[0].subarray(0, bytes.length);
  };
}

function atElement(thrown: unknown, noun: string, index: number): unknown {
  if (!(thrown instanceof TfDataError)) return thrown;
  return new TfDataError(thrown.code, `${noun} ${index}: ${thrown.message}`, { field: thrown.field, record: index });
}

/** Hands every piece to `write`, and gives the number of elements. An abort ends it even while the source waits. */
export async function pour(job: Job, write: (piece: Piece) => Promise<void>, signal?: AbortSignal): Promise<number> {
  const pieces = piecesOf(job, signal);
  try {
    for (;;) {
      const next = await untilAborted(pieces.next(), signal);
      if (next.done) return next.value;
      await untilAborted(write(next.value), signal);
    }
  } finally {
    await untilAborted(pieces.return(0), signal).catch(ignore);
  }
}
