import { type Command, InvalidArgumentError } from "commander";
import {
  type Compression,
  type CsvColumnInfo,
  type Dataset,
  Example,
  type Exportable,
  SequenceExample,
  type OutputFormat,
  type Source,
  type Spec,
  fromCsv,
  fromJsonLines,
  open,
} from "tfdata-wasm";
import { pluralize } from "../display.js";
import { interruptible, rethrowAsUsageError, usageError } from "../exit.js";
import {
  RECORD_KINDS,
  openDataset,
  openForCopying,
  resolveRecords,
  withReadingOptions,
  withWarnings,
} from "../input.js";
import { withJobsOption } from "../jobs/flag.js";
import { type TextFormat, detectText } from "../text-input.js";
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
import { progressBar } from "../progress.js";
import { changesFeatures, choosesElements } from "../selection-flags.js";
import { remoteOptions } from "../slow-server.js";
import { log } from "../terminal.js";

/** The option of `fromJsonLines` and `fromCsv` that gives float64. It is not part of the public interface. */
const KEEPS_FLOAT64 = Symbol.for("tfdata-wasm.keeps-float64");

const KINDS_OF_TYPES = new Map<unknown, string>([
  [Example, "example"],
  [SequenceExample, "sequence-example"],
]);

export function addConvert(program: Command): void {
  const command = withOut(program.command("convert")).description(
    "write a dataset, JSON lines or CSV in another format",
  );
  withOutputOptions(command, "by the extension of <out>")
    .option(
      "--features <name=dtype,…>",
      "the dtypes of keys in JSON lines or CSV, or the kinds of features",
      parseFeatures,
    )
    .option("--spec-from <dataset>", "read JSON lines as elements of that dataset's spec");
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

function parseFeatures(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = text.split(",").map((pair) => /^(.*)[=:]\s*(\w+)$/s.exec(pair));
  if (!pairs.every((pair) => pair !== null)) throw new InvalidArgumentError("Write it as label=int64,score=float32.");
  return { ...earlier, ...Object.fromEntries(pairs.map(([, name, dtype]) => [name, dtype])) };
}

async function convert(args: string[], given: ConvertFlags): Promise<void> {
  const { paths, out } = splitOut(args);
  const flags = withFormatOf(out, given);
  const format = formatNamed(flags.to);
  checkOutputFlags(format, flags, out);
  if (flags.specFrom && format.name === "tfrecord") throw usageError("--spec-from does not apply to --to tfrecord");
  const { source, text } = await detectText(paths);

  async function write(elements: Exportable, signal: AbortSignal, dataset?: Dataset): Promise<void> {
    const writeAll = () => writeOutput(out, elements, format, flags, signal);
    const written = await (dataset ? withWarnings(dataset, writeAll) : writeAll());
    warnOfMisleadingExtension(out, flags.outCompression ?? format.compressions[0], (name) =>
      compressionAdvice(format, name),
    );
    if (out !== "-" && !format.isText) log("note", `wrote ${pluralize(written.count, "element")} to ${out}`);
  }

  async function run(signal: AbortSignal): Promise<void> {
    if (text) {
      if (await checkOverlap(out, paths)) checkNothingIsLost(out, flags);
      return write(await readText(source, text, format, flags, signal), signal);
    }
    if (flags.specFrom) throw usageError("--spec-from applies only when the input is JSON lines");
    if (flags.features && !format.options.includes("features")) {
      throw usageError(`--features applies only to JSON lines, CSV or --to ${formatsWith("features")}`);
    }
    // An array is named after its feature, even if `--records` gives the type of the message.
    if (format.name === "npy") flags.records = KINDS_OF_TYPES.get(await resolveRecords(flags)) ?? flags.records;
    const copies = format.name === "tfrecord" && !flags.features;
    const dataset = await (copies ? openForCopying : openDataset)(source, flags, { signal });
    if (await checkOverlap(out, paths, dataset)) checkNothingIsLost(out, flags);
    await write(dataset, signal, dataset);
  }

  // Standard output needs no cleanup, and a write to a full pipe would delay Ctrl-C.
  await (out === "-" ? run(new AbortController().signal) : interruptible(run));
}

function compressionAdvice(format: OutputFormat, compression: string): string {
  return format.compressions.includes(compression as Compression)
    ? `Pass --out-compression ${compression}, or choose another name`
    : `Compress it with ${compression} yourself, or choose another name`;
}

async function readText(
  source: Source,
  text: TextFormat,
  { name }: OutputFormat,
  { specFrom, features, ...flags }: ConvertFlags,
  signal: AbortSignal,
): Promise<Exportable> {
  if (changesFeatures(flags) || choosesElements(flags) || flags.shard) {
    throw usageError(
      "--select, --where and similar flags do not apply to JSON lines or CSV. Convert to tfrecord first",
    );
  }
  if (flags.proto || flags.parse || (flags.records && !RECORD_KINDS.some((kind) => kind === flags.records))) {
    throw usageError("--proto, --parse and a message type for --records do not apply to JSON lines or CSV");
  }
  if (text === "csv" && specFrom) throw usageError("--spec-from applies only when the input is JSON lines");
  const spec = specFrom === undefined ? undefined : await readSpec(specFrom, signal);
  const to = name === "saved-dataset" || name === "npy" ? "saved-dataset" : "tfrecord";
  const floats = name === "tfrecord" ? { roundFloats: flags.roundFloats } : { [KEEPS_FLOAT64]: true };
  try {
    if (text === "csv")
      return fromCsv(source, {
        features,
        to,
        ...floats,
        signal,
        ...remoteOptions(flags.header),
        onProgress: progressBar(),
        onColumns: logColumnsOnce(),
      });
    const rows = fromJsonLines(source, {
      features,
      to,
      ...floats,
      spec,
      signal,
      ...remoteOptions(flags.header),
      onProgress: progressBar(),
    });
    return Object.assign(rows, spec && { spec, records: null });
  } catch (error) {
    rethrowAsUsageError(error, { features: "--features" });
  }
}

/** An export may read the rows twice. */
function logColumnsOnce(): (columns: CsvColumnInfo[]) => void {
  let isLogged = false;
  return (columns) => {
    if (isLogged) return;
    isLogged = true;
    log(
      "note",
      `read the columns as ${columns.map(({ name, dtype }) => `${name}=${dtype}`).join(", ")}. --features chooses other kinds`,
    );
    for (const { name, firstText } of columns) {
      if (firstText)
        log(
          "note",
          `${name} is text because of ${JSON.stringify(firstText.cell.slice(0, 40))} on line ${firstText.line}`,
        );
    }
  };
}

async function readSpec(path: string, signal: AbortSignal): Promise<Spec> {
  const { spec } = await open(path, { signal });
  if (!spec) throw usageError(`--spec-from: ${path} has no spec`);
  return spec;
}
