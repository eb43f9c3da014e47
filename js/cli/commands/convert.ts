import { type Command, InvalidArgumentError, Option } from "commander";
import {
  type Compression,
  type DType,
  type Dataset,
  type Source,
  type Spec,
  type Tensor,
  type TfRecordOptions,
  type Value,
  exportDataset,
  fromJsonLines,
  open,
  saveDataset,
  toTfRecord,
  writeTfRecord,
} from "tfdata-wasm";
import { CommandError, WRONG_USAGE, rethrowAsUsageError, interruptible } from "../exit.js";
import { pluralize } from "../display.js";
import { type ReadingFlags, openDataset, openForCopying, selectOption, telling, withReadingOptions } from "../input.js";
import { sniff } from "../json-input.js";
import { writeNpyFolder } from "../npy-folder.js";
import { compressionOption, examples, splitOut, wholeNumber, withOut } from "../options.js";
import { printChunks, printText, checkOutputIsNotTerminal } from "../stdout.js";
import { progressBar } from "../progress.js";
import { type Target, writeFileWhole, writeFolderWhole } from "../atomic-output.js";
import { log } from "../terminal.js";
import { MOST_TFRECORD_SHARDS, asRecords, writeShards } from "../tfrecord-output.js";

const FORMATS = ["saved-dataset", "tfrecord", "jsonl", "csv", "npy"] as const;
/** Feature names may never repeat. */
const MOST_WATCHED = 100_000;

interface Flags extends ReadingFlags {
  to: (typeof FORMATS)[number];
  outCompression?: Compression;
  shards?: number;
  features?: Record<string, DType>;
  specFrom?: string;
  flatten?: boolean;
  force?: boolean;
}

/** A dataset, or the rows of JSON lines. */
type Elements = AsyncIterable<Value> & Partial<Pick<Dataset, "records" | "spec">>;

export function addConvert(program: Command): void {
  const command = withOut(program.command("convert"), "--to <format> ")
    .description("write a dataset, or JSON lines, in another format")
    .addOption(new Option("--to <format>", "what to write").choices(FORMATS).makeOptionMandatory())
    .addOption(compressionOption("--out-compression <c>", "of a saved dataset or TFRecord file; none by default"))
    .option("--shards <n>", "of a saved dataset, or of a folder of TFRecord files", wholeNumber(1))
    .addOption(selectOption())
    .option("--features <name=dtype,…>", "the dtypes of keys in JSON lines, or the kinds of features", parseFeatures)
    .option("--spec-from <dataset>", "read JSON lines as elements of that dataset's spec")
    .option("--flatten", "let a tensor lose its shape in becoming a feature");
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

async function convert(args: string[], flags: Flags): Promise<void> {
  const { paths, out } = splitOut(args);
  checkFlags(flags, out);
  const { source, isJsonLines } = await sniff(paths);
  const run = async (signal: AbortSignal): Promise<void> => {
    const target = { out, overwrite: flags.force ?? false, signal };
    if (isJsonLines) return write(await jsonRows(source, flags, signal), target, flags);
    if (flags.specFrom) refuse("--spec-from applies only where the input is JSON lines");
    if (flags.features && flags.to !== "tfrecord") refuse("--features applies only to JSON lines or --to tfrecord");
    const isCopy = flags.to === "tfrecord" && !flags.select && !flags.features;
    const dataset = await (isCopy ? openForCopying : openDataset)(source, flags, { signal });
    await telling(dataset, () => write(watched(dataset, flags), target, flags));
  };
  // Standard output leaves nothing to clean up, and a write to a full pipe would keep Ctrl-C waiting.
  await (out === "-" ? run(new AbortController().signal) : interruptible(run));
}

/** The dataset's elements, checked for what the new format would lose without a word. */
function watched(dataset: Dataset, { to, flatten = false }: Flags): Elements {
  const { kind, records } = dataset;
  if (to === "tfrecord" && kind !== "tfrecord") return asRecords(dataset, flatten);
  if (to === "jsonl" && records === "example") return Object.assign(tellingMixedKinds(dataset), { records });
  return dataset;
}

async function* tellingMixedKinds(examples: Dataset): AsyncGenerator<Value> {
  /** `null` once it has been told. */
  const kinds = new Map<string, DType | null>();
  for await (const example of examples) {
    for (const [name, feature] of Object.entries(example as Record<string, Tensor | null>)) {
      const kind = kinds.get(name);
      if (!feature || kind === feature.dtype || kind === null) continue;
      if (kind) log("warning", `${name} is both ${kind} and ${feature.dtype}, which JSON lines do not convert back to`);
      if (kind || kinds.size < MOST_WATCHED) kinds.set(name, kind ? null : feature.dtype);
    }
    yield example;
  }
}

function refuse(cause: string): never {
  throw new CommandError(WRONG_USAGE, cause);
}

function checkFlags({ to, outCompression = "none", shards = 1 }: Flags, out: string): void {
  if (to !== "saved-dataset" && to !== "tfrecord") {
    if (outCompression !== "none") refuse("--out-compression applies only to saved-dataset and tfrecord");
    if (shards > 1) refuse("--shards applies only to saved-dataset and tfrecord");
  }
  if (to === "tfrecord" && shards > MOST_TFRECORD_SHARDS) {
    refuse(`--to tfrecord writes at most ${MOST_TFRECORD_SHARDS} shards`);
  }
  if (out === "-" && (to === "saved-dataset" || to === "npy" || shards > 1)) {
    refuse("the output is a folder, so it cannot go to standard output");
  }
  if (out === "-" && to === "tfrecord") checkOutputIsNotTerminal();
}

async function jsonRows(source: Source, flags: Flags, signal: AbortSignal): Promise<Elements> {
  if (flags.select) refuse("--select does not apply to JSON lines");
  if (flags.specFrom && flags.to === "tfrecord") refuse("--spec-from does not apply to --to tfrecord");
  const spec = flags.specFrom === undefined ? undefined : await specOf(flags.specFrom, signal);
  const to = flags.to === "saved-dataset" || flags.to === "npy" ? "saved-dataset" : "tfrecord";
  try {
    const rows = fromJsonLines(source, { features: flags.features, to, spec, signal, onProgress: progressBar() });
    return Object.assign(rows, spec && { spec, records: null });
  } catch (error) {
    rethrowAsUsageError(error);
  }
}

async function specOf(path: string, signal: AbortSignal): Promise<Spec> {
  return (await open(path, { signal })).spec ?? refuse(`--spec-from: ${path} holds no spec`);
}

async function write(elements: Elements, target: Target, flags: Flags): Promise<void> {
  const { out, overwrite, signal } = target;
  const { to, outCompression: compression, shards = 1 } = flags;
  let written: { count: number };
  if (to === "jsonl" || to === "csv") {
    const text = exportDataset(elements, { format: to });
    return out === "-" ? printText(text) : writeFileWhole(target, text);
  } else if (to === "npy") {
    written = await writeFolderWhole(target, /\.npy$/, (folder) => writeNpyFolder(folder, elements));
  } else if (to === "saved-dataset") {
    written = await saveDataset(out, elements, { spec: elements.spec, compression, shards, overwrite, signal });
  } else {
    const options = { records: elements.records, features: flags.features, compression } as TfRecordOptions;
    if (out === "-") return printChunks(toTfRecord(elements, options));
    if (shards > 1) written = await writeShards(target, elements, shards, options);
    else written = await writeTfRecord(out, elements, { ...options, overwrite, signal });
  }
  log("note", `wrote ${pluralize(written.count, "element")} to ${out}`);
}
