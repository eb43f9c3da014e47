// How a dataset's files are stored, which decides whether TensorFlow can read them.
import type { Compression, Dataset, PassOptions } from "./types.js";

/** Rust's `Storage`, with the file's path as it appears in `dataset.files`. */
export interface FileStorage {
  path: string;
  /** This is undefined for a file of another format that was skipped, and for a lone `CompressedElement`. */
  compression?: Compression;
  /** Whether a snappy block decompresses to more than 256 KiB. */
  largeSnappyBlock: boolean;
  severalZlibStreams: boolean;
  emptyFirstGzipMember: boolean;
}

export interface StorageDetails {
  /** Whether the spec is the one that the user gave to `open()`. */
  specFromOption: boolean;
  files: FileStorage[];
}

/** The key of the method behind `storageDetails`. It is not exported from the package. */
export const STORAGE = Symbol("storage");

export interface HasStorage {
  [STORAGE](options: PassOptions): Promise<StorageDetails>;
}

/** Reads the files unless a whole pass has been made already. Damage is an error unless the dataset skips it. */
export function storageDetails(dataset: Dataset<unknown>, options: PassOptions = {}): Promise<StorageDetails> {
  return (dataset as unknown as HasStorage)[STORAGE](options);
}
