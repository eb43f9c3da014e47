// Which files `view PATH` hands to the viewer.
import { stat } from "node:fs/promises";
import { basename, join, relative, resolve, sep } from "node:path";
import { type Dataset, open } from "tfdata-wasm";
import { CommandError, WRONG_USAGE } from "./exit.js";
import { isStream } from "./input.js";
import type { SharedDataset } from "./server.js";

const METADATA_FILES = ["snapshot.metadata", "dataset_spec.pb", "DONE", "ERROR"];

async function isFile(path: string): Promise<boolean> {
  return stat(path).then(
    (stats) => stats.isFile(),
    () => false,
  );
}

/** Only what the reader itself would take: nothing else that lies in the folder. */
export async function sharedDataset(path: string): Promise<SharedDataset> {
  if (path === "-" || /^https?:/i.test(path)) {
    throw new CommandError(
      WRONG_USAGE,
      "view takes a path on disk. For a URL, run tfdata view and give it on the page",
    );
  }
  const name = basename(resolve(path));
  let dataset: Dataset;
  try {
    dataset = await open(path, { onDamage: "skip" });
  } catch (error) {
    // The viewer shows a lone message too, and names any other file.
    if (await isFile(path)) return { name, files: new Map([[name, path]]) };
    throw error;
  }
  if (isStream(dataset)) {
    throw new CommandError(WRONG_USAGE, `${path} can be read only once: save it to a file first`);
  }
  const paths = dataset.files.map((file) => file.path);
  let root = commonFolder(paths);
  if (dataset.kind !== "tfrecord" && dataset.kind !== "compressed-element") {
    root = dataset.location;
    for (const file of METADATA_FILES) if (await isFile(join(root, file))) paths.push(join(root, file));
  }
  return { name, files: new Map(paths.map((file) => [relative(root, file).replaceAll(sep, "/"), file])) };
}

function commonFolder(paths: string[]): string {
  const holdsAll = (folder: string): boolean => paths.every((path) => relative(folder, path).split(sep)[0] !== "..");
  let folder = resolve(paths[0] ?? "", "..");
  while (!holdsAll(folder)) folder = resolve(folder, "..");
  return folder;
}
