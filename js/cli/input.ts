// Opens what the reading commands are given.
import { type Command, Option } from "commander";
import { type Compression, type Dataset, type OpenOptions, type Problem, type Source, open } from "tfdata-wasm";
import { CommandError, WRONG_USAGE, rethrowAsUsageError } from "./exit.js";
import { pluralize } from "./display.js";
import { messageTypeNamed } from "./message-types.js";
import { compressionOption } from "./options.js";
import { progressBar } from "./progress.js";
import { log } from "./terminal.js";
import { inCommandTerms } from "./wording.js";

const RECORD_KINDS = ["example", "sequence-example", "bytes"];
const PROBLEMS_TOLD = 20;
const SELECT_SAMPLE = 100;

export interface ReadingFlags {
  records?: string;
  compression?: Compression;
  skipDamage?: boolean;
  select?: string[];
}

/** Call it last, so that a command's own options come first in its help. */
export function withReadingOptions(command: Command): Command {
  return command
    .option("--records <r>", `what TFRecord files hold: ${RECORD_KINDS.join(", ")} or a message type`)
    .addOption(compressionOption("--compression <c>", "in place of what is detected"))
    .option("--skip-damage", "go on past damage, and list it");
}

export function selectOption(): Option {
  return new Option("--select <a,b>", "only these top-level keys or features").argParser<string[]>((text, earlier) => [
    ...(earlier ?? []),
    ...text.split(","),
  ]);
}

export function sourceOf(paths: string[]): Source {
  if (!paths.includes("-")) return paths.length === 1 ? paths[0] : paths;
  if (paths.length > 1) throw new CommandError(WRONG_USAGE, "standard input (-) cannot be joined with other paths");
  return process.stdin;
}

/** Opens a dataset with a progress bar, and tells its warnings. */
export async function openDataset(source: Source, flags: ReadingFlags, more: OpenOptions = {}): Promise<Dataset> {
  const { records, compression, select, skipDamage } = flags;
  const isKind = records === undefined || RECORD_KINDS.includes(records);
  const options = {
    records: isKind ? records : messageTypeNamed(records, RECORD_KINDS),
    compression,
    select,
    onDamage: skipDamage ? "skip" : "throw",
    onProgress: progressBar(),
    ...more,
  };
  const dataset = await open(source, options as OpenOptions).catch(rethrowAsUsageError);
  if (select && dataset.records && !isStream(dataset)) await tellUnseen(dataset, select);
  return dataset;
}

/** Reads records as bytes, so that a copy keeps every one exactly, whatever it holds. */
export async function openForCopying(source: Source, flags: ReadingFlags, more: OpenOptions): Promise<Dataset> {
  try {
    return await openDataset(source, { ...flags, records: flags.records ?? "bytes" }, more);
  } catch (error) {
    // Other datasets have no records, and refuse the option.
    if (!(error instanceof CommandError) || Symbol.asyncIterator in Object(source)) throw error;
    return openDataset(source, flags, more);
  }
}

export function isStream(dataset: Dataset): boolean {
  return dataset.files.some((file) => file.size === null);
}

/** Any `Example` may lack a feature, so a misspelt name is no error to the reader. */
async function tellUnseen(dataset: Dataset, names: string[]): Promise<void> {
  // The command's own pass reports any damage.
  const summary = await dataset.summary({ limit: SELECT_SAMPLE }).catch(() => undefined);
  if (!summary?.count) return;
  const prefixes = dataset.records === "example" ? [""] : ["context.", "featureLists."];
  for (const name of names) {
    if (summary.fields.some(({ path }) => prefixes.some((prefix) => path === prefix + name))) continue;
    log("warning", `there is no feature "${name}" in the first ${pluralize(summary.count, "element")}`);
  }
}

/** Tells the dataset's warnings before `work`, and the damage that it skipped afterwards. */
export async function telling<T>(dataset: Dataset, work: () => Promise<T>): Promise<T> {
  let told = 0;
  const tellWarnings = (): void => {
    for (const warning of dataset.warnings.slice(told)) log("warning", inCommandTerms(warning));
    told = dataset.warnings.length;
  };
  tellWarnings();
  try {
    return await work();
  } finally {
    tellWarnings();
    tellSkipped(dataset.problems);
  }
}

export async function withDataset(
  paths: string[],
  flags: ReadingFlags,
  work: (dataset: Dataset) => Promise<void>,
  more?: OpenOptions,
): Promise<void> {
  const dataset = await openDataset(sourceOf(paths), flags, more);
  await telling(dataset, () => work(dataset));
}

function tellSkipped(problems: readonly Problem[]): void {
  for (const { message } of problems.slice(0, PROBLEMS_TOLD)) log("warning", `skipped: ${inCommandTerms(message)}`);
  if (problems.length > PROBLEMS_TOLD) {
    log("warning", `and ${pluralize(problems.length - PROBLEMS_TOLD, "more problem")}: tfdata verify lists them all`);
  }
}
