// Opens the input of the reading commands, and prints its warnings.
import { type Command, InvalidArgumentError } from "commander";
import {
  type Compression,
  type DType,
  type Dataset,
  type OpenOptions,
  type Problem,
  type Source,
  open,
  outputFormats,
} from "tfdata-wasm";
import { type Declarations, parseDeclaration, parseFeatures, splitDeclarations } from "./declarations.js";
import { pluralize } from "./display.js";
import { CommandError, rethrowAsUsageError, usageError } from "./exit.js";
import { FORMATS } from "./formats.js";
import {
  type AnyMessageType,
  type SchemaFlags,
  messageTypeNamed,
  schemaOf,
  withSchemaOptions,
} from "./message-types.js";
import { HEADER, compressionOption, parseByteSize } from "./options.js";
import { describeProblem } from "./problems.js";
import { progressBar } from "./progress.js";
import {
  type SelectionFlags,
  applySelection,
  changesFeatures,
  edits,
  projectionAtOpening,
  withSelectionOptions,
} from "./selection-flags.js";
import { remoteOptions } from "./slow-server.js";
import { log } from "./terminal.js";

type RecordKind = NonNullable<OpenOptions["records"]>;

export const RECORD_KINDS: RecordKind[] = ["example", "sequence-example", "bytes", "scalars"];
const MAX_LISTED_TYPES = 3;
const MAX_PRINTED_PROBLEMS = 20;

export interface ReadingFlags extends SelectionFlags, SchemaFlags {
  kind?: OpenOptions["kind"];
  records?: string;
  compression?: Compression;
  skipDamage?: boolean;
  shard?: OpenOptions["shard"];
  split?: string;
  header?: [string, string][];
  parse?: Declarations;
  features?: Record<string, DType>;
  maxRecordBytes?: number;
  maxElementBytes?: number;
  /** Only some commands have it. */
  jobs?: OpenOptions["jobs"];
}

/** Call it last, so that a command's own options come first in its help. */
export function withReadingOptions(command: Command): Command {
  withSelectionOptions(command).option(
    "--records <r>",
    `what TFRecord files hold: ${RECORD_KINDS.join(", ")} or a message type`,
  );
  return withSchemaOptions(command)
    .addOption(compressionOption("--compression <c>", "the input's compression, instead of detecting it"))
    .option("--kind <k>", "the kind of dataset, instead of detecting it; tfrecord reads a TFDS folder as plain records")
    .option("--split <s>", "one of a folder's splits; TensorFlow Datasets also has slices, such as 'train[:10%]'")
    .option(
      "--parse <name=dtype[shape]>",
      "declare a feature, as in 'pixels=uint8[28,28]:raw'; may be repeated",
      parseDeclaration,
    )
    .option(
      "--features <name=dtype,…>",
      "the dtypes of keys in JSON lines or CSV, or the kinds of features",
      parseFeatures,
    )
    .option("--shard <i/n>", "read only part i of n disjoint parts, counted from 0", parseShard)
    .option(...HEADER)
    .option("--skip-damage", "continue after damaged data, and list it")
    .option("--max-record-bytes <size>", "the largest record to read (default: 1GiB)", parseByteSize)
    .option("--max-element-bytes <size>", "the most memory for one decoded element (default: 1GiB)", parseByteSize);
}

function parseShard(text: string): OpenOptions["shard"] {
  const [index, count] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < count) return { index, count };
  throw new InvalidArgumentError("Write it as I/N, where I is from 0 to N - 1, such as 0/4.");
}

export function sourceOf(paths: string[]): Source {
  if (!paths.includes("-")) return paths.length === 1 ? paths[0] : paths;
  if (paths.length > 1) throw usageError("standard input (-) cannot be combined with other paths");
  return process.stdin;
}

/** Converts the value of `--records` to that of the library's option. */
export async function resolveRecords(flags: ReadingFlags): Promise<RecordKind | AnyMessageType | undefined> {
  const name = flags.records;
  if (name !== undefined)
    return RECORD_KINDS.find((kind) => kind === name) ?? messageTypeNamed(name, flags, RECORD_KINDS);
  const names = (await schemaOf(flags))?.messageTypes.slice(0, MAX_LISTED_TYPES).map(({ typeName }) => typeName);
  if (names) throw usageError(`--proto needs --records with the type of the records, such as ${names.join(" or ")}`);
  return undefined;
}

/** Opens a dataset as the flags say, with a progress bar. */
export async function openDataset(source: Source, flags: ReadingFlags, overrides?: OpenOptions): Promise<Dataset> {
  return applySelection(await openWholeDataset(source, flags, overrides), flags);
}

/** The options of `open()` that the flags stand for, apart from `--parse`. */
export async function openOptions(flags: ReadingFlags): Promise<object> {
  return {
    kind: flags.kind,
    records: await resolveRecords(flags),
    compression: flags.compression,
    dtypes: flags.features,
    ...projectionAtOpening(flags),
    shard: flags.shard,
    onDamage: flags.skipDamage ? "skip" : "throw",
    limits: { recordBytes: flags.maxRecordBytes, elementBytes: flags.maxElementBytes },
    split: flags.split,
    ...remoteOptions(flags.header),
    formats: FORMATS,
    jobs: flags.jobs,
  };
}

/** Ignores the flags that choose elements. */
export async function openWholeDataset(
  source: Source,
  flags: ReadingFlags,
  overrides: OpenOptions = {},
): Promise<Dataset> {
  const options = { ...(await openOptions(flags)), onProgress: progressBar(), ...overrides };
  if (flags.parse)
    Object.assign(
      options,
      await splitDeclarations(flags.parse, source, options as OpenOptions).catch(rethrowAsUsageError),
    );
  return open(source, options as OpenOptions).catch(rethrowAsUsageError);
}

/** Reads records as bytes, unless the flags need their fields, so that a copy also keeps those that do not parse. */
export async function openForCopying(source: Source, flags: ReadingFlags, overrides?: OpenOptions): Promise<Dataset> {
  if (flags.parse || flags.where || flags.proto || changesFeatures(flags) || edits(flags))
    return openDataset(source, flags, overrides);
  try {
    return await openDataset(source, { ...flags, records: flags.records ?? "bytes" }, overrides);
  } catch (error) {
    // Only TFRecord files accept the option. A stream cannot be opened a second time.
    if (!(error instanceof CommandError) || Symbol.asyncIterator in Object(source)) throw error;
    return openDataset(source, flags, overrides);
  }
}

/** Returns the selected names that no element has. They are known only after the whole dataset has been read. */
export function unknownSelections({ warningDetails }: Dataset): string[] {
  return warningDetails.filter(({ reason }) => reason === "unknown-selection").map(({ field }) => field ?? "");
}

/** The splits of one input have some warnings in common. */
const printedWarnings = new Set<string>();

/** Prints the datasets' warnings before `work`. Afterwards it prints the new warnings and the skipped damage. */
export async function withWarnings<T>(source: Dataset | Dataset[], work: () => Promise<T>): Promise<T> {
  const datasets = [source].flat();
  const printNewWarnings = (): void => {
    for (const { warnings, warningDetails } of datasets) {
      for (const [position, message] of warnings.entries()) {
        if (!printedWarnings.has(message)) log("warning", describeProblem(warningDetails[position] ?? { message }));
        printedWarnings.add(message);
      }
    }
  };
  printNewWarnings();
  try {
    return await work();
  } finally {
    printNewWarnings();
    printSkipped(datasets.flatMap(({ problems }) => problems));
  }
}

export async function withDataset(
  paths: string[],
  flags: ReadingFlags,
  work: (dataset: Dataset) => Promise<void>,
  overrides?: OpenOptions,
): Promise<void> {
  const dataset = await openDataset(sourceOf(paths), flags, overrides);
  if (flags.features && !takesDtypes(dataset))
    throw usageError("--features applies only to JSON lines and CSV. Use --parse");
  await withWarnings(dataset, () => work(dataset));
}

/** The metadata of a folder of pictures is usually text too. */
export function takesDtypes(dataset: Dataset): boolean {
  return isText(dataset) || dataset.kind === "pictures";
}

export function isText({ kind }: Dataset): boolean {
  return outputFormats().some(({ name, isText }) => name === kind && isText);
}

function printSkipped(problems: readonly Problem[]): void {
  for (const problem of problems.slice(0, MAX_PRINTED_PROBLEMS)) log("warning", `skipped: ${describeProblem(problem)}`);
  const remaining = problems.length - MAX_PRINTED_PROBLEMS;
  if (remaining > 0) log("warning", `skipped ${pluralize(remaining, "more problem")}. tfdata verify lists them all`);
}
