// Connects the source stage to the Rust core, which refers to files and folders by number.
import type {
  LinkTarget,
  ResolvedSource,
  SourceEntry,
  SourceFile,
  SourceFolder,
  SourceShards,
} from "../io/sources/types.js";
import { DATASET_INFO } from "../tfds/info.js";
import { RecordedCounts } from "../tfds/recorded-counts.js";
import type { ShardSlice } from "../tfds/splits.js";
import type { ContainerFormat, TableFormat } from "./formats.js";
import type { AnyOpenOptions } from "./options.js";

/** Rust's `Entry`. Its `path` is redacted, so that no error or warning from the core can show a secret. */
interface CoreEntry {
  id: number;
  name: string;
  path: string;
  folder: boolean;
  size: number | null;
  once: boolean;
  remote: boolean;
  link?: LinkTarget;
  elements?: ShardSlice["elements"];
}

/** The files of a TFDS split, each with the range of its elements to read. */
export interface SplitSource extends SourceShards {
  slices: ShardSlice[];
}

/** Numbers the files and folders of one dataset. */
export class Files {
  readonly recordedCounts = new RecordedCounts();
  readonly #source: ResolvedSource | SplitSource;
  readonly #options: AnyOpenOptions;
  readonly #entries: SourceEntry[] = [];
  readonly #listings = new Map<number, CoreEntry[]>();
  #rootEntries: CoreEntry[] | undefined;
  #rootIds: Map<string, number> | undefined;
  #hasStream = false;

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
    return this.#hasStream;
  }

  /** Every file that was named or listed, whether or not the dataset reads it. */
  get all(): SourceFile[] {
    return this.#entries.filter((entry) => entry.kind === "file");
  }

  /** A TensorBoard log may be written while it is read. */
  get mayGrow(): boolean {
    return this.#options.records === "scalars";
  }

  get isFolder(): boolean {
    return this.#source.kind === "folder";
  }

  /** Whether a file of this name was named or listed. */
  has(name: string): boolean {
    return this.#entries.some((entry) => entry.kind === "file" && entry.name === name);
  }

  /** The path of the folder that was opened, if it is one. */
  get folderPath(): string | undefined {
    return this.#source.kind === "folder" ? this.#source.path : undefined;
  }

  file(id: number): SourceFile {
    return this.#entries[id] as SourceFile;
  }

  /** Returns a file's entry in `dataset.files`, with its path as the user gave it. */
  describe(id: number): { path: string; size: number | null } {
    const file = this.file(id);
    const entry = { path: file.unredactedPath ?? file.path, size: file.size };
    // The size of a file on a server may become known when it is read.
    return file.size === null && file.isRemote ? Object.defineProperty(entry, "size", { get: () => file.size }) : entry;
  }

  elementsOf(id: number): CoreEntry["elements"] {
    return this.#rootEntries?.[id]?.elements;
  }

  /** Converts a path that the core reports back to the path as the user gave it. */
  unredacted(path: string): string {
    this.#rootIds ??= new Map(this.#rootEntries?.map((entry) => [entry.path, entry.id] as const).reverse());
    const id = this.#rootIds.get(path);
    return id === undefined ? path : this.describe(id).path;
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

  /** The codecs for ArrayRecord files, if the option `formats` has them. */
  get codecs(): ContainerFormat | undefined {
    return this.#options.formats?.find((format) => format.name === "array-record");
  }

  /** The decoder of Parquet or Arrow files, if the option `formats` has it. */
  async plugIn(name: string): Promise<TableFormat | undefined> {
    const found = this.#options.formats?.find((format) => format.name === name);
    return found && "load" in found ? found.load() : (found as TableFormat | undefined);
  }

  #register(entries: SourceEntry[]): CoreEntry[] {
    return entries.map((entry) => {
      const file = entry.kind === "file" ? entry : undefined;
      const id = this.#entries.push(entry) - 1;
      if (file?.once) this.#hasStream = true;
      const count = file && this.recordedCounts.countOf(file);
      const elements = count === undefined ? undefined : ([count, 0, count] satisfies CoreEntry["elements"]);
      return {
        id,
        name: entry.name,
        path: entry.path,
        folder: !file,
        size: file?.size ?? null,
        once: !!file?.once,
        remote: !!file?.isRemote,
        link: entry.link,
        elements,
      };
    });
  }
}
