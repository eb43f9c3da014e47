import type { Command } from "commander";
import {
  type Compression,
  type CsvColumnInfo,
  Example,
  type OutputFormat,
  SequenceExample,
  type Spec,
  open,
} from "tfdata-wasm";
import { pluralize } from "../display.js";
import { interruptible, usageError } from "../exit.js";
import {
  isText,
  openDataset,
  openForCopying,
  resolveRecords,
  sourceOf,
  withReadingOptions,
  withWarnings,
} from "../input.js";
import { withJobsOption } from "../jobs/flag.js";
import { examples, splitOut, withOut } from "../options.js";
import { writeOutput } from "../output.js";
import {
  type ConvertFlags,
  checkOutputFlags,
  formatNamed,
  formatsWith,
  withFormatOf,
  withOutputOptions,
} from "../output-flags.js";
import { checkNothingIsLost, checkOverlap, warnOfMisleadingExtension } from "../output-path.js";
import { log } from "../terminal.js";

const KINDS_OF_TYPES = new Map<unknown, string>([
  [Example, "example"],
  [SequenceExample, "sequence-example"],
]);

export function addConvert(program: Command): void {
  const command = withOut(program.command("convert")).description(
    "write a dataset, JSON lines or CSV in another format",
  );
  withOutputOptions(command, "by the extension of <out>").option(
    "--spec-from <dataset>",
    "read JSON lines as elements of that dataset's spec",
  );
  withReadingOptions(withJobsOption(command))
    .addHelpText(
      "after",
      examples(
        "tfdata convert train.tfrecord train.parquet",
        "tfdata convert rows.csv train.tfrecord.gz",
        "tfdata convert snapshots/ runs/train --to saved-dataset --shards 4",
        "tfdata convert 'train-*' arrays --to npy --select image,label",
      ),
    )
    .action(convert);
}

async function convert(args: string[], given: ConvertFlags): Promise<void> {
  const { paths, out } = splitOut(args);
  const flags = withFormatOf(out, given);
  const format = formatNamed(flags.to);
  checkOutputFlags(format, flags, out);
  if (flags.specFrom && format.name === "tfrecord") throw usageError("--spec-from does not apply to --to tfrecord");

  async function run(signal: AbortSignal): Promise<void> {
    const spec = flags.specFrom === undefined ? undefined : await readSpec(flags.specFrom, signal);
    const onColumns = (columns: CsvColumnInfo[]) => logColumns(columns, format);
    const options = { signal, onColumns, spec };
    // An array is named after its feature, even if `--records` gives the type of the message.
    if (format.name === "npy") flags.records = KINDS_OF_TYPES.get(await resolveRecords(flags)) ?? flags.records;
    const copies = format.name === "tfrecord" && !flags.features;
    const dataset = await (copies ? openForCopying : openDataset)(sourceOf(paths), flags, options);
    if (spec && dataset.kind !== "jsonl") throw usageError("--spec-from applies only when the input is JSON lines");
    if (flags.features && !isText(dataset) && !format.options.includes("features")) {
      throw usageError(`--features applies only to JSON lines, CSV or --to ${formatsWith("features")}`);
    }
    if (await checkOverlap(out, paths, dataset)) checkNothingIsLost(out, flags);
    const written = await withWarnings(dataset, () => writeOutput(out, dataset, format, flags, signal));
    warnOfMisleadingExtension(out, flags.outCompression ?? format.compressions[0], (name) =>
      compressionAdvice(format, name),
    );
    if (out !== "-" && !format.isText) log("note", `wrote ${pluralize(written.count, "element")} to ${out}`);
  }

  // Standard output needs no cleanup, and a write to a full pipe would delay Ctrl-C.
  await (out === "-" ? run(new AbortController().signal) : interruptible(run));
}

function compressionAdvice(format: OutputFormat, compression: string): string {
  return format.compressions.includes(compression as Compression)
    ? `Pass --out-compression ${compression}, or choose another name`
    : `Compress it with ${compression} yourself, or choose another name`;
}

/** A format that takes `features` holds `Example`s, whose floats are float32. */
function logColumns(columns: CsvColumnInfo[], { options }: OutputFormat): void {
  const stored = (dtype: string) => (dtype === "float64" && options.includes("features") ? "float32" : dtype);
  const dtypes = columns.map(({ name, dtype }) => `${name}=${stored(dtype)}`);
  log("note", `read the columns as ${dtypes.join(", ")}. --features chooses other kinds`);
  for (const { name, firstText } of columns) {
    if (!firstText) continue;
    log("note", `${name} is text because of ${JSON.stringify(firstText.cell.slice(0, 40))} on line ${firstText.line}`);
  }
}

async function readSpec(path: string, signal: AbortSignal): Promise<Spec> {
  const { spec } = await open(path, { signal });
  if (!spec) throw usageError(`--spec-from: ${path} has no spec`);
  return spec;
}
