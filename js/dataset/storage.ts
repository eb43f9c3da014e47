// How a dataset's files are stored, which decides whether TensorFlow can read them.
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
}

export interface StorageDetails extends Pick<OpenOptions, "spec" | "select"> {
  files: FileStorage[];
  /** Whether some file is a stream, which can be read only once. */
  isStream: boolean;
}

/** The key of the method behind `storageDetails`. It is not exported from the package. */
export const STORAGE = Symbol("storage");

export interface HasStorage {
  [STORAGE](): Promise<StorageDetails>;
}

/** Returns the options that were given to `open()`, and what reading has shown so far about the files. */
export function storageDetails(dataset: Dataset<unknown>): Promise<StorageDetails> {
  return (dataset as unknown as HasStorage)[STORAGE]();
}
