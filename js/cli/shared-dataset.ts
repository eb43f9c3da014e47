// Which files `view PATH` hands to the viewer.
import { readdir, stat } from "node:fs/promises";
import { basename, join, relative, resolve, sep } from "node:path";
import type { SharedDataset } from "./server.js";

export async function sharedDataset(path: string): Promise<SharedDataset> {
  const name = basename(resolve(path));
  if ((await stat(path)).isFile()) return { name, files: new Map([[name, path]]) };
  const entries = await readdir(path, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return { name, files: new Map(files.map((file) => [relative(path, file).replaceAll(sep, "/"), file])) };
}
