// Lists the folders that the core asks for, and returns the files that it chooses for a TFDS split or slice.
import { invalidArgument } from "../errors.js";
import { tfdsShardFolders, tfdsShards } from "../generated/core.js";
import type { SourceFile } from "../io/sources/types.js";
import { callWasm } from "../wasm/runtime.js";
import type { TfdsFolder } from "./folder.js";

/** Rust's `Shard`. */
export interface ShardSlice {
  path: string;
  /** The number of elements in the shard, and the start and the end of those in the slice. */
  elements?: [count: number, start: number, end: number];
}

/** Rust's `MissingShard`, which only goes back to the core. */
export type MissingShard = object;

/** Without `split`, the core chooses the only one whose files are there. */
export async function findShards(
  folder: TfdsFolder,
  split: string | undefined,
  readsArrayRecord: boolean,
): Promise<{ files: SourceFile[]; slices: ShardSlice[]; missing: MissingShard[] }> {
  if (split != null && typeof split !== "string") throw invalidArgument('must be a string, such as "train"', "split");
  const { info, prefix } = folder;
  const files = await folder.list(callWasm(() => tfdsShardFolders(info, split) as string[]));
  const { shards, missing } = callWasm(
    () =>
      tfdsShards(info, split, { prefix, files, readsArrayRecord }) as { shards: ShardSlice[]; missing: MissingShard[] },
  );
  return { files: shards.map(({ path }) => folder.shard(path)), slices: shards, missing };
}
