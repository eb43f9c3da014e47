// The files of one source, by the numbers under which Rust knows them.
import type {
  ByteReader,
  ReadOptions,
  ResolvedSource,
  SourceEntry,
  SourceFile,
  SourceFolder,
} from "../io/sources/types.js";

/** Rust's `Entry`. */
interface CoreEntry {
  id: number;
  name: string;
  path: string;
  folder: boolean;
  size: number | null;
  once: boolean;
}

export class Files {
  readonly #entries: SourceEntry[] = [];
  /** Rust's `Source`. */
  readonly root: { entries: CoreEntry[]; pattern?: string };
  readonly #listings = new Map<number, CoreEntry[]>();

  constructor(source: ResolvedSource) {
    const isShards = source.kind === "shards";
    this.root = {
      entries: this.#number(isShards ? source.files : [source]),
      pattern: isShards ? source.pattern : undefined,
    };
  }

  file(id: number): SourceFile {
    return this.#entries[id] as SourceFile;
  }

  /** A folder is listed once, so that opening again after a fault finds the same dataset. */
  async list(id: number, signal?: AbortSignal): Promise<CoreEntry[]> {
    const listing = this.#listings.get(id) ?? this.#number(await (this.#entries[id] as SourceFolder).list(signal));
    this.#listings.set(id, listing);
    return listing;
  }

  #number(entries: SourceEntry[]): CoreEntry[] {
    return entries.map((entry) => {
      const file = entry.kind === "file" ? entry : undefined;
      const id = this.#entries.push(entry) - 1;
      return { id, name: entry.name, path: entry.path, folder: !file, size: file?.size ?? null, once: !!file?.once };
    });
  }
}

const MOST_OPEN = 32;

/** The readers of one job: few at once, however many files it takes turns with. */
export class OpenFiles {
  readonly #files: Files;
  readonly #options: ReadOptions;
  readonly #open = new Map<number, { reader: ByteReader; offset: number }>();

  constructor(files: Files, options: ReadOptions) {
    this.#files = files;
    this.#options = options;
  }

  /** Hands `use` the bytes, which last no longer than that call. */
  async read(id: number, offset: number, length: number, use: (bytes: Uint8Array) => void): Promise<void> {
    const file = this.#files.file(id);
    let open = this.#open.get(id);
    if (open?.offset !== offset) {
      await this.#close(id);
      if (this.#open.size === MOST_OPEN) await this.#close(this.#open.keys().next().value as number);
      this.#open.set(id, (open = { reader: file.open(offset, this.#options), offset }));
    }
    const bytes = await open.reader.read(length);
    use(bytes);
    open.offset += bytes.length;
    if (bytes.length === 0 || open.offset === file.size) await this.#close(id);
  }

  async closeAll(): Promise<void> {
    await Promise.all(Array.from(this.#open.keys(), (id) => this.#close(id)));
  }

  #close(id: number): Promise<void> | undefined {
    const open = this.#open.get(id);
    this.#open.delete(id);
    return open?.reader.close();
  }
}
