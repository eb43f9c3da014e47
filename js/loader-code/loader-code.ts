// Generates the Python that loads a dataset in TensorFlow.
import { storageDetails } from "../dataset/storage.js";
import type { AnyDataset, Dataset, PassOptions, Summary } from "../dataset/types.js";
import { type Problem, TfDataError, invalidArgument } from "../errors.js";
import { elementLoader, folderLoader } from "./folders.js";
import { recordLoader } from "./records.js";

export interface LoaderOptions extends PassOptions {
  /** Saves reading the files. The code then suits the elements that the summary covers. */
  summary?: Summary;
}

const DERIVED =
  "# This loads the files as they are. To load a selection or renamed features, write those to new files.";
const DAMAGE = ["truncated", "checksum", "malformed", "incomplete"];

/**
 * Returns Python that leaves a `tf.data.Dataset` in `dataset`. If TensorFlow cannot read the files, a comment says why
 * and gives the command that makes a copy it can read. The files are read once to find this out.
 */
export async function loaderCode(dataset: AnyDataset<unknown>, options: LoaderOptions = {}): Promise<string> {
  if (typeof dataset?.summary !== "function") throw invalidArgument("must be what open() gave, awaited", "dataset");
  const { summary: givenSummary, ...pass } = options ?? {};
  const details = storageDetails(dataset);
  if (details.original) {
    // A stream has no more to read once the caller has summarised it.
    const summary = details.isStream ? givenSummary : undefined;
    return `${DERIVED}\n${await loaderCode(details.original(), { ...pass, summary })}`;
  }
  const { summary, damage } = givenSummary ? { summary: givenSummary } : await readFiles(dataset, pass);
  const findings = { ...details, files: await details.files(), damage: damage ? [damage] : dataset.problems };
  let lines;
  if (dataset.records) lines = recordLoader(dataset, findings, summary);
  else if (dataset.kind === "compressed-element") lines = await elementLoader(dataset as Dataset, findings);
  else lines = await folderLoader(dataset as Dataset, findings);
  return `import tensorflow as tf\n${lines.join("\n")}\n`;
}

async function readFiles(
  dataset: AnyDataset<unknown>,
  pass: PassOptions,
): Promise<{ summary?: Summary; damage?: Problem }> {
  try {
    if (!dataset.spec && (dataset.records === "example" || dataset.records === "sequence-example")) {
      return { summary: await dataset.summary(pass) };
    }
    // A stream is left for the caller to read.
    if (!storageDetails(dataset).isStream) await dataset.count(pass);
    return {};
  } catch (error) {
    if (error instanceof TfDataError && DAMAGE.includes(error.code)) return { damage: error };
    throw error;
  }
}
