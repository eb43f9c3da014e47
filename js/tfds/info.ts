// Reads `dataset_info.json`, in which TensorFlow Datasets (TFDS) lists a dataset's splits and their shards.
import { TfDataError } from "../errors.js";
import { fileError } from "../io/sources/errors.js";
import { readText } from "../io/sources/reader.js";
import type { SourceFile } from "../io/sources/types.js";
import { isSize } from "../values/check.js";

export const DATASET_INFO = "dataset_info.json";
const DEFAULT_TEMPLATE = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}";
const MAX_PATH_LENGTH = 1024;

export interface Split {
  name: string;
  shardCounts: number[];
  /** Returns a shard's path, relative to the folder. */
  shardPath(index: number): string;
}

export interface DatasetInfo {
  name: string;
  version: string;
  config: string | null;
  description: string;
  fileFormat: string;
  splits: Split[];
}

/** The content of a metadata file, whose form is checked where it is used. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export async function readJson(file: SourceFile, signal?: AbortSignal): Promise<Json> {
  const text = await readText(file, signal);
  try {
    return JSON.parse(text);
  } catch (cause) {
    const pointer = text.startsWith("version https://git-lfs") ? ": it is a Git LFS pointer. Run git lfs pull" : "";
    throw fileError("malformed", file.path, `this is not valid JSON${pointer || ` (${(cause as Error).message})`}`, {});
  }
}

export async function readDatasetInfo(file: SourceFile, signal?: AbortSignal): Promise<DatasetInfo> {
  const json = await readJson(file, signal);
  const malformed = (cause: string) => new TfDataError("malformed", `${file.path}: ${cause}`, { path: file.path });
  const text = (value: unknown, fallback = ""): string => (typeof value === "string" && value) || fallback;
  if (!text(json?.name) || !Array.isArray(json.splits ?? [])) {
    throw malformed("this was not written by TensorFlow Datasets, since it lacks a name and a list of splits");
  }
  const fileFormat = text(json.fileFormat, "tfrecord");
  const toSplit = (split: Json): Split => {
    const lengths: unknown = split?.shardLengths ?? [];
    const shardCounts = Array.isArray(lengths)
      ? lengths.map((count) => (/^\d+$/.test(String(count)) ? Number(count) : NaN))
      : [NaN];
    if (!text(split?.name) || !shardCounts.every(isSize))
      throw malformed("a split lacks its name or valid shardLengths");
    const digits = (number: number) => String(number).padStart(Math.max(5, String(shardCounts.length).length), "0");
    const shardPath = (index: number): string => {
      const values: Record<string, string | undefined> = {
        DATASET: json.name,
        SPLIT: split.name,
        FILEFORMAT: fileFormat,
        SHARD_INDEX: digits(index),
        NUM_SHARDS: digits(shardCounts.length),
        SHARD_X_OF_Y: `${digits(index)}-of-${digits(shardCounts.length)}`,
      };
      const template = text(split.filepathTemplate, DEFAULT_TEMPLATE).slice(0, MAX_PATH_LENGTH);
      const path = template.replace(
        /\{([A-Z_]+)\}/g,
        (whole, name) => values[name]?.slice(0, MAX_PATH_LENGTH) ?? whole,
      );
      if (isInsideFolder(path)) return path;
      throw malformed(`the shards of ${JSON.stringify(split.name)} would not be inside the folder`);
    };
    return { name: split.name, shardCounts, shardPath };
  };
  return {
    name: json.name,
    version: text(json.version),
    config: text(json.configName) || null,
    description: text(json.description),
    fileFormat,
    splits: (json.splits ?? []).map(toSplit),
  };
}

export function isInsideFolder(path: string): boolean {
  return path.length < MAX_PATH_LENGTH && path.split(/[/\\]/).every((name) => name !== "" && name !== "..");
}
