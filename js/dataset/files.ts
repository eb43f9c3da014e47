// Connects the source stage to the Rust core, which refers to files and folders by number.
import { TfDataError } from "../errors.js";
import { type ReaderOptions, SequentialReader } from "../io/sources/reader.js";
import type { ResolvedSource, SourceEntry, SourceFile, SourceFolder, SourceShards } from "../io/sources/types.js";
import { DATASET_INFO } from "../tfds/info.js";
import { RecordedCounts } from "../tfds/recorded-counts.js";
import type { ShardSlice } from "../tfds/splits.js";
import type { Container, RecordGroup } from "./formats.js";
import type { AnyOpenOptions } from "./options.js";

/** Rust's `Entry`. Its `path` is redacted, so that no error or warning from the core can show a secret. */
interface CoreEntry {
  id: number;
  name: string;
  path: string;
  folder: boolean;
  size: number | null;
  once: boolean;
  elements?: ShardSlice["elements"];
}

/** The files of a TFDS split, each with the range of its elements to read. */
export interface SplitSource extends SourceShards {
  slices: ShardSlice[];
}

const MAX_RECORD_BYTES = 2 ** 31 - 2 ** 24;

/** Numbers the files and folders of one dataset. */
export class Files {
  readonly recordedCounts = new RecordedCounts();
  readonly #source: ResolvedSource | SplitSource;
  readonly #options: AnyOpenOptions;
  readonly #entries: SourceEntry[] = [];
  readonly #listings = new Map<number, CoreEntry[]>();
  readonly #containers = new Map<number, Container>();
  #rootEntries: CoreEntry[] | undefined;

  constructor(source: ResolvedSource | SplitSource, options: AnyOpenOptions) {
    this.#source = source;
    this.#options = options;
  }

  /** Returns Rust's `Source`. */
  async root(signal?: AbortSignal): Promise<{ entries: CoreEntry[]; pattern?: string }> {
    const source = this.#source;
    const entries = source.kind === "shards" ? source.files : [source];
    if (!this.#rootEntries) {
      const [first] = entries;
      const info = first?.kind === "file" && !("slices" in source) && (await first.sibling?.(DATASET_INFO));
      if (info) await this.recordedCounts.load(info, signal);
      this.#rootEntries = this.#register(entries);
      if ("slices" in source)
        this.#rootEntries.forEach((entry, index) => (entry.elements = source.slices[index].elements));
    }
    return { entries: this.#rootEntries, pattern: source.kind === "shards" ? source.pattern : undefined };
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

  elementsOf(id: number): CoreEntry["elements"] {
    return this.#rootEntries?.[id]?.elements;
  }

  /** Converts a path that the core reports back to the path as the user gave it. */
  unredacted(path: string): string {
    const entry = this.#rootEntries?.find((entry) => entry.path === path);
    return entry ? this.describe(entry.id).path : path;
  }

  /** Each folder is listed only once, so that reopening after an internal error finds the same dataset. */
  async list(id: number, signal?: AbortSignal): Promise<CoreEntry[]> {
    if (!this.#listings.has(id)) {
      const entries = await (this.#entries[id] as SourceFolder).list(signal);
      const info = entries.find(({ name }) => name === DATASET_INFO);
      if (info?.kind === "file") await this.recordedCounts.load(info, signal);
      this.#listings.set(id, this.#register(entries));
    }
    return this.#listings.get(id) as CoreEntry[];
  }

  /** Returns the reader of an ArrayRecord file. */
  container(id: number): Container {
    const { formats, limits } = this.#options;
    const file = this.file(id);
    if (!formats?.length) {
      const advice =
        'Add import { arrayRecord } from "tfdata-wasm/array-record", and the option formats: [arrayRecord]';
      const details = { reason: "format-needed", advice, path: file.path || undefined } as const;
      throw new TfDataError("unknown-format", `${file.path || "the input"}: this is an ArrayRecord file`, details);
    }
    const container =
      this.#containers.get(id) ?? formats[0].open(file, Math.min(limits?.recordBytes ?? 2 ** 30, MAX_RECORD_BYTES));
    this.#containers.set(id, container);
    return container;
  }

  #register(entries: SourceEntry[]): CoreEntry[] {
    return entries.map((entry) => {
      const file = entry.kind === "file" ? entry : undefined;
      const id = this.#entries.push(entry) - 1;
      const count = file && this.recordedCounts.countOf(file);
      const elements = count === undefined ? undefined : ([count, 0, count] satisfies CoreEntry["elements"]);
      return {
        id,
        name: entry.name,
        path: entry.path,
        folder: !file,
        size: file?.size ?? null,
        once: !!file?.once,
        elements,
      };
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

  readRecords(id: number, record: number, offset: number, length: number): Promise<RecordGroup> {
    return this.#files.container(id).read(record, offset, length, async (start, wanted) => {
      const bytes = new Uint8Array(Math.max(0, Math.min(wanted, (this.#files.file(id).size ?? Infinity) - start)));
      let filled = 0;
      for (let before = -1; before < filled && filled < bytes.length;) {
        before = filled;
        await this.read(id, start + filled, bytes.length - filled, (part) => {
          bytes.set(part, filled);
          filled += part.length;
        });
      }
      return bytes.subarray(0, filled);
    });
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
