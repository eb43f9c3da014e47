// `saveDataset` is the short form of `writeDataset` for a folder that `tf.data.Dataset.load` reads.
import type { AnyIterable } from "../dataset/rows.js";
import type { Compression } from "../dataset/types.js";
import type { FolderTarget, TargetOptions } from "../io/destinations/targets.js";
import type { SpecOptions } from "./options.js";
import { checkSource, writeDataset } from "./write-dataset.js";

export type Elements<T = unknown> = AnyIterable<T>;

export interface SaveOptions extends SpecOptions, TargetOptions {
  /** `none` by default. The files do not record it, so `Dataset.load` must be told. */
  compression?: Compression;
  /** The number of shards, 1 by default. Element i goes to shard i modulo this number. */
  shards?: number;
}

/** Writes elements, or copies a dataset, as `tf.data.Dataset.save` would. */
export async function saveDataset(
  target: FolderTarget,
  elements: Elements,
  options?: SaveOptions,
): Promise<{ count: number }> {
  const { spec, compression, shards, overwrite, signal } = options ?? {};
  const own = { format: "saved-dataset", spec, compression, shards, overwrite, signal };
  return writeDataset(target, checkSource(elements, "elements"), own);
}
