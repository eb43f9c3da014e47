// How a dataset was opened and how its files are stored, for the writers and the generated Python.
import type { Schema } from "../features/schema.js";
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

export interface StorageDetails extends Pick<OpenOptions, "spec" | "select" | "split"> {
  /** The name of the container format. */
  format: string;
  schema?: Schema;
  /** Opens the records of a TFDS split as bytes. */
  openStored?: () => Promise<AnyDataset<unknown>>;
  /** Returns what reading has shown so far about the files. */
  files(): Promise<FileStorage[]>;
  /** Whether some file is a stream, which can be read only once. */
  isStream: boolean;
}

/** The key of the property behind `storageDetails`. It is not exported from the package. */
export const STORAGE = Symbol("storage");

export interface HasStorage {
  readonly [STORAGE]: StorageDetails;
}

export function storageDetails(dataset: AnyDataset<unknown>): StorageDetails {
  return (dataset as unknown as HasStorage)[STORAGE];
}
