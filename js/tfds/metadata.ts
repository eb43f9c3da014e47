// Reads all the metadata of a TFDS folder: its splits, its features and their class names.
import { type Warning, definedDetails } from "../errors.js";
import { createSchema } from "../features/schema.js";
import { tfdsAnnotations, tfdsClassNames } from "../generated/core.js";
import type { RemoteOptions, Source } from "../io/sources/types.js";
import { mapConcurrently } from "../promises.js";
import type { Spec } from "../values/types.js";
import { callWasm } from "../wasm/runtime.js";
import { type FeatureTree, parseFeatures } from "./features.js";
import { type TfdsFolder, findTfdsFolder } from "./folder.js";
import { describeDataset } from "./info.js";
import { findSideFiles } from "./side-files.js";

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
  /** The folder that holds `dataset_info.json`. */
  location: string;
  /** The format of the shards, as TensorFlow Datasets names it: `tfrecord`, `array_record` or another. */
  fileFormat: string;
  /** It is `null` if `features.json` cannot be read. A feature of an unknown class is left out. */
  spec: Spec | null;
  splits: { name: string; count: number; shardCounts: number[] }[];
  classNames: ClassNames[];
  /** The files of class names that are not there. TensorFlow Datasets writes none for classes that have no names. */
  missingLabels: string[];
  /** The paths of the nested datasets, such as the `steps` of an RLDS episode. */
  nestedDatasets: string[][];
  warnings: Warning[];
}

export interface Metadata {
  features: FeatureTree | undefined;
  classNames: ClassNames[];
  missingLabels: string[];
  warnings: Warning[];
  /** Returns Rust's `Annotations` as JSON text. The features do not count if the user has overridden them. */
  annotations(withFeatures: boolean): string;
}

/**
 * Describes a folder that TensorFlow Datasets prepared. It reads only the metadata.
 *
 * The folder is that of a version, which may be a URL, or one above it that has only one dataset below. A file of class
 * names that lacks a name for each class gives a warning and no names.
 *
 * @example
 * const { splits, classNames } = await tfdsInfo("tfds/pets");
 */
export async function tfdsInfo(folder: Source, options?: RemoteOptions): Promise<TfdsInfo> {
  const found = await findTfdsFolder(folder, options ?? {});
  const { splits, ...description } = describeDataset(found.info);
  const { features, classNames, missingLabels, warnings } = await readMetadata(found, options?.signal);
  const spec = features ? createSchema(features.leaves, features).spec : null;
  return {
    ...description,
    location: found.location,
    spec,
    splits,
    classNames,
    missingLabels,
    nestedDatasets: features?.datasets ?? [],
    warnings,
  };
}

export async function readMetadata(folder: TfdsFolder, signal: AbortSignal | undefined): Promise<Metadata> {
  const featuresText = await folder.optionalText("features.json");
  const { features, warnings } = parseFeatures(featuresText);
  const labels = features?.labels ?? [];
  const texts = await mapConcurrently(labels, ({ fileName }) => folder.optionalText(fileName), signal);
  const classNames = labels.flatMap((file, index) => {
    const [names, warning] = callWasm(() => tfdsClassNames(file, texts[index] ?? "") as [string[], Warning?]);
    if (warning) warnings.push(warning);
    return names.length > 0 ? { path: file.path, names } : [];
  });
  const missingLabels = labels
    .filter(({ numClasses }, index) => numClasses && texts[index] === undefined)
    .map(({ fileName }) => fileName);
  const withoutUnsetDetails = (warning: Warning) =>
    ({ ...definedDetails(warning), message: warning.message }) as Warning;
  const pairs = classNames.map(({ path, names }) => [path, names]);
  const labelsFiles = labels.map(({ fileName }) => fileName);
  const sideFiles = await findSideFiles(folder, labelsFiles, signal);
  const annotations = (withFeatures: boolean) =>
    callWasm(() => tfdsAnnotations(folder.info, withFeatures ? featuresText : undefined, pairs, sideFiles) as string);
  return { features, classNames, missingLabels, annotations, warnings: warnings.map(withoutUnsetDetails) };
}
