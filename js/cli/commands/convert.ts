import { type Command, InvalidArgumentError } from "commander";
import { type Compression, type Dataset, type Source, type Spec, fromJsonLines, open } from "tfdata-wasm";
import { pluralize } from "../display.js";
import { interruptible, rethrowAsUsageError, usageError } from "../exit.js";
import { OUTPUT_FORMATS } from "../formats/index.js";
import type { ConvertFlags, Elements, OutputFormat } from "../formats/types.js";
import { openDataset, unknownSelections, withReadingOptions, withWarnings } from "../input.js";
import { detectJsonLines } from "../json-input.js";
import { examples, splitOut, withOut } from "../options.js";
import { checkOutputFlags, formatsWith, withFormatOf, withOutputOptions } from "../output-flags.js";
import { checkOverlap, warnOfMisleadingExtension } from "../output-path.js";
import { progressBar } from "../progress.js";
import { changesFeatures, choosesElements } from "../selection-flags.js";
import { log } from "../terminal.js";

export function addConvert(program: Command): void {
  const command = withOut(program.command("convert")).description("write a dataset, JSON lines or CSV in another format");
  withOutputOptions(command, "by the extension of <out>")
    .option("--features <name=dtype,…>", "the dtypes of keys in JSON lines or CSV, or the kinds of features", parseFeatures)
    .option("--spec-from <dataset>", "read JSON lines as elements of that dataset's spec");
  withReadingOptions(command)
    .addHelpText(
      "after",
      examples(
        "tfdata convert rows.jsonl train.tfrecord --to tfrecord --out-compression gzip",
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
  const format = OUTPUT_FORMATS[flags.to];
  checkOutputFlags(format, flags, out);
  const { source, isJsonLines } = await detectJsonLines(paths);

  async function write(elements: Elements, signal: AbortSignal, dataset?: Dataset): Promise<void> {
    const writeAll = () => format.write(elements, { path: out, overwrite: flags.force ?? false, signal }, flags);
    const written = await (dataset ? withWarnings(dataset, writeAll) : writeAll());
    warnOfMisleadingExtension(out, flags.outCompression ?? "none", (name) => compressionAdvice(format, name));
    if (written) log("note", `wrote ${pluralize(written.count, "element")} to ${out}`);
  }

  async function run(signal: AbortSignal): Promise<void> {
    if (isJsonLines) {
      await checkOverlap(out, paths);
      return write(await readJsonLines(source, format, flags, signal), signal);
    }
    if (flags.specFrom) throw usageError("--spec-from applies only when the input is JSON lines");
    if (flags.features && !format.supportsFeatures) {
      throw usageError(`--features applies only to JSON lines or --to ${formatsWith("supportsFeatures")}`);
    }
    const dataset = await (format.open ?? openDataset)(source, flags, { signal });
    const replacesInput = await checkOverlap(out, paths, dataset);
    const elements = replacesInput && flags.select ? rejectUnknownSelection(dataset) : dataset;
    await write(elements, signal, dataset);
  }

  // Standard output needs no cleanup, and a write to a full pipe would delay Ctrl-C.
  await (out === "-" ? run(new AbortController().signal) : interruptible(run));
}

function compressionAdvice(format: OutputFormat, compression: string): string {
  return format.compressions?.includes(compression as Compression)
    ? `Pass --out-compression ${compression}, or choose another name`
    : `Compress it with ${compression} yourself, or choose another name`;
}

/** Throws after the last element, so that a misspelled `--select` stops the write before it replaces the input. */
function rejectUnknownSelection(dataset: Dataset): Elements {
  const { kind, records, spec, files } = dataset;
  async function* iterate() {
    yield* dataset;
    const names = unknownSelections(dataset).map((name) => `"${name}"`);
    if (names.length > 0) {
      throw usageError(`--select names ${names.join(", ")}, which no element has, so the input was not replaced`);
    }
  }
  return { kind, records, spec, files, [Symbol.asyncIterator]: iterate };
}

async function readJsonLines(
  source: Source,
  { readsJsonLinesAs: to }: OutputFormat,
  { specFrom, features, ...flags }: ConvertFlags,
  signal: AbortSignal,
): Promise<Elements> {
  if (changesFeatures(flags) || choosesElements(flags) || flags.shard) {
    throw usageError("--select, --where and similar flags do not apply to JSON lines or CSV. Convert to tfrecord first");
  }
  const spec = specFrom === undefined ? undefined : await readSpec(specFrom, signal);
  try {
    const rows = fromJsonLines(source, { features, to, spec, signal, onProgress: progressBar() });
    return Object.assign(rows, spec && { spec, records: null });
  } catch (error) {
    rethrowAsUsageError(error);
  }
}

async function readSpec(path: string, signal: AbortSignal): Promise<Spec> {
  const { spec } = await open(path, { signal });
  if (!spec) throw usageError(`--spec-from: ${path} has no spec`);
  return spec;
}
