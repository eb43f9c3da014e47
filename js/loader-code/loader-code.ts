// The Python that loads a dataset in TensorFlow.
import type { Dataset, PassOptions, Summary } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import { elementLoader, folderLoader } from "./folders.js";
import { recordLoader } from "./records.js";

export interface LoaderOptions extends PassOptions {
  /** Saves a pass over `Example`s. The code suits the elements that the summary covers. */
  summary?: Summary;
}

/** Python that leaves a `tf.data.Dataset` in `dataset`. It reads the files where the code depends on what they hold. */
export async function loaderCode(dataset: Dataset<unknown>, options: LoaderOptions = {}): Promise<string> {
  if (typeof dataset?.summary !== "function") throw invalidArgument("must be what open() gave, awaited", "dataset");
  const { summary, ...pass } = options ?? {};
  let lines;
  if (dataset.kind === "tfrecord") lines = await recordLoader(dataset, async () => summary ?? dataset.summary(pass));
  else if (dataset.kind === "compressed-element") lines = await elementLoader(dataset as Dataset);
  else lines = await folderLoader(dataset as Dataset, pass);
  return `import tensorflow as tf\n${lines.join("\n")}\n`;
}
