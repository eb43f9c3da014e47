// Connects the source stage to the Rust core, which refers to files and folders by number.
import { type ReaderOptions, SequentialReader } from "../io/sources/reader.js";
import type { ResolvedSource, SourceEntry, SourceFile, SourceFolder } from "../io/sources/types.js";

/** Rust's `Entry`. Its `path` is redacted, so that no error or warning from the core can show a secret. */
interface CoreEntry {
  id: number;
  name: string;
  path: string;
  folder: boolean;
  size: number | null;
  once: boolean;
}

/** Numbers the files and folders of one dataset. */
export class Files {
  /** Rust's `Source`. */
  readonly root: { entries: CoreEntry[]; pattern?: string };
  readonly #entries: SourceEntry[] = [];
  readonly #listings = new Map<number, CoreEntry[]>();

  constructor(source: ResolvedSource) {
    const isShards = source.kind === "shards";
    this.root = {
      entries: this.#register(isShards ? source.files : [source]),
      pattern: isShards ? source.pattern : undefined,
    };
  }

  get hasStream(): boolean {
    return this.#entries.some((entry) => entry.kind === "file" && entry.once);
  }

  file(id: number): SourceFile {
    return this.#entries[id] as SourceFile;
  }

  /** Returns a file's entry in `dataset.files`, with its path as the user gave it. */
  describe(id: number): { path: string; size: number | null } {
    const { path, unredactedPath = path, size } = this.file(id);
    return { path: unredactedPath, size };
  }

  /** Converts a path that the core reports back to the path as the user gave it. */
  unredacted(path: string): string {
    const entry = this.root.entries.find((entry) => entry.path === path);
    return entry ? this.describe(entry.id).path : path;
  }

  /** Each folder is listed only once, so that reopening after an internal error finds the same dataset. */
  async list(id: number, signal?: AbortSignal): Promise<CoreEntry[]> {
    const listing = this.#listings.get(id) ?? this.#register(await (this.#entries[id] as SourceFolder).list(signal));
    this.#listings.set(id, listing);
    return listing;
  }

  /** Returns the file called `name` in the folder of file `id`, as a listing of one entry or none. */
  async sibling(id: number, name: string): Promise<CoreEntry[]> {
    const listing = [...this.#listings.values()].find((entries) => entries.some((entry) => entry.id === id));
    if (listing) return listing.filter((entry) => entry.name === name && !entry.folder);
    const file = await this.file(id).sibling?.(name);
    return this.#register(file ? [file] : []);
  }

  #register(entries: SourceEntry[]): CoreEntry[] {
    return entries.map((entry) => {
      const file = entry.kind === "file" ? entry : undefined;
      const id = this.#entries.push(entry) - 1;
      return { id, name: entry.name, path: entry.path, folder: !file, size: file?.size ?? null, once: !!file?.once };
    });
  }
}

const MAX_OPEN_FILES = 32;

/** The files that one job has open. Their number is limited, however many shards the job interleaves. */
export class OpenFiles {
  readonly #files: Files;
  readonly #options: ReaderOptions;
  readonly #readers = new Map<number, SequentialReader>();

  constructor(files: Files, options: ReaderOptions) {
    this.#files = files;
    this.#options = options;
  }

  /** Passes up to `length` bytes to `use`, or none at the end of the file. They are valid only during that call. */
  async read(id: number, offset: number, length: number, use: (bytes: Uint8Array) => void): Promise<void> {
    const file = this.#files.file(id);
    let reader = this.#readers.get(id);
    if (reader?.offset !== offset) {
      await this.#close(id);
      if (this.#readers.size >= MAX_OPEN_FILES) await this.#closeOldest();
      this.#readers.set(id, (reader = new SequentialReader(file, this.#options, offset)));
    }
    const bytes = await reader.read(length);
    use(bytes);
    if (bytes.length === 0 || reader.offset === file.size) await this.#close(id);
  }

  async closeAll(): Promise<void> {
    await Promise.all(Array.from(this.#readers.keys(), (id) => this.#close(id)));
  }

  /** A stream is left open, because it could not be opened again. */
  #closeOldest(): Promise<void> | undefined {
    for (const id of this.#readers.keys()) if (!this.#files.file(id).once) return this.#close(id);
    return undefined;
  }

  #close(id: number): Promise<void> | undefined {
    const reader = this.#readers.get(id);
    this.#readers.delete(id);
    return reader?.close();
  }
}
