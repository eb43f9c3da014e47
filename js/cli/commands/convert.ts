import { type Command, InvalidArgumentError, Option } from "commander";
import { type Dataset, type Source, type Spec, fromJsonLines, open } from "tfdata-wasm";
import { pluralize } from "../display.js";
import { interruptible, rethrowAsUsageError, usageError } from "../exit.js";
import { OUTPUT_FORMATS } from "../formats/index.js";
import type { ConvertFlags, Elements, OutputFormat } from "../formats/types.js";
import { openDataset, selectOption, unknownSelections, withReadingOptions, withWarnings } from "../input.js";
import { detectJsonLines } from "../json-input.js";
import { compressionOption, examples, splitOut, wholeNumber, withOut } from "../options.js";
import { checkOverlap, warnOfMisleadingExtension } from "../output-path.js";
import { progressBar } from "../progress.js";
import { log } from "../terminal.js";

export function addConvert(program: Command): void {
  const command = withOut(program.command("convert"), "--to <format> ")
    .description("write a dataset, or JSON lines, in another format")
    .addOption(new Option("--to <format>", "what to write").choices(Object.keys(OUTPUT_FORMATS)).makeOptionMandatory())
    .addOption(compressionOption("--out-compression <c>", `for ${formatsWith("supportsCompression")} (default: none)`))
    .option("--shards <n>", `the number of files, for ${formatsWith("supportsShards")}`, wholeNumber(1))
    .addOption(selectOption())
    .option("--features <name=dtype,…>", "the dtypes of keys in JSON lines, or the kinds of features", parseFeatures)
    .option("--spec-from <dataset>", "read JSON lines as elements of that dataset's spec")
    .option("--flatten", "allow a tensor to lose its shape when it becomes a feature");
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

function formatsWith(capability: "supportsCompression" | "supportsShards" | "supportsFeatures"): string {
  const names = Object.keys(OUTPUT_FORMATS).filter((name) => OUTPUT_FORMATS[name][capability]);
  return names.join(" and ");
}

function parseFeatures(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = text.split(",").map((pair) => /^(.*)[=:]\s*(\w+)$/s.exec(pair));
  if (!pairs.every((pair) => pair !== null)) throw new InvalidArgumentError("Write it as label=int64,score=float32.");
  return { ...earlier, ...Object.fromEntries(pairs.map(([, name, dtype]) => [name, dtype])) };
}

async function convert(args: string[], flags: ConvertFlags & { to: string }): Promise<void> {
  const { paths, out } = splitOut(args);
  const format = OUTPUT_FORMATS[flags.to];
  checkFlags(format, flags, out);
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

function checkFlags(format: OutputFormat, flags: ConvertFlags, out: string): void {
  const { outCompression = "none", shards = 1 } = flags;
  if (outCompression !== "none" && !format.supportsCompression) {
    throw usageError(`--out-compression applies only to ${formatsWith("supportsCompression")}`);
  }
  if (shards > 1 && !format.supportsShards) {
    throw usageError(`--shards applies only to ${formatsWith("supportsShards")}`);
  }
  if (out === "-" && format.isFolder(flags)) {
    throw usageError("the output is a folder, so it cannot go to standard output");
  }
  format.checkFlags?.(flags, out);
}

function compressionAdvice(format: OutputFormat, compression: string): string {
  return format.supportsCompression && ["gzip", "zlib", "snappy"].includes(compression)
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
  { select, specFrom, features }: ConvertFlags,
  signal: AbortSignal,
): Promise<Elements> {
  if (select) throw usageError("--select does not apply to JSON lines");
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
