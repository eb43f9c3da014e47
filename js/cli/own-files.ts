// The files that each format writes into a folder. `--force` replaces a folder only if it holds nothing else.
import { type Dirent, existsSync } from "node:fs";
import { join } from "node:path";

/** `path` is relative to the output folder, with `/` between its parts. */
export type IsOwn = (entry: Dirent, path: string) => boolean;

const PICTURE_METADATA = ["metadata.jsonl", "metadata.parquet"];
const SAVED_DATASET_FILE = /^(snapshot\.metadata|dataset_spec\.pb|\d+\/\d+\.shard\/\d+\.snapshot)$/;
const SAVED_DATASET_FOLDER = /^\d+(\/\d+\.shard)?$/;

const filesNamed =
  (pattern: RegExp): IsOwn =>
  (entry, path) =>
    entry.isFile() && pattern.test(path);

export const OWN_FILES = {
  tfrecord: filesNamed(/^part-\d+-of-\d+\.tfrecord$/),
  parquet: filesNamed(/^part-\d+-of-\d+\.parquet$/),
  "saved-dataset": (entry, path) =>
    entry.isDirectory() ? SAVED_DATASET_FOLDER.test(path) : entry.isFile() && SAVED_DATASET_FILE.test(path),
  // A camera names its pictures in the same way, as in 20240101.jpg, but writes no metadata beside them.
  pictures: (entry, path) =>
    entry.isFile() &&
    (PICTURE_METADATA.includes(path) ||
      (/^\d{8,}(-\d+)?\.\w+$/.test(path) && PICTURE_METADATA.some((name) => existsSync(join(entry.parentPath, name))))),
} satisfies Record<string, IsOwn>;

/** The formats whose files have names that nothing else would have. */
const DISTINCTIVE = ["tfrecord", "parquet", "saved-dataset"];

/** Accepts what `split` writes: for each of the `parts`, a file or a folder in the format `to` or in a distinctive one. */
export function ownParts(parts: string[], to?: string): IsOwn {
  const formats = Object.entries(OWN_FILES).filter(([name]) => name === to || DISTINCTIVE.includes(name));
  return (entry, path) => {
    const [part, ...below] = path.split("/");
    if (below.length === 0) return parts.includes(part) && (entry.isFile() || entry.isDirectory());
    return formats.some(([, isOwn]) => isOwn(entry, below.join("/")));
  };
}
