// Lists the folders that the core asks for, and returns the files that it chooses for a TFDS split or slice.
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

/** Rust's `Selection`. */
interface Selection {
  shards: ShardSlice[];
  missing: MissingShard[];
  /** The name of the split, unless the shards are from several. */
  split?: string;
}

/** Without `split`, the core chooses the only one whose files are there. */
export async function findShards(
  folder: TfdsFolder,
  split: string | undefined,
  readsArrayRecord: boolean,
): Promise<Selection & { files: SourceFile[] }> {
  const { info, prefix } = folder;
  const files = await folder.list(callWasm(() => tfdsShardFolders(info, split) as string[]));
  const selection = callWasm(() => tfdsShards(info, split, { prefix, files, readsArrayRecord }) as Selection);
  return { ...selection, files: selection.shards.map(({ path }) => folder.shard(path)) };
}
