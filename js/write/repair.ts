// Copies what is intact of a damaged dataset, in the dataset's own format.
import { engineOf } from "../dataset/engine-dataset.js";
import { checkPassOptions } from "../dataset/options.js";
import type { Compression, Dataset, PassOptions } from "../dataset/types.js";
import { invalidArgument, optionSetTo } from "../errors.js";
import type { FileTarget, FolderTarget, TargetOptions } from "../io/destinations/targets.js";
import { type OutputFormat, outputFormats } from "./format-table.js";
import { writeChecked } from "./write-dataset.js";

/** Returns the format and the compression that are nearest to a dataset's own. A repair writes these. */
export function formatOf(dataset: Dataset<unknown>): { format: OutputFormat; compression: Compression } {
  const formats = outputFormats();
  const named = (wanted: string) => formats.find(({ name }) => name === wanted);
  const format = named(dataset.kind) ?? named(dataset.records ? "tfrecord" : "saved-dataset")!;
  // ArrayRecord compresses groups of records, which says nothing about the files of another format.
  const changesContainer =
    engineOf(dataset)?.source.description.format === "array-record" && format.name === "tfrecord";
  const isKept = !changesContainer && format.compressions.includes(dataset.compression);
  return { format, compression: isKept ? dataset.compression : format.compressions[0] };
}

/**
 * Writes the intact elements of a dataset that was opened with `onDamage: "skip"`, whose `problems` then list the rest.
 * A record whose checksums match is copied byte for byte, whatever `records` and `features` it was opened with.
 * `formatOf` tells whether the target must be a file or a folder. It is never the input.
 *
 * @example
 * await repair("repaired.tfrecord", await open("damaged.tfrecord", { onDamage: "skip" }));
 */
export async function repair(
  target: FileTarget | FolderTarget,
  dataset: Dataset<unknown>,
  options: TargetOptions & PassOptions = {},
): Promise<{ count: number }> {
  checkPassOptions(options, ["overwrite"]);
  if (engineOf(dataset)?.source.options.onDamage !== "skip") {
    const skip = optionSetTo("onDamage", "skip");
    throw invalidArgument(`must be a dataset that was opened with ${skip.text}`, "dataset", { options: [skip] });
  }
  const { format, compression } = formatOf(dataset);
  const writing = { ...options, format: format.name, compression, repairs: true };
  return writeChecked(target, dataset, format, writing);
}
