// Arranges the files that were named one by one, or by a pattern, for the viewer.
import type { SourceFile } from "../io/sources/types.js";
import type { SharedDataset } from "./server.js";

type Arranged = Pick<SharedDataset, "root" | "shards" | "files">;

const folderOf = (path: string): string => path.replace(/[^/\\]*$/, "");

/**
 * Files with unlike names in one folder, such as train and test shards, may be several datasets. They are served as a
 * folder, in which the page offers the choice as it does for picked files. Any others are shards in the given order.
 */
export function namedFiles(files: [path: string, file: string | SourceFile][], mayBeSeveral = true): Arranged {
  const root = folderOf(files[0]?.[0] ?? "");
  if (files.some(([path]) => folderOf(path) !== root)) return { shards: true, files: new Map(files) };
  const byName = new Map(files.map(([path, file]) => [path.slice(root.length), file]));
  const areAlike = new Set([...byName.keys()].map((name) => name.replace(/\d/g, ""))).size === 1;
  return { root, shards: areAlike || !mayBeSeveral, files: byName };
}
