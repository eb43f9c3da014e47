// How a dataset was opened and how its files are stored, for the writers and the generated Python.
import type { Warning } from "../errors.js";
import { type Schema, createSchema, selectSchema } from "../features/schema.js";
import type { SourceFile } from "../io/sources/types.js";
import { getOwn } from "../objects.js";
import type { EngineDataset } from "./engine-dataset.js";
import type { AnyOpenOptions } from "./options.js";
import type { Compression, Dataset, OpenOptions } from "./types.js";

/** Rust's `Storage`, with the file's path as it appears in `dataset.files`. */
export interface FileStorage {
  path: string;
  /** This is undefined for a file of another format that was skipped, and for a single `CompressedElement`. */
  compression?: Compression;
  /** Whether a snappy block decompresses to more than 256 KiB. */
  largeSnappyBlock: boolean;
  severalZlibStreams: boolean;
  emptyFirstGzipMember: boolean;
  /** For a shard of TensorFlow Datasets, its number of elements and the start and the end of those that are read. */
  elements?: [count: number, start: number, end: number];
}

export interface StorageDetails extends Pick<OpenOptions, "spec" | "select" | "split" | "shard" | "order"> {
  /** The name of the container format. */
  format: string;
  schema?: Schema;
  /** Whether the elements are a selection, or have other names than the stored ones. */
  original: boolean;
  /** Adds to the dataset's warnings. */
  warn(warning: Warning): void;
  /** Whether the `shard` option chose a part. */
  isShard: boolean;
  /** Returns what reading has shown so far about the files. */
  files(): Promise<FileStorage[]>;
  /** What `open()` was given. `files` has those of the other parts too. */
  readonly input: { files: SourceFile[]; isFolder: boolean; options: AnyOpenOptions };
  /** Whether some file is a stream, which can be read only once. */
  isStream: boolean;
}

/** The key of the property behind `storageDetails`. Only the package's own entry points share it. */
export const STORAGE = Symbol.for("tfdata-wasm.storage");

export interface HasStorage {
  readonly [STORAGE]: StorageDetails;
}

export function storageDetails(dataset: Dataset<unknown>): StorageDetails {
  return (dataset as unknown as HasStorage)[STORAGE];
}

export function describeStorage(dataset: EngineDataset): StorageDetails {
  const { core, files, description, options, messages } = dataset.source;
  const { select, drop, rename } = options;
  const isProjected = !!(drop ?? rename ?? (messages && select));
  return {
    spec: options.spec,
    select,
    split: options.split,
    shard: options.shard,
    order: options.order,
    format: description.format,
    schema: storedSchema(dataset),
    async files() {
      const stored = (await core.get()).use((source) => source.storage() as FileStorage[]);
      return description.files.map((id, index) => ({
        ...stored[index],
        path: files.describe(id).path,
        elements: files.elementsOf(id),
      }));
    },
    get input() {
      return { files: files.all, isFolder: files.isFolder, options };
    },
    isStream: files.hasStream,
    original: dataset.isSelection || isProjected,
    warn: dataset.diagnostics.onWarning,
    isShard: options.shard != null,
  };
}

/** Returns the name that a stored key has in the dataset, or none if it is left out. */
export function namesAfter({ select, drop, rename }: AnyOpenOptions, key: string): string[] {
  return drop?.includes(key) || select?.includes(key) === false ? [] : [getOwn(rename ?? {}, key) ?? key];
}

/** The declared features that the dataset has, under the names that it gives them. */
export function storedSchema({ source: { description, options } }: EngineDataset): Schema | undefined {
  const schema = description.schema && selectSchema(description.schema, options.select);
  if (!schema || !(options.drop ?? options.rename)) return schema;
  const level = Number(schema.isSequence);
  const renamed = (path: string[]) =>
    path.length <= level ? [path] : namesAfter(options, path[level]).map((name) => path.with(level, name));
  const leaves = schema.leaves.flatMap((leaf) =>
    renamed(leaf.path).map((path) => ({ ...leaf, path, key: path.slice(level).join("/") })),
  );
  return createSchema(leaves, { ...schema, dicts: schema.dicts.flatMap(renamed) });
}
