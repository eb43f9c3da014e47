// What all kinds of file share: stopping on a signal, wrapping errors, and reading ahead.
import { type TfDataError, ioError } from "../../errors.js";
import { ignore, untilAborted } from "../../promises.js";
import type { ByteReader, SourceFile } from "./types.js";

export const NO_BYTES: Uint8Array = new Uint8Array(0);

export const IN_BROWSER = "origin" in globalThis;

/** Holds a reader to its contract: an abort interrupts it, it throws only `TfDataError`s, and it closes once. */
export function guarded(reader: ByteReader, path: string, signal: AbortSignal | undefined): ByteReader {
  let closing: Promise<void> | undefined;
  return {
    async read(length) {
      signal?.throwIfAborted();
      if (closing) throw ioError("was read after it had been closed", path);
      try {
        return await untilAborted(reader.read(length), signal);
      } catch (thrown) {
        signal?.throwIfAborted();
        throw ioError(thrown, path);
      }
    },
    close: () => (closing ??= reader.close().catch(ignore)),
  };
}

/** Hands out what `next` gives, no more at a time than is asked for. `next` gives no bytes only at the end. */
export function inPieces(next: (wanted: number) => Promise<Uint8Array>): ByteReader["read"] {
  let rest = NO_BYTES;
  return async (length) => {
    if (rest.length === 0) rest = await next(length);
    const piece = rest.subarray(0, length);
    rest = rest.subarray(piece.length);
    return piece;
  };
}

/** Gives exactly `length` bytes, which must stay valid through the next call. Calls never overlap. */
export type ReadAt = (position: number, length: number) => Promise<Uint8Array>;

/** Less than this may be all that is wanted: one element, or one turn among many shards. */
const SEQUENTIAL_BYTES = 64 * 1024;

/** Reads forward. Once that proves sequential, the next piece is on its way while the caller works on this one. */
export function readingAhead(readAt: ReadAt, offset: number, size: number, maxGrowth = 1): ByteReader["read"] {
  let growth = 1;
  let position = offset;
  let ahead: Promise<Uint8Array> | undefined;
  const request = (length: number) => readAt(position, Math.min(length, size - position));
  return inPieces(async (length) => {
    if (position >= size) return NO_BYTES;
    const sequential = position - offset >= SEQUENTIAL_BYTES;
    const bytes = await (ahead ?? request(length));
    position += bytes.length;
    ahead = sequential && position < size ? request(length * growth) : undefined;
    if (sequential) growth = Math.min(2 * growth, maxGrowth);
    ahead?.catch(ignore);
    return bytes;
  });
}

export function changedError(path: string, how: string): TfDataError {
  return ioError(`changed since it was opened (${how}). Open it again once nothing is writing to it`, path);
}

/** Stands in a listing for what cannot be read, so that it matters only if it is needed. */
export function unreadableFile(name: string, path: string, cause: unknown): SourceFile {
  const open = () => ({ read: () => Promise.reject(ioError(cause, path)), close: () => Promise.resolve() });
  return { kind: "file", name, path, size: null, open };
}
