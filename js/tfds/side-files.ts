// Finds the files of a TFDS folder that are neither its shards nor the metadata that describes them.
import { readText } from "../io/sources/reader.js";
import type { TfdsFolder } from "./folder.js";
import { DATASET_INFO } from "./info.js";

/** Rust's `SideFiles`. */
export interface SideFiles {
  /** The text of `metadata.json`, which TFDS gives as `info.metadata`. */
  metadata?: string;
  /** The names of the files that are not read, such as the vocabulary of a feature. */
  unread: string[];
}

const METADATA = "metadata.json";
/** The text is read each time that the dataset is opened, and goes into each Parquet file. */
const MAX_METADATA_BYTES = 1 << 20;
const DESCRIBING_FILES = [DATASET_INFO, "features.json", "LICENSE"];
/** Hidden files, shards and their indexes, and what older releases wrote of an `Image` besides `features.json`. */
const NO_SIDE_FILE = /^[._]|-of-\d|\.(tfrecord|array_record)|\.image\.json$/;

/** A folder at a URL cannot be listed, so none are found there. */
export async function findSideFiles(
  folder: TfdsFolder,
  labelsFiles: string[],
  signal: AbortSignal | undefined,
): Promise<SideFiles> {
  const known = new Set([...DESCRIBING_FILES, ...labelsFiles]);
  const names = ((await folder.list([""])) ?? []).filter((name) => !known.has(name) && !NO_SIDE_FILE.test(name)).sort();
  const file = names.includes(METADATA) ? folder.shard(METADATA) : undefined;
  // A link in a folder from a stranger could put one of the reader's own files into the output.
  if (!file || file.link || (file.size ?? Infinity) > MAX_METADATA_BYTES) return { unread: names };
  return { metadata: await readText(file, signal), unread: names.filter((name) => name !== METADATA) };
}
