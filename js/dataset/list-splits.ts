// Lists the splits of an input, from the metadata of TensorFlow Datasets or from the names that the engine finds.
import type { TfDataError } from "../errors.js";
import { CoreSource } from "../generated/core.js";
import { httpUrlOf, resolveSource } from "../io/sources/resolve.js";
import type { Source, SourceFolder } from "../io/sources/types.js";
import { type TfdsFolder, detectTfdsFolder, findTfdsFolder, listedOnce } from "../tfds/folder.js";
import { describeDataset } from "../tfds/info.js";
import { Files } from "./files.js";
import { type AnyOpenOptions, toCoreOptions } from "./options.js";
import { runJob, runToEnd } from "./run-job.js";
import type { OpenOptions } from "./types.js";

/** Any other URL is taken for a file, and costs no request. */
const FOLDER_URL = /\/(\d+\.\d+\.\d+|dataset_info\.json)?$/;

/**
 * Returns the values that the option `split` of `open()` may have, or none if the input has no splits. They come from
 * the metadata of TensorFlow Datasets or Hugging Face, or from names such as `train/`, `test.csv` and
 * `data/train-00000-of-00002.parquet`. The files of a split that the metadata lists may be missing.
 *
 * @param options Those with which the splits are going to be opened.
 * @example
 * for (const split of await listSplits("tfds/pets")) console.log(split, await (await open("tfds/pets", { split })).count());
 */
export async function listSplits(source: Source, options: OpenOptions = {}): Promise<string[]> {
  toCoreOptions(options);
  const url = httpUrlOf(source);
  if (url) {
    if (!mayBeTfds(options) || !FOLDER_URL.test(url.pathname)) return [];
    return findTfdsFolder(source, options).then(namesOf, (error: TfDataError) =>
      error.reason === "missing-metadata" ? [] : Promise.reject(error),
    );
  }
  const resolved = await resolveSource(source, options);
  if (resolved.kind !== "folder") return [];
  const root = listedOnce(resolved);
  const tfdsFolder = mayBeTfds(options) && (await detectTfdsFolder(root, options.signal));
  return tfdsFolder ? namesOf(tfdsFolder) : splitsByNames(root, options);
}

/** The splits of a folder that TensorFlow Datasets did not prepare. */
export async function splitsByNames(folder: SourceFolder, options: AnyOpenOptions): Promise<string[]> {
  const { signal } = options;
  const files = new Files(folder, options);
  const root = await files.root(signal);
  const start = () => CoreSource.listSplits(root, toCoreOptions(options));
  return runToEnd(runJob<string[]>(start, { files, peek: true, signal }));
}

export function mayBeTfds({ kind, spec }: AnyOpenOptions): boolean {
  return (kind == null || kind === "tfds") && spec == null;
}

function namesOf({ info }: TfdsFolder): string[] {
  return describeDataset(info).splits.map(({ name }) => name);
}
