// Reads any kind of file from an offset onwards. This is the only step between a source and the code that uses it.
import { ignore, untilAborted } from "../../promises.js";
import { fileError, sourceError } from "./errors.js";
import type { OpenFile, SourceFile } from "./types.js";

/** Reading ahead starts after this many bytes. A shorter read is often for one element, or one turn among shards. */
const READ_AHEAD_AFTER_BYTES = 64 * 1024;

export interface ReaderOptions {
  signal?: AbortSignal;
  /** These bytes will be read again, so a stream must keep them and stay open. */
  peek?: boolean;
  /** Bytes that have been appended to the file since it was found are ignored, and are no error. */
  mayGrow?: boolean;
}

export class SequentialReader {
  /** The offset of the next byte that `read` returns. */
  offset: number;
  readonly #start: number;
  readonly #file: SourceFile;
  readonly #openFile: OpenFile;
  readonly #options: ReaderOptions;
  /** Bytes that the file has returned and the consumer has not yet taken. */
  #buffered: Uint8Array = new Uint8Array(0);
  /** The read in progress. A read that failed stays here, so that no later call mistakes it for the end of the file. */
  #pending: Promise<Uint8Array> | undefined;
  #readAheadFactor = 1;
  #isPrefetched = false;

  constructor(file: SourceFile, options: ReaderOptions = {}, offset = 0) {
    this.offset = this.#start = offset;
    this.#file = file;
    this.#openFile = file.open(options.peek ?? false, options.mayGrow);
    this.#options = options;
  }

  /** Returns from 1 to `length` bytes, or none at the end of the file. They stay valid until the next read. */
  async read(length: number): Promise<Uint8Array> {
    const { signal } = this.#options;
    signal?.throwIfAborted();
    if (this.#buffered.length === 0) {
      try {
        this.#buffered = await untilAborted((this.#pending ??= this.#request(this.offset, length)), signal);
      } catch (thrown) {
        signal?.throwIfAborted();
        throw sourceError(thrown, this.#file.path);
      }
      this.#pending = this.#readAhead(length);
      this.#pending?.catch(ignore);
    }
    const bytes = this.#buffered.subarray(0, length);
    this.#buffered = this.#buffered.subarray(bytes.length);
    this.offset += bytes.length;
    return bytes;
  }

  /** Starts the first read, so that its bytes have arrived when they are needed. From then on it always reads ahead. */
  prefetch(length: number): void {
    this.#isPrefetched = true;
    (this.#pending ??= this.#request(this.offset, length)).catch(ignore);
  }

  /** Must be called once. It never rejects, because a failure to close cannot affect bytes that were already read. */
  async close(): Promise<void> {
    await Promise.resolve(this.#openFile.close?.()).catch(ignore);
  }

  #request(offset: number, length: number): Promise<Uint8Array> {
    return this.#openFile.read(offset, Math.min(length, (this.#file.size ?? Infinity) - offset));
  }

  /** Starts the next read, so that it runs while the consumer works on the buffered bytes. */
  #readAhead(length: number): Promise<Uint8Array> | undefined {
    const { readAhead, size } = this.#file;
    const next = this.offset + this.#buffered.length;
    const isLongRead = this.#isPrefetched || this.offset - this.#start >= READ_AHEAD_AFTER_BYTES;
    if (!readAhead || next === size || !isLongRead) return undefined;
    const factor = this.#readAheadFactor;
    if (!this.#options.peek) this.#readAheadFactor = Math.min(2 * factor, readAhead);
    return this.#request(next, Math.max(length * factor, this.#isPrefetched ? this.#buffered.length : 0));
  }
}

const MAX_TEXT_BYTES = 64 << 20;

/** Reads the whole of a metadata file. */
export async function readText(file: SourceFile, signal?: AbortSignal): Promise<string> {
  const [reader, decoder] = [new SequentialReader(file, { signal }), new TextDecoder()];
  let text = "";
  try {
    for (let bytes; (file.size ?? reader.offset) < MAX_TEXT_BYTES; text += decoder.decode(bytes, { stream: true })) {
      if (reader.offset === file.size || (bytes = await reader.read(1 << 20)).length === 0) return text;
    }
    throw fileError("limit", file.path, "metadata of 64 MiB or more is not read", {});
  } finally {
    await reader.close();
  }
}
