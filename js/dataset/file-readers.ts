// The readers that one job has open, and the reading ahead across the shards on a server.
import { type ReaderOptions, SequentialReader } from "../io/sources/reader.js";
import type { Files } from "./files.js";

const MAX_OPEN_FILES = 32;
/** How many of the following shards on a server are started before they are needed. */
const MAX_SHARDS_AHEAD = 8;
/** The first read of such a shard shares this many bytes with the other open ones, within the bounds for one. */
const FIRST_READS_BYTES = 16 << 20;
const [MIN_FIRST_READ_BYTES, MAX_FIRST_READ_BYTES] = [32 << 10, 1 << 20];

/** The files that one job has open. Their number is limited, however many shards the job interleaves. */
export class FileReaders {
  readonly #files: Files;
  readonly #options: ReaderOptions;
  readonly #readers = new Map<number, SequentialReader>();
  /** The open files that hold a descriptor or a connection, oldest first. */
  readonly #withHandles = new Set<number>();
  readonly #order: readonly number[];
  /** The position in `#order` of the next file to be read, and of the next to be started. */
  #reached = 0;
  #started = 0;

  /** `order` lists the files of a whole pass, in the order in which it first reads them. */
  constructor(files: Files, options: ReaderOptions, order: readonly number[] = []) {
    this.#order = order;
    this.#files = files;
    this.#options = options;
  }

  /** Passes up to `length` bytes to `use`, or none at the end of the file. They are valid only during that call. */
  async read(id: number, offset: number, length: number, use: (bytes: Uint8Array) => void): Promise<void> {
    const file = this.#files.file(id);
    if (file.isRemote && offset === 0) this.#startShardsAfter(id);
    let reader = this.#readers.get(id);
    if (reader?.offset !== offset) {
      await this.#close(id);
      this.#readers.set(id, (reader = new SequentialReader(file, this.#options, offset)));
    }
    if (file.holdsNoHandle) this.#withHandles.delete(id);
    else if (this.#withHandles.add(id).size > MAX_OPEN_FILES) await this.#closeOldest();
    const bytes = await reader.read(length);
    use(bytes);
    if (bytes.length === 0 || reader.offset === file.size) await this.#close(id);
  }

  /** The shards on a server are read ahead from the first again. */
  beginPass(): void {
    this.#reached = this.#started = 0;
  }

  async closeAll(): Promise<void> {
    await Promise.all(Array.from(this.#readers.keys(), (id) => this.#close(id)));
  }

  /** The number of shards ahead grows with the number that have been reached, so that a short read stays cheap. */
  #startShardsAfter(id: number): void {
    const position = this.#order.indexOf(id, this.#reached);
    if (position < 0) return;
    this.#reached = position + 1;
    const end = Math.min(this.#reached + Math.min(position >> 1, MAX_SHARDS_AHEAD), this.#order.length);
    for (this.#started = Math.max(this.#started, position, 1); this.#started < end; this.#started++) {
      const next = this.#order[this.#started];
      const file = this.#files.file(next);
      // The first file shows whether the server supports ranges. Without them, each shard would hold a connection.
      if (!file.isRemote || !this.#files.file(this.#order[0]).holdsNoHandle || this.#readers.has(next)) continue;
      const reader = new SequentialReader(file, this.#options);
      this.#readers.set(next, reader);
      const share = Math.floor(FIRST_READS_BYTES / this.#readers.size);
      reader.prefetch(Math.min(Math.max(share, MIN_FIRST_READ_BYTES), MAX_FIRST_READ_BYTES));
    }
  }

  /** A stream is left open, because it could not be opened again. */
  #closeOldest(): Promise<void> | undefined {
    for (const id of this.#withHandles) {
      const { once, holdsNoHandle } = this.#files.file(id);
      if (holdsNoHandle) return void this.#withHandles.delete(id);
      if (!once) return this.#close(id);
    }
    return undefined;
  }

  #close(id: number): Promise<void> | undefined {
    const reader = this.#readers.get(id);
    this.#readers.delete(id);
    this.#withHandles.delete(id);
    return reader?.close();
  }
}
