// How a dataset was opened and how its files are stored, for the writers and the generated Python.
import type { RecordChunk } from "../chunk/record-chunk.js";
import type { Warning } from "../errors.js";
import type { Schema } from "../features/schema.js";
import type { SourceFile } from "../io/sources/types.js";
import type { ElementReader } from "./element-reader.js";
import type { AnyOpenOptions } from "./options.js";
import type { DatasetReader } from "./reader.js";
import type { AnyDataset, Compression, OpenOptions } from "./types.js";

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
  /** Reads the records as they are stored. It is absent if the elements have other features than their records. */
  storedRecords?: (signal?: AbortSignal) => AsyncIterable<RecordChunk>;
  /** Returns the place of a row of a chunk's records. */
  describePlace: DatasetReader["describePlace"];
  /** Returns all the elements with their stored names. It is absent if that is what the dataset has. */
  original?: () => AnyDataset<unknown>;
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

export function storageDetails(dataset: AnyDataset<unknown>): StorageDetails {
  return (dataset as unknown as HasStorage)[STORAGE];
}

export function describeStorage(
  { reader, projection, isUnchanged }: ElementReader,
  records: StorageDetails["storedRecords"],
  original: StorageDetails["original"],
  warn: StorageDetails["warn"],
): StorageDetails {
  const { core, description, content, options } = reader;
  const files = async () => {
    const stored = (await core.get()).use((dataset) => dataset.storage() as FileStorage[]);
    return description.files.map((id, index) => ({
      ...stored[index],
      path: core.files.describe(id).path,
      elements: core.files.elementsOf(id),
    }));
  };
  return {
    spec: options.spec,
    select: options.select,
    split: options.split,
    shard: options.shard,
    order: options.order,
    format: description.format,
    schema: content.schema && (projection?.schema(content.schema) ?? content.schema),
    storedRecords: isUnchanged ? records : undefined,
    describePlace: (...place) => reader.describePlace(...place),
    files,
    get input() {
      return { files: core.files.all, isFolder: core.files.isFolder, options };
    },
    isStream: core.files.hasStream,
    original,
    warn,
    isShard: options.shard != null,
  };
}
