// Chooses the files that `view PATH` serves to the viewer.
import { readdir } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { type Dataset, type OpenOptions, formatOf, listSplits, open } from "tfdata-wasm";
import { resolvePath } from "../io/sources/node-paths.js";
import { isTfDataError, usageError } from "./exit.js";
import { FORMATS } from "./formats.js";
import { sourceOf } from "./input.js";
import { namedFiles } from "./named-files.js";
import { isRemoteAddress } from "./options.js";
import type { SharedDataset } from "./server.js";
import { remoteOptions } from "./slow-server.js";

/** The files that describe a dataset, which `dataset.files` does not list. */
const METADATA =
  /^(snapshot\.metadata|dataset_spec\.pb|DONE|ERROR|(dataset_info|dataset_dict|features|state)\.json|metadata\.(jsonl|csv|parquet))$|\.labels\.txt$/;
/** TensorFlow Datasets keeps its datasets in NAME/CONFIG/VERSION, each of which may be a choice. */
const MAX_NESTED_CHOICES = 3;
const OPTIONS: OpenOptions = { onDamage: "skip", formats: FORMATS };

/** Only the files that the library itself would read are served, and nothing else in their folder. */
export async function sharedDataset(paths: string[], headers?: [string, string][]): Promise<SharedDataset> {
  if (paths.includes("-")) throw usageError("standard input can be read only once. Save it to a file first");
  if (paths.every(isRemoteAddress)) {
    return (await import("./remote-dataset.js")).remoteDataset(paths, remoteOptions(headers));
  }
  const [path] = paths;
  const found = paths.length === 1 ? await resolvePath(path, { role: "single" }) : undefined;
  const name = !found ? `${paths.length} files` : found.kind === "shards" ? path : basename(resolve(path));
  const shared = { name, commandPaths: paths };
  // The viewer also shows a single message, and names any other file.
  if (found?.kind === "file" && !found.once) return { ...shared, ...namedFiles([[path, path]]) };
  if (found?.kind === "folder") {
    const datasets = await openAll(path, MAX_NESTED_CHOICES);
    // A pattern may match folders too, which lie below the part of it that has no wildcard.
    const root = (await readdir(path).catch(() => undefined)) ? path : path.replace(/[^/\\]*[*?].*/s, "");
    return { ...shared, root, files: await filesBelow(root, datasets) };
  }
  const dataset = await open(sourceOf(paths), OPTIONS);
  if (dataset.isStream) throw usageError(`${path} can be read only once. Save it to a file first`);
  // The files of a format that is a folder, such as pictures, always have unlike names.
  const mayBeSeveral = !formatOf(dataset).format.isFolder;
  const named = namedFiles(
    dataset.files.map(({ path }) => [path, path]),
    mayBeSeveral,
  );
  return { ...shared, ...named, ...(!named.shards && { files: await filesBelow(named.root ?? "", [dataset]) }) };
}

/** The files of the datasets, and the metadata in the folders that lead to them, by their paths from `root`. */
async function filesBelow(root: string, datasets: Dataset[]): Promise<Map<string, string>> {
  const data = datasets.flatMap(({ files }) => files.map(({ path }) => relative(root, path)));
  const folders = new Set([".", ...datasets.map(({ location }) => relative(root, location || root))]);
  for (const path of data) folders.add(dirname(path));
  for (const folder of folders) folders.add(dirname(folder));
  const metadata = [];
  for (const folder of folders) {
    const isInside = !folder.split(sep).includes("..");
    const entries = isInside ? await readdir(join(root, folder), { withFileTypes: true }).catch(() => []) : [];
    for (const entry of entries) {
      if (METADATA.test(entry.name) && !entry.isDirectory()) metadata.push(join(folder, entry.name));
    }
  }
  return new Map([...data, ...metadata].map((path) => [path.replaceAll(sep, "/"), join(root, path)]));
}

/** Opens every split. If a folder holds several datasets, all those that open are served, and the page offers the choice. */
async function openAll(path: string, depth: number): Promise<Dataset[]> {
  try {
    const splits = await listSplits(path, OPTIONS);
    if (splits.length === 0) return [await open(path, OPTIONS)];
    return await thoseThatOpen(splits, async (split) => [await open(path, { ...OPTIONS, split })]);
  } catch (error) {
    if (depth === 0 || !isTfDataError(error) || error.reason !== "several-datasets" || !error.choices) throw error;
    return thoseThatOpen(error.choices, (choice) => openAll(choice, depth - 1)).catch(() => Promise.reject(error));
  }
}

/** Rejects with the first error if none opens. */
async function thoseThatOpen(names: string[], openOne: (name: string) => Promise<Dataset[]>): Promise<Dataset[]> {
  const [datasets, errors]: [Dataset[], unknown[]] = [[], []];
  for (const name of names) {
    await openOne(name).then(
      (opened) => datasets.push(...opened),
      (error) => errors.push(error),
    );
  }
  if (datasets.length === 0) throw errors[0];
  return datasets;
}
