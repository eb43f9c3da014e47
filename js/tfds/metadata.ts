// Reads all the metadata of a TFDS folder: its splits, its features and their class names.
import { TfDataError, type Warning } from "../errors.js";
import { createSchema } from "../features/schema.js";
import { readText } from "../io/sources/reader.js";
import type { RemoteOptions, Source } from "../io/sources/types.js";
import { mapConcurrently } from "../promises.js";
import type { Spec } from "../values/types.js";
import { type FeatureTree, parseFeatures } from "./features.js";
import { type TfdsFolder, findTfdsFolder, notTfdsError } from "./folder.js";
import { DATASET_INFO, type DatasetInfo, readDatasetInfo, readJson } from "./info.js";
import { sum } from "./splits.js";

/** The names of the classes of the feature at `path`, by number. */
export interface ClassNames {
  path: string[];
  names: string[];
}

export interface TfdsInfo {
  name: string;
  version: string;
  config: string | null;
  description: string;
  /** It is `null` if `features.json` cannot be read. A feature of an unknown class is left out. */
  spec: Spec | null;
  splits: { name: string; count: number; shardCounts: number[] }[];
  classNames: ClassNames[];
  /** The paths of the nested datasets, such as the `steps` of an RLDS episode. */
  nestedDatasets: string[][];
  warnings: Warning[];
}

export interface Metadata {
  folder: TfdsFolder;
  info: DatasetInfo;
  features: FeatureTree | undefined;
  classNames: ClassNames[];
  warnings: Warning[];
}

/** Describes a folder that TensorFlow Datasets prepared. It reads only the metadata. */
export async function tfdsInfo(folder: Source, options?: RemoteOptions): Promise<TfdsInfo> {
  const { info, features, classNames, warnings } = await readMetadata(folder, options ?? {});
  const { name, version, config, description } = info;
  const splits = info.splits.map(({ name, shardCounts }) => ({ name, count: sum(shardCounts), shardCounts }));
  const spec = features ? createSchema(features.leaves, features).spec : null;
  return {
    name,
    version,
    config,
    description,
    spec,
    splits,
    classNames,
    nestedDatasets: features?.datasets ?? [],
    warnings,
  };
}

export async function readMetadata(source: Source, options: RemoteOptions): Promise<Metadata> {
  const { signal } = options;
  const folder = await findTfdsFolder(source, options);
  const infoFile = await folder.file(DATASET_INFO);
  if (!infoFile) throw notTfdsError(folder.location);
  const info = await readDatasetInfo(infoFile, signal);
  const warnings: Warning[] = [];
  const warn = (message: string, field?: string) =>
    warnings.push({ reason: "unknown-feature-class", message, ...(field && { field }) });

  let features: FeatureTree | undefined;
  try {
    const file = await folder.file("features.json", true);
    if (!file) throw new Error("it is missing");
    features = parseFeatures(await readJson(file, signal));
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof TfDataError && error.code === "io") throw error;
    warn(
      `The records are given as they are stored, because features.json cannot be read: ${(error as Error).message}.`,
    );
  }
  for (const { path, className } of features?.unknown ?? []) {
    const name = path.join("/");
    warn(
      `The feature ${JSON.stringify(name)} is given as it is stored, because this ${JSON.stringify(className)} is not understood.`,
      name,
    );
  }
  if (features?.unknown.some(({ path }) => path.length === 0)) features = undefined;
  const classNames = await mapConcurrently(
    features?.labels ?? [],
    (path) => readClassNames(folder, path, signal),
    signal,
  );
  return { folder, info, features, classNames: classNames.filter(({ names }) => names.length > 0), warnings };
}

async function readClassNames(folder: TfdsFolder, path: string[], signal?: AbortSignal): Promise<ClassNames> {
  // Python writes the name of a label that is the whole element as "None".
  const stem = path.map((name) => name.replaceAll("/", ".")).join("-") || "None";
  const file = await folder.file(`${stem}.labels.txt`, true);
  const lines = file ? (await readText(file, signal)).split(/\r\n?|\n/) : [];
  return { path, names: lines.map((line) => line.trim()).filter(Boolean) };
}
