// Presents a stream as a file. The start may be peeked at any number of times, and then one pass reads it all.
import type { TfDataError } from "../../errors.js";
import { ignore } from "../../promises.js";
import { classOf, viewOfBytes } from "../../type-checks.js";
import { fileError } from "./errors.js";
import type { OpenFile, ResolvedSource, SourceFile } from "./types.js";

export type ByteStream = ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** The part of a `ReadableStream`'s reader that is needed here. */
export interface ChunkReader {
  read(): Promise<{ done?: boolean; value?: Uint8Array | void }>;
  cancel(): Promise<unknown>;
}

export function isStream(value: unknown): value is ByteStream {
  return typeof value === "object" && value !== null && ("getReader" in value || Symbol.asyncIterator in value);
}

/** `getStream` is called at the first read. */
export function streamFile(getStream: () => ByteStream, name: string, path: string): SourceFile {
  return singlePassFile(() => chunkReaderOf(getStream(), path), name, path);
}

export function alreadyReadError(path: string, problem: string): TfDataError {
  return fileError("invalid-argument", path, problem, {
    reason: "stream-already-read",
    advice: "To read the data more than once, pass a path, a URL, a Blob or the bytes",
  });
}

function chunkReaderOf(stream: ByteStream, path: string): ChunkReader {
  const { locked, readableDidRead, readableEnded } = stream as Partial<Record<string, boolean>> & ByteStream;
  if (locked || (readableDidRead && readableEnded)) {
    throw alreadyReadError(path, "this stream has been read already, or something else is reading it");
  }
  if ("getReader" in stream) return stream.getReader();
  const iterator = stream[Symbol.asyncIterator]();
  return {
    read: () => iterator.next(),
    async cancel() {
      // `return` waits for a read in progress. Destroying a Node stream ends that read.
      (stream as { destroy?(): void }).destroy?.();
      await iterator.return?.();
    },
  };
}

/** Presents a series of chunks as a file. `getReader` is called at the first read. */
export function singlePassFile(getReader: () => ChunkReader, name: string, path: string): SourceFile {
  let reader: ChunkReader | undefined;
  /** Holds the bytes from `bufferOffset` to `received`: all that was peeked at, or the latest chunk of the pass. */
  let buffer: Uint8Array = new Uint8Array(0);
  let bufferOffset = 0;
  let received = 0;
  let ended = false;
  let pass: "not-started" | "started" | "closed" = "not-started";
  /** It is kept after an abort, so that no chunk is lost, and after a failure, so that later reads fail too. */
  let pendingChunk: Promise<void> | undefined;

  async function receiveChunk(peek: boolean): Promise<void> {
    const { done, value } = await (reader ??= getReader()).read();
    // A cancelled stream reports that it is done, although it has not reached its end.
    if (pass === "closed") throw secondPassError();
    const chunk = done ? new Uint8Array(0) : viewOfBytes(value);
    if (!chunk) {
      const problem = `the stream must give bytes, but gave a ${classOf(value)}`;
      throw fileError("invalid-argument", path, problem, { advice: "Do not set an encoding on the stream" });
    }
    // Peeked bytes are copied, because the producer may fill the same buffer again.
    if (peek) buffer = appended(buffer, received, chunk);
    else [buffer, bufferOffset] = [chunk, received];
    received += chunk.length;
    ended = Boolean(done);
    pendingChunk = undefined;
  }

  const secondPassError = () => alreadyReadError(path, "a stream can be read only once");

  function open(peek: boolean): OpenFile {
    const isPass = !peek && pass === "not-started";
    if (isPass) pass = "started";
    return {
      async read(offset) {
        if (ended && offset >= received) return new Uint8Array(0);
        if (!isPass && pass !== "not-started") throw secondPassError();
        while (offset >= received && !ended) await (pendingChunk ??= receiveChunk(peek));
        return buffer.subarray(offset - bufferOffset, received - bufferOffset);
      },
      close() {
        if (!isPass) return;
        pass = "closed";
        buffer = new Uint8Array(0);
        // This is not awaited, because a stalled producer would never answer.
        if (!ended) reader?.cancel().catch(ignore);
      },
    };
  }

  return { kind: "file", name, path, size: null, once: true, open };
}

/** Writes `chunk` after the first `used` bytes of `buffer`, or of a larger copy, and returns the buffer it wrote to. */
function appended(buffer: Uint8Array, used: number, chunk: Uint8Array): Uint8Array {
  let target = buffer;
  if (used + chunk.length > buffer.length) {
    target = new Uint8Array(2 * used + chunk.length);
    target.set(buffer.subarray(0, used));
  }
  target.set(chunk, used);
  return target;
}

/** Cancels the streams of a source that will not be read, so that none keeps a socket or a process open. */
export function cancelStreams(source: ResolvedSource): void {
  for (const file of source.kind === "shards" ? source.files : [source]) {
    if (file.kind === "file" && file.once) void file.open(false).close?.();
  }
}
