// How a dataset was opened and how its files are stored, which decides the Python that can load it.
import type { EngineDataset } from "../dataset/engine-dataset.js";
import type { Compression, OpenOptions } from "../dataset/types.js";
import type { Problem } from "../errors.js";
import { type Schema, selectSchema } from "../features/schema.js";

/** Rust's `Storage`, with the file's path as it appears in `dataset.files`. */
export interface FileStorage {
  path: string;
  /** This is undefined for a file of another format that was skipped, and for a single `CompressedElement`. */
  compression?: Compression;
  /** Whether a snappy block decompresses to more than 256 KiB. */
  largeSnappyBlock: boolean;
  severalZlibStreams: boolean;
  emptyFirstGzipMember: boolean;
  dialect?: { delimiter: string; decimalMark: string; linesAboveHeader: number };
  /** For a shard of TensorFlow Datasets, its number of elements and the start and the end of those that are read. */
  elements?: [count: number, start: number, end: number];
}

export interface Storage extends Pick<OpenOptions, "spec" | "select" | "split"> {
  /** The name of the container format. */
  format: string;
  /** The declared features that are selected. */
  schema?: Schema;
  files: FileStorage[];
  /** The name of the split, whether or not the option `split` chose it. */
  splitName?: string;
  isHuggingFace: boolean;
  /** Whether a folder was opened, and whether the dataset's `location` also holds the files of other splits. */
  isFolder: boolean;
  isPartOfFolder: boolean;
  /** Whether a file of this name was seen beside the data. */
  hasFile(name: string): boolean;
  damage: readonly Problem[];
}

/** It has what reading has shown so far about the files. */
export async function describeStorage({ source }: EngineDataset, damage: readonly Problem[]): Promise<Storage> {
  const { spec, select, split } = source.options;
  const { format, schema, files: ids, split: splitName, isHuggingFace = false, location } = source.description;
  const stored = (await source.core.get()).use((core) => core.storage() as FileStorage[]);
  const files = ids.map((id, index) => ({
    ...stored[index],
    path: source.files.describe(id).path,
    elements: source.files.elementsOf(id),
  }));
  return {
    spec,
    select,
    split,
    format,
    schema: schema && selectSchema(schema, select),
    files,
    splitName,
    isHuggingFace,
    isFolder: source.files.folderPath !== undefined,
    isPartOfFolder: splitName !== undefined && location === source.files.folderPath,
    hasFile: (name) => source.files.has(name),
    damage,
  };
}
