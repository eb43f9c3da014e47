import type { Command } from "commander";
import prettyBytes from "pretty-bytes";
import { type Dataset, type FieldSummary, type Summary, loaderCode, redactUrls } from "tfdata-wasm";
import { pluralize, fieldName, formatShape, specRows, table } from "../display.js";
import { isTfDataError } from "../exit.js";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { PATHS, examples } from "../options.js";
import { describeProblem, redactProblem } from "../problems.js";
import { choosesElements } from "../selection-flags.js";
import { print, printJson } from "../stdout.js";
import { colorsFor, log, printable } from "../terminal.js";
import { findTfdsInfo, printTfdsInfo } from "../tfds-info.js";

export function addInfo(program: Command): void {
  const command = program
    .command("info")
    .description("show what a dataset is, and how to load it in Python")
    .argument(...PATHS)
    .option("--json", "print JSON");
  withReadingOptions(command)
    .addHelpText("after", examples("tfdata info runs/train", "tfdata info --json train.tfrecord | jq -r .python"))
    .action(async (paths: string[], flags: ReadingFlags & { json?: boolean }) => {
      const tfds = (flags.split ?? flags.kind) ? undefined : await findTfdsInfo(paths, flags.header);
      const needsElements = !!(flags.records ?? flags.parse) || choosesElements(flags);
      if (tfds && !needsElements) return printTfdsInfo(tfds, flags.json ?? false);
      const everySplit = tfds?.splits.length ? { ...flags, split: "all" } : flags;
      await withDataset(paths, everySplit, flags.json ? printAsJson : printAsText);
    });
}

/** Reads the files once. The fields are inferred only if there is no spec. */
async function readContents(dataset: Dataset): Promise<{ count: number; summary?: Summary; python: string | null }> {
  const summary = dataset.spec ? undefined : await dataset.summary();
  const count = summary?.count ?? (await dataset.count());
  return { count, summary, python: await loaderCode(dataset, { summary }).catch(explainMissingPython) };
}

/** The rest of the description is still true of a selection. */
function explainMissingPython(error: unknown): null {
  if (!isTfDataError(error) || error.reason !== "copy-needed") throw error;
  log("note", `no Python is shown, because ${describeProblem(error)}`);
  return null;
}

function recordsName({ records }: Dataset): string | null {
  return typeof records === "string" ? records : (records?.typeName ?? null);
}

async function printAsJson(dataset: Dataset): Promise<void> {
  const { count, summary, python } = await readContents(dataset);
  const { kind, compression, spec } = dataset;
  const files = dataset.files.map(({ path, size }) => ({ path: redactUrls(path), size }));
  const warnings = dataset.warnings.map(redactUrls);
  const problems = dataset.problems.map(redactProblem);
  const features =
    summary?.fields.map(({ path, dtype, shape, present, content }) => ({ path, dtype, shape, present, content })) ??
    null;
  const records = recordsName(dataset);
  printJson({ kind, compression, records, count, files, spec, features, warnings, problems, python });
}

async function printAsText(dataset: Dataset): Promise<void> {
  const { bold } = colorsFor(process.stdout);
  const printField = (name: string, value: string): void => print(`${bold(name.padEnd(12))} ${printable(value)}`);
  // These come first, because counting may be slow or may fail.
  const records = recordsName(dataset);
  printField("kind", dataset.kind);
  if (records) printField("records", records);
  printField("compression", dataset.compression);
  printField("files", describeFiles(dataset));

  const { count, summary, python } = await readContents(dataset);
  printField("count", String(count));
  const rows = dataset.spec ? specRows(dataset.spec) : (summary?.fields.map((field) => fieldRow(field, count)) ?? []);
  if (rows.length > 0) print(`\n${table(["field", "dtype", "shape", ""], rows)}`);
  if (python) print(`\n${python.trimEnd()}`);
}

function describeFiles(dataset: Dataset): string {
  const { files } = dataset;
  if (files.some(({ size }) => size === null)) return `${files.length} (size unknown)`;
  return `${files.length} (${prettyBytes(files.reduce((sum, file) => sum + (file.size ?? 0), 0))})`;
}

function fieldRow({ path, dtype, shape, present, content }: FieldSummary, count: number): string[] {
  const remarks = [content, present < count && `in ${pluralize(present, "element")}`].filter(Boolean).join(", ");
  return [fieldName(path), dtype ?? "no kind", dtype ? formatShape(shape) : "", remarks];
}
