// A stream as a file that gives one pass, after any peeks.
import { TfDataError, ioError } from "../../errors.js";
import { classOf, viewOfBytes } from "../../type-checks.js";
import { ignore } from "../../promises.js";
import { NO_BYTES, guarded, inPieces } from "./readers.js";
import type { ByteReader, ResolvedSource, SourceFile } from "./types.js";

export type ByteStream = ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

export function isStream(value: unknown): value is ByteStream {
  return typeof value === "object" && value !== null && ("getReader" in value || Symbol.asyncIterator in value);
}

interface Chunks {
  next(): Promise<{ done?: boolean; value?: unknown }>;
  cancel(): Promise<unknown>;
}

function misuse(cause: string, path: string): TfDataError {
  return new TfDataError("invalid-argument", path ? `${path}: ${cause}` : cause, { path: path || undefined });
}

function chunksOf(stream: ByteStream, path: string): Chunks {
  const { locked, readableDidRead, readableEnded } = stream as Partial<Record<string, boolean>> & ByteStream;
  if (locked || (readableDidRead && readableEnded)) {
    throw misuse("this stream has been read already, or something else is reading it. Pass a new one", path);
  }
  if ("getReader" in stream) {
    const reader = stream.getReader();
    return { next: () => reader.read(), cancel: () => reader.cancel() };
  }
  const iterator = stream[Symbol.asyncIterator]();
  return {
    next: async () => iterator.next(),
    async cancel() {
      // `return` waits its turn behind a pending read, which only destroying a Node stream ends.
      (stream as { destroy?(): void }).destroy?.();
      await iterator.return?.();
    },
  };
}

/** `start` is called at the first read. `explain` words what the stream throws. */
export function streamFile(
  start: () => ByteStream,
  name: string,
  path: string,
  explain = (thrown: unknown): Error => ioError(thrown, path),
): SourceFile {
  let chunks: Chunks | undefined;
  /** What has arrived and the pass has yet to take. Until the pass begins, that is all from byte 0. */
  const kept: Uint8Array[] = [];
  let received = 0;
  let ended = false;
  let passBegun = false;
  /** Outlives an aborted read, so that no chunk is lost, and stays if it fails, so that no later read ends early. */
  let pulling: Promise<void> | undefined;

  async function pull(): Promise<void> {
    const { done, value } = await (chunks ??= chunksOf(start(), path))
      .next()
      .catch((thrown) => Promise.reject(explain(thrown)));
    if (done) ended = true;
    else {
      const bytes = viewOfBytes(value);
      if (!bytes) throw misuse(`the stream must give bytes, but gave a ${classOf(value)}. Set no encoding on it`, path);
      received += bytes.length;
      // A producer may fill the same buffer again.
      kept.push(passBegun ? bytes : bytes.slice());
    }
    pulling = undefined;
  }

  function reader(offset: number, peek: boolean): ByteReader {
    // Where the stream is known to end, there is nothing to read twice.
    if (ended && offset >= received) return { read: () => Promise.resolve(NO_BYTES), close: () => Promise.resolve() };
    const refused = passBegun;
    passBegun ||= !peek;
    let index = 0;
    let closed = false;
    return {
      read: inPieces(async () => {
        let bytes = NO_BYTES;
        while (bytes.length === 0) {
          if (refused || closed || (peek && passBegun)) {
            throw misuse(
              "a stream can be read only once. To read it again, pass a path, a URL, a Blob or the bytes",
              path,
            );
          }
          if (index < kept.length) {
            const chunk = kept[index];
            if (!peek) kept[index] = NO_BYTES;
            index++;
            bytes = chunk.subarray(offset);
            offset -= chunk.length - bytes.length;
          } else if (ended) break;
          else {
            if (!peek) kept.length = index = 0;
            await (pulling ??= pull());
          }
        }
        return bytes;
      }),
      close() {
        closed = true;
        if (!peek && !refused) {
          kept.length = 0;
          // Not awaited: a stalled producer would never answer.
          if (!ended) chunks?.cancel().catch(ignore);
        }
        return Promise.resolve();
      },
    };
  }

  return {
    kind: "file",
    name,
    path,
    size: null,
    once: true,
    open: (offset, { signal, peek = false }) => guarded(reader(offset, peek), path, signal),
  };
}

/** Cancels the streams of a source that no pass will read, so that none holds a socket or a process open. */
export function cancelStreams(source: ResolvedSource): void {
  for (const file of source.kind === "shards" ? source.files : [source]) {
    if (file.kind === "file" && file.once) void file.open(0, {}).close();
  }
}
