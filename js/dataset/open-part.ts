// Opens a split of a folder that neither has the metadata of TFDS at its top, nor the usual names of splits.
import { TfDataError } from "../errors.js";
import type { ResolvedSource, SourceEntry } from "../io/sources/types.js";
import { searchForTfdsFolder } from "../tfds/folder.js";
import type { Dataset } from "./dataset.js";
import { declaredSchema } from "./declared.js";
import { openFiles } from "./open-files.js";
import { openSplit } from "./open-split.js";
import type { AnyOpenOptions } from "./options.js";

/** It has no digits, which would number a shard. */
const EXTENSIONS = /^(\.[a-z_]+)+$/i;

/** It is a split of the one TFDS dataset below, or else the entry of that name, as `writeDataset` writes each part. */
export async function openPart(root: ResolvedSource, split: string, options: AnyOpenOptions): Promise<Dataset> {
  const tfdsFolder = await searchForTfdsFolder(root, options.signal).catch((error: TfDataError) =>
    error.reason === "missing-metadata" ? undefined : Promise.reject(error),
  );
  if (tfdsFolder) return openSplit(tfdsFolder, options);
  const part = root.kind === "folder" && entryNamed(await root.list(options.signal), split);
  if (part) return openFiles(part, options, { schema: declaredSchema(options), split });
  const cause =
    `there is no split ${JSON.stringify(split)}, since no one file or folder has that name, and there is no ` +
    "dataset_info.json of TensorFlow Datasets";
  const path = (root.kind === "folder" && root.path) || "the folder";
  throw new TfDataError("unknown-format", `${path}: ${cause}`, { reason: "missing-metadata" });
}

function entryNamed(entries: SourceEntry[], split: string): SourceEntry | undefined {
  const hasExtension = ({ kind, name }: SourceEntry) =>
    kind === "file" && name.startsWith(split) && EXTENSIONS.test(name.slice(split.length));
  const extended = entries.filter(hasExtension);
  return entries.find(({ name }) => name === split) ?? (extended.length === 1 ? extended[0] : undefined);
}
