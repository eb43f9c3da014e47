// Generates the Python that loads a dataset.
import { type EngineDataset, engineOf } from "../dataset/engine-dataset.js";
import type { Dataset, PassOptions, Summary } from "../dataset/types.js";
import { type Problem, TfDataError, invalidArgument } from "../errors.js";
import type { TfdsInfo } from "../tfds/metadata.js";
import { elementLoader, folderLoader } from "./folders.js";
import { recordLoader } from "./records.js";
import { describeStorage } from "./storage.js";
import { TABLE_LOADERS } from "./tables.js";
import { tfdsLoader } from "./tfds.js";

export interface LoaderOptions extends PassOptions {
  /** Saves reading the files. The code then suits the elements that the summary covers. */
  summary?: Summary;
}

const DAMAGE = ["truncated", "checksum", "malformed", "incomplete"];

/**
 * Returns Python that leaves a `tf.data.Dataset` in `dataset`. If TensorFlow cannot read the files, a comment says why
 * and gives the command that makes a copy it can read. The files are read once to find this out.
 * The other kinds are loaded with their usual libraries: pyarrow, Hugging Face's `datasets`, NumPy or pandas. What
 * `tfdsInfo` returns is loaded with TensorFlow Datasets.
 * A selection, a shard, or a dataset with dropped or renamed fields is refused, since its files hold other elements.
 *
 * A feature that every record has at one length is parsed as a `FixedLenFeature`, and any other as a `RaggedFeature`. A
 * folder that `Dataset.load` may refuse or misread, such as a checkpointed save, is read file by file with TensorFlow's
 * private `_SnapshotChunkDataset`.
 *
 * @example
 * console.log(await loaderCode(await open("train.tfrecord")));
 */
export async function loaderCode(source: Dataset<unknown> | TfdsInfo, options: LoaderOptions = {}): Promise<string> {
  if ("fileFormat" in Object(source)) return `${tfdsLoader(source as TfdsInfo).join("\n")}\n`;
  const dataset = source as Dataset<unknown>;
  const engine = engineOf(dataset);
  if (!engine) throw invalidArgument("must be what open() gave, awaited", "dataset");
  const { summary: givenSummary, ...pass } = options ?? {};
  refuseOtherElements(dataset, engine);
  const { summary, damage } = givenSummary ? { summary: givenSummary } : await readFiles(dataset, pass);
  const storage = await describeStorage(engine, damage ? [damage] : dataset.problems);
  const tableLoader = TABLE_LOADERS[dataset.kind];
  if (tableLoader) {
    const remark =
      storage.damage.length > 0 ? ["# The data is damaged. First copy what is intact with tfdata repair."] : [];
    return `${[...remark, ...tableLoader(dataset, storage, summary)].join("\n")}\n`;
  }
  let lines;
  if (dataset.records) lines = recordLoader(dataset, storage, summary);
  else if (dataset.kind === "compressed-element") lines = await elementLoader(dataset as Dataset, storage);
  else lines = await folderLoader(dataset as Dataset, storage);
  return `import tensorflow as tf\n${lines.join("\n")}\n`;
}

/** The Python reads the files, and so would not give the elements of a dataset that differs from them. */
function refuseOtherElements(
  { kind, files, records, dtypes, spec }: Dataset<unknown>,
  { source, isSelection }: EngineDataset,
): void {
  const { select, drop, rename, shard, order } = source.options;
  const isPath = (name: string) =>
    records === "sequence-example"
      ? /^(context|featureLists)(\.|$)/.test(name)
      : !!spec && /[.[]/.test(name) && !(spec.kind === "dict" && Object.hasOwn(spec.fields, name));
  const isProjected = !!(drop ?? rename ?? (source.messages || kind in TABLE_LOADERS ? select : select?.some(isPath)));
  const usualOrder = kind === "saved-dataset" || kind === "snapshot" ? "interleaved" : "sequential";
  const advice = "Write this dataset with writeTfRecord or saveDataset, then open the copy and pass that to loaderCode";
  if (records === "scalars" || !(records || dtypes || kind in TABLE_LOADERS)) {
    const cause = "no library loads the files as these elements";
    throw new TfDataError("unsupported", cause, { reason: "copy-needed", advice });
  }
  let difference;
  if (isSelection || isProjected) difference = "a selection of their elements or fields, or rename a field";
  else if (shard && shard.count > 1) difference = "one shard of their elements";
  else if (order && order !== usualOrder && files.length > 1) difference = "their elements in another order";
  else return;
  throw new TfDataError("unsupported", `the Python loads whole files, and cannot give ${difference}`, {
    reason: "copy-needed",
    advice,
  });
}

async function readFiles(
  dataset: Dataset<unknown>,
  pass: PassOptions,
): Promise<{ summary?: Summary; damage?: Problem }> {
  try {
    const hasFeatures = !dataset.spec && (dataset.records === "example" || dataset.records === "sequence-example");
    if (hasFeatures || dataset.kind === "csv") {
      return { summary: await dataset.summary(pass) };
    }
    // A stream is left for the caller to read.
    if (!dataset.isStream) await dataset.count(pass);
    return {};
  } catch (error) {
    if (error instanceof TfDataError && DAMAGE.includes(error.code)) return { damage: error };
    throw error;
  }
}
