// `writeTfRecord` is the short form of `writeDataset` for TFRecord files.
import { engineOf } from "../dataset/engine-dataset.js";
import type { Compression } from "../dataset/types.js";
import type { FileTarget, FolderTarget, TargetOptions } from "../io/destinations/targets.js";
import type { RecordOptions, WriteOptions } from "./options.js";
import type { Elements } from "./save.js";
import { checkSource, writeDataset } from "./write-dataset.js";

export interface TfRecordOptions extends RecordOptions {
  /** `none` by default. */
  compression?: Compression;
}

/**
 * Writes rows, or copies a dataset, to one TFRecord file.
 *
 * A row is an object of features, `{ context, featureLists }`, bytes or text, or a message whose type is given as
 * `records`. Each row is copied at once, so a generator may reuse its arrays. A tensor is stored in row-major order,
 * without its shape.
 *
 * | a feature | its kind |
 * | --- | --- |
 * | text or a `Uint8Array`, or an array of them | bytes |
 * | `bigint`s, booleans, or any other typed array or tensor of integers | `int64` |
 * | a typed array or tensor of floats | `float32` |
 * | plain numbers, or an empty array | what `features` says |
 * | `null`; `undefined` | a feature with no kind; no feature |
 * | an object | a feature for each key, such as `image/width` |
 *
 * @example
 * await writeTfRecord("reviews.tfrecord", [{ text: "a fine film", label: 1 }], { features: { label: "int64" } });
 */
export function writeTfRecord(
  target: FileTarget,
  rows: Elements,
  options?: TfRecordOptions & TargetOptions,
): Promise<{ count: number }>;
/** Writes a folder of files named `part-0000I-of-0000N.tfrecord`. Row i goes to shard i modulo `shards`. */
export function writeTfRecord(
  target: FolderTarget,
  rows: Elements,
  options: TfRecordOptions & TargetOptions & { shards: number },
): Promise<{ count: number }>;
export async function writeTfRecord(
  target: FileTarget | FolderTarget,
  rows: Elements,
  options?: TfRecordOptions & TargetOptions & { shards?: number },
): Promise<{ count: number }> {
  const { shards, overwrite, signal } = options ?? {};
  return writeDataset(target, checkSource(rows, "rows"), { ...writeOptions(rows, options), shards, overwrite, signal });
}

export function writeOptions(rows: Elements, options: TfRecordOptions | undefined): WriteOptions {
  const { records, features, featureLists, roundFloats, compression } = options ?? {};
  // `writeTfRecord` and `toTfRecord` leave a tensor's shape to the reader.
  // Records that are only copied lose none, and may replace their files.
  const flatten = !engineOf(rows)?.source.description.records || !!(features ?? featureLists);
  return { format: "tfrecord", records, features, featureLists, roundFloats, compression, flatten };
}
