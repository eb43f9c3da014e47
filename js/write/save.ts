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

/**
 * Writes elements, or copies a dataset, as `tf.data.Dataset.save` would.
 *
 * Without a `spec`, every leaf must be a tensor or another `Value`. The first element fixes the structure and the
 * dtypes, and a size or a rank that varies becomes unknown. With a `spec`, a leaf may also be plain:
 *
 * | spec | also takes |
 * | --- | --- |
 * | `tensor` | a scalar, nested arrays, or a flat typed array, which is laid out in the spec's shape |
 * | `ragged` | nested arrays |
 * | `sparse` | `{ indices, values, denseShape }` of nested arrays |
 * | `optional` | the value itself, or `null` or a missing key for nothing |
 * | `tensor` of dtype `variant` | an array of tensors, which becomes a `CompressedElement` |
 *
 * A `dict` with a `name` is a named tuple, whose name and keys must be Python identifiers.
 *
 * @example
 * await saveDataset("words", [{ ids: tensor([5n, 8n]) }, { ids: tensor([7n]) }], { compression: "gzip" });
 */
export async function saveDataset(
  target: FolderTarget,
  elements: Elements,
  options?: SaveOptions,
): Promise<{ count: number }> {
  const { spec, compression, shards, overwrite, signal } = options ?? {};
  const own = { format: "saved-dataset", spec, compression, shards, overwrite, signal };
  return writeDataset(target, checkSource(elements, "elements"), own);
}
