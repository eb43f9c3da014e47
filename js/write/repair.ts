// Copies what is intact of a damaged dataset, in the dataset's own format.
import { engineOf } from "../dataset/engine-dataset.js";
import { checkPassOptions } from "../dataset/options.js";
import type { Compression, Dataset, PassOptions } from "../dataset/types.js";
import { invalidArgument, optionSetTo } from "../errors.js";
import { type FileTarget, type FolderTarget, type TargetOptions, nameOf } from "../io/destinations/targets.js";
import { isRecord } from "../values/describe.js";
import { type OutputFormat, formatOfPath, outputFormats } from "./format-table.js";
import type { WriteOptions } from "./options.js";
import { type Written, isIterable, writeChecked } from "./write-dataset.js";

type Splits = Dataset<unknown> | Record<string, Dataset<unknown>>;

/** The options of `writeDataset` with which an output is stored as its input is. */
export interface OwnFormat {
  format: OutputFormat;
  compression: Compression;
  /** The format of the shards, for a format that has that option. */
  fileFormat?: "tfrecord" | "array-record";
}

/**
 * Returns the format and the compression that are nearest to a dataset's own. A repair writes these. Splits of
 * TensorFlow Datasets or Hugging Face keep that format if they are given by name, whereas one alone has that of its files.
 *
 * @param path The output's, whose extension may name another format. A TFRecord file or a saved dataset ignores it.
 * @example
 * const parts = dataset.split({ train: 90, val: 10 });
 * const { format, ...options } = formatOf(parts);
 * await writeDataset("parts", parts, { format: format.name, ...options });
 */
export function formatOf(source: Splits, path = ""): OwnFormat {
  const [dataset] = datasetsOf(source);
  const description = engineOf(dataset)?.source.description;
  const formats = outputFormats();
  const named = (wanted?: string) => formats.find(({ name }) => name === wanted);
  const isArrayRecord = description?.format === "array-record";
  const fileFormat = isArrayRecord ? "array-record" : "tfrecord";
  const ofKind = named(dataset.kind);
  const ofFiles = ofKind && !ofKind.hasSplits ? ofKind : named(dataset.records ? fileFormat : "saved-dataset")!;
  const isHuggingFace = description?.isHuggingFace && !ofFiles.isText;
  const own = isIterable(source) ? ofFiles : ((isHuggingFace ? named("huggingface") : ofKind) ?? ofFiles);
  const ignoresPath = dataset.kind === "tfrecord" || own.name === "saved-dataset";
  const format = (!ignoresPath && formatOfPath(path)) || own;
  // One format's compression says nothing about the files of another.
  const isKept = format.name === own.name && format.compressions.includes(dataset.compression);
  const compression = isKept ? dataset.compression : format.compressions[0];
  return { format, compression, ...(format.options.includes("fileFormat") && { fileFormat }) };
}

function datasetsOf(source: Splits): Dataset<unknown>[] {
  return isIterable(source) || !isRecord(source) ? [source as Dataset<unknown>] : Object.values(source);
}

/**
 * Writes the intact elements of a dataset that was opened with `onDamage: "skip"`, whose `problems` then list the rest.
 * A record whose checksums match is copied byte for byte, whatever `records` and `features` it was opened with.
 * An object of such datasets is written as splits. `formatOf` tells whether the target must be a file or a folder. It is
 * never the input.
 *
 * @example
 * await repair("repaired.tfrecord", await open("damaged.tfrecord", { onDamage: "skip" }));
 */
export async function repair(
  target: FileTarget | FolderTarget,
  source: Splits,
  options: TargetOptions & PassOptions & Pick<WriteOptions, "formats"> = {},
): Promise<Written> {
  checkPassOptions(options, ["overwrite", "formats"]);
  const opened = datasetsOf(source).map((dataset) => engineOf(dataset)?.source.options);
  if (opened.length === 0 || opened.some((each) => each?.onDamage !== "skip")) {
    const skip = optionSetTo("onDamage", "skip");
    throw invalidArgument(`must be a dataset that was opened with ${skip.text}`, "dataset", { options: [skip] });
  }
  const { format, ...stored } = formatOf(source, nameOf(target));
  const formats = options.formats ?? opened[0]?.formats;
  const writing = { ...options, ...stored, format: format.name, formats, repairs: true };
  return writeChecked(target, source, format, writing);
}
