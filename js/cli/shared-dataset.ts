// Chooses the files that `view PATH` serves to the viewer.
import { readdir, stat } from "node:fs/promises";
import { basename, join, relative, resolve, sep } from "node:path";
import { type Dataset, open } from "tfdata-wasm";
import { FORMATS } from "./formats.js";
import { isTfDataError, usageError } from "./exit.js";
import { sourceOf } from "./input.js";
import { isRemoteAddress } from "./options.js";
import type { SharedDataset } from "./server.js";
import { remoteOptions } from "./slow-server.js";
import { findTfdsInfo } from "./tfds-info.js";

const METADATA_FILES = ["snapshot.metadata", "dataset_spec.pb", "DONE", "ERROR", "dataset_info.json"];

const statOf = (path: string) => stat(path).catch(() => undefined);

/** Only the files that the library itself would read are served, and nothing else in their folder. */
export async function sharedDataset(paths: string[], headers?: [string, string][]): Promise<SharedDataset> {
  if (paths.includes("-")) throw usageError("standard input can be read only once. Save it to a file first");
  if (paths.every(isRemoteAddress)) {
    return (await import("./remote-dataset.js")).remoteDataset(paths, remoteOptions(headers));
  }
  const [path] = paths;
  const stats = paths.length === 1 ? await statOf(path) : undefined;
  const name = stats ? basename(resolve(path)) : paths.length === 1 ? path : `${paths.length} files`;
  const shared = { name, commandPaths: paths };
  // The viewer also shows a single message, and names any other file.
  if (stats?.isFile()) return { ...shared, files: new Map([[name, path]]) };

  if (stats && (await findTfdsInfo(paths))) return { ...shared, files: await tfdsFiles(path) };
  const datasets = await openAll(paths, stats?.isDirectory() ?? false);
  if (datasets.some(({ isStream }) => isStream))
    throw usageError(`${path} can be read only once. Save it to a file first`);
  const files = datasets.flatMap((dataset) => dataset.files.map((file) => file.path));
  if (!stats && datasets[0].records)
    return { ...shared, shards: true, files: new Map(files.map((file) => [file, file])) };
  for (const folder of new Set([path, ...datasets.map(({ location }) => location)])) {
    for (const file of METADATA_FILES) if ((await statOf(join(folder, file)))?.isFile()) files.push(join(folder, file));
  }
  const root = datasets.length === 1 && !datasets[0].records ? datasets[0].location : path;
  return { ...shared, files: new Map(files.map((file) => [relative(root, file).replaceAll(sep, "/"), file])) };
}

async function tfdsFiles(path: string): Promise<Map<string, string>> {
  const { files, location } = await open(path, { split: "all", records: "bytes", formats: FORMATS });
  const metadata = (await readdir(location)).filter((name) =>
    /^(dataset_info|features)\.json$|\.labels\.txt$/.test(name),
  );
  const all = [...files.map((file) => file.path), ...metadata.map((name) => join(location, name))];
  return new Map(all.map((file) => [relative(path, file).replaceAll(sep, "/"), file]));
}

/** If a folder holds several datasets, all those that open are served, and the page offers the choice. */
async function openAll(paths: string[], isFolder: boolean): Promise<Dataset[]> {
  try {
    return [(await open(sourceOf(paths), { onDamage: "skip", formats: FORMATS })) as Dataset];
  } catch (error) {
    if (!isFolder || !isTfDataError(error) || error.reason !== "several-datasets") throw error;
    const datasets: Dataset[] = [];
    for (const choice of error.choices ?? []) datasets.push(...(await openAll([choice], false).catch(() => [])));
    if (datasets.length === 0) throw error;
    return datasets;
  }
}
