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
import { interruptible, usageError } from "../exit.js";
import {
  openDataset,
  openForCopying,
  resolveRecords,
  sourceOf,
  takesDtypes,
  withReadingOptions,
  withWarnings,
} from "../input.js";
import { withJobsOption } from "../jobs.js";
import { examples, splitOut, withOut } from "../options.js";
import { logWritten, writeOutput } from "../output.js";
import {
  type ConvertFlags,
  checkOutputFlags,
  formatNamed,
  formatsWith,
  holdsRecords,
  withFormatOf,
  withOutputOptions,
} from "../output-flags.js";
import { checkNothingIsLost, checkOverlap, warnOfMisleadingExtension } from "../output-path.js";
import { everySplit, namedSplits, openEach, sourceOfSplits } from "../splits.js";
import { log } from "../terminal.js";

const KINDS_OF_TYPES = new Map<unknown, string>([
  [Example, "example"],
  [SequenceExample, "sequence-example"],
]);

export function addConvert(program: Command): void {
  const command = withOut(program.command("convert")).description("write a dataset in another format, or with edits");
  withOutputOptions(command, "by the extension of <out>").option(
    "--spec-from <dataset>",
    "read JSON lines as elements of that dataset's spec",
  );
  withReadingOptions(withJobsOption(command))
    .addHelpText(
      "after",
      "\nAn input that is written SPLIT=PATH becomes that split. A format that has splits gets all those of its input.",
    )
    .addHelpText(
      "after",
      examples(
        "tfdata convert train.tfrecord train.parquet",
        "tfdata convert rows.csv train.tfrecord.gz",
        "tfdata convert snapshots/ runs/train --to saved-dataset --shards 4",
        "tfdata convert 'train-*' arrays --to npy --select image,label",
        "tfdata convert train=photos/a test=photos/b data/pets --to tfds",
      ),
    )
    .action(convert);
}

async function convert(args: string[], given: ConvertFlags): Promise<void> {
  const { paths, out } = splitOut(args);
  const flags = withFormatOf(out, given);
  const format = formatNamed(flags.to);
  checkOutputFlags(format, flags, out);
  if (flags.specFrom && holdsRecords(format)) throw usageError(`--spec-from does not apply to --to ${format.name}`);
  const named = await namedSplits(paths, flags);
  if (named && named.length > 1 && (out === "-" || !given.to))
    throw usageError(`several splits are written as a folder. Give its path, and its format with --to`);

  async function run(signal: AbortSignal): Promise<void> {
    const spec = flags.specFrom === undefined ? undefined : await readSpec(flags.specFrom, signal);
    // Several splits give the same notes. A cell that makes its column text may stop the conversion, so those notes wait.
    const [logged, waiting] = [new Set<string>(), new Array<string>()];
    const logOnce = (note: string) => {
      if (!logged.has(note)) log("note", note);
      logged.add(note);
    };
    const onColumns = (columns: CsvColumnInfo[]) => {
      const notes = notesOnColumns(columns, format);
      if (columns.some(({ firstText }) => firstText)) waiting.push(...notes);
      else notes.forEach(logOnce);
    };
    if (format.prefersFeatures) flags.records = KINDS_OF_TYPES.get(await resolveRecords(flags)) ?? flags.records;
    const inputs = named ?? (format.hasSplits ? await everySplit(paths, flags, signal) : [{ paths, flags }]);
    const openInput = holdsRecords(format) && !flags.features && !flags.schema ? openForCopying : openDataset;
    const datasets = await openEach(inputs, async ({ paths, flags }) => {
      const dataset = await openInput(sourceOf(paths), flags, { signal, onColumns, spec });
      if (spec && dataset.kind !== "jsonl") throw usageError("--spec-from applies only when the input is JSON lines");
      if (flags.features && !takesDtypes(dataset) && !format.options.includes("features")) {
        throw usageError(`--features applies only to JSON lines, CSV or --to ${formatsWith("features")}`);
      }
      if (await checkOverlap(out, paths, dataset)) {
        if (flags.split !== given.split)
          throw usageError(`${out} is the input, which has splits and is never replaced. Write to another path`);
        checkNothingIsLost(out, flags);
      }
      return dataset;
    });
    const source = format.hasSplits || inputs.length > 1 ? sourceOfSplits(inputs, datasets) : datasets[0];
    const written = await withWarnings(datasets, () => writeOutput(out, source, format, flags, signal));
    waiting.forEach(logOnce);
    warnOfMisleadingExtension(out, flags.outCompression ?? format.compressions[0], (name) =>
      compressionAdvice(format, name),
    );
    if (out !== "-" && (!format.isText || written.splits)) logWritten(out, written, format, flags);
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
function notesOnColumns(columns: CsvColumnInfo[], { options }: OutputFormat): string[] {
  const stored = (dtype: string) => (dtype === "float64" && options.includes("features") ? "float32" : dtype);
  const dtypes = columns.map(({ name, dtype }) => `${name}=${stored(dtype)}`);
  const reasons = columns.flatMap(({ name, firstText: text }) =>
    text ? `${name} is text because of ${JSON.stringify(text.cell.slice(0, 40))} on line ${text.line}` : [],
  );
  return [`read the columns as ${dtypes.join(", ")}. --features chooses other kinds`, ...reasons];
}

async function readSpec(path: string, signal: AbortSignal): Promise<Spec> {
  const { spec } = await open(path, { signal });
  if (!spec) throw usageError(`--spec-from: ${path} has no spec`);
  return spec;
}
