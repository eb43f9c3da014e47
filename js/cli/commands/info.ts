import type { Command } from "commander";
import prettyBytes from "pretty-bytes";
import { type Dataset, type FieldSummary, type Summary, loaderCode, redactUrls } from "tfdata-wasm";
import { pluralize, fieldName, formatShape, specRows, table } from "../display.js";
import { BAD_INPUT, isTfDataError } from "../exit.js";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { PATHS, examples } from "../options.js";
import { describeProblem, redactProblem } from "../problems.js";
import { choosesElements } from "../selection-flags.js";
import { type Input, everySplit } from "../splits.js";
import { print, printJson } from "../stdout.js";
import { colorsFor, log, printable } from "../terminal.js";
import { findTfdsInfo, printClassNames, printTfdsInfo } from "../tfds-info.js";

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
      const inputs = await everySplit(paths, tfds?.splits.length ? { ...flags, split: "all" } : flags);
      if (inputs[0].split === undefined)
        return withDataset(paths, inputs[0].flags, async (dataset) =>
          flags.json ? printJson(await describe(dataset)) : printAsText(dataset),
        );
      await (flags.json ? printSplitsAsJson(inputs) : printSplitsAsText(inputs));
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

async function describe(dataset: Dataset) {
  const { count, summary, python } = await readContents(dataset);
  const { kind, compression, spec } = dataset;
  const files = dataset.files.map(({ path, size }) => ({ path: redactUrls(path), size }));
  const warnings = dataset.warnings.map(redactUrls);
  const problems = dataset.problems.map(redactProblem);
  const features =
    summary?.fields.map(({ path, dtype, shape, present, content }) => ({ path, dtype, shape, present, content })) ??
    null;
  const records = recordsName(dataset);
  const classNames = dataset.classNames.length > 0 ? dataset.classNames : undefined;
  return { kind, compression, records, count, files, spec, features, classNames, warnings, problems, python };
}

/** A split that the metadata lists need not have been downloaded. */
async function forEachSplit(inputs: Input[], work: (dataset: Dataset, split: string) => Promise<void>): Promise<void> {
  for (const { paths, flags, split } of inputs) {
    await withDataset(paths, flags, (dataset) => work(dataset, split as string)).catch((error: unknown) => {
      if (!isTfDataError(error) || error.reason !== "missing-data") throw error;
      log("error", describeProblem(error));
      process.exitCode = BAD_INPUT;
    });
  }
}

/** The top level describes the first split, apart from what adds up over all of them. */
async function printSplitsAsJson(inputs: Input[]): Promise<void> {
  const splits: ({ name: string } & Awaited<ReturnType<typeof describe>>)[] = [];
  await forEachSplit(inputs, async (dataset, name) => void splits.push({ name, ...(await describe(dataset)) }));
  printJson({
    ...splits[0],
    name: undefined,
    count: splits.reduce((total, { count }) => total + count, 0),
    files: splits.flatMap(({ files }) => files),
    warnings: [...new Set(splits.flatMap(({ warnings }) => warnings))],
    problems: splits.flatMap(({ problems }) => problems),
    splits,
  });
}

/** The fields and the class names of a later split are shown only if they differ from those of the first. */
async function printSplitsAsText(inputs: Input[]): Promise<void> {
  const splits: { name: string; dataset: Dataset; count: number; rows: string[][]; python: string | null }[] = [];
  await forEachSplit(inputs, async (dataset, name) => {
    const { count, summary, python } = await readContents(dataset);
    splits.push({ name, dataset, count, rows: fieldRows(dataset, count, summary), python });
  });
  const [first] = splits;
  if (!first) return;
  printField("kind", first.dataset.kind);
  printField("compression", first.dataset.compression);
  printField("count", String(splits.reduce((total, { count }) => total + count, 0)));
  const counts = splits.map(({ name, count, dataset }) => [name, String(count), describeFiles(dataset)]);
  print(`\n${table(["split", "count", "files"], counts)}`);
  const structureOf = ({ rows, dataset }: typeof first) =>
    JSON.stringify([rows.map((row) => row.slice(0, 2)), dataset.classNames]);
  const different = splits.filter((split) => split === first || structureOf(split) !== structureOf(first));
  for (const { name, rows, dataset } of different) {
    if (rows.length > 0)
      print(`\n${table([different.length > 1 ? `field of ${printable(name)}` : "field", "dtype", "shape", ""], rows)}`);
    printClassNames(dataset.classNames);
  }
  if (first.python) print(`\n${first.python.trimEnd()}`);
}

function printField(name: string, value: string): void {
  print(`${colorsFor(process.stdout).bold(name.padEnd(12))} ${printable(value)}`);
}

function fieldRows({ spec }: Dataset, count: number, summary?: Summary): string[][] {
  return spec ? specRows(spec) : (summary?.fields.map((field) => fieldRow(field, count)) ?? []);
}

async function printAsText(dataset: Dataset): Promise<void> {
  // These come first, because counting may be slow or may fail.
  const records = recordsName(dataset);
  printField("kind", dataset.kind);
  if (records) printField("records", records);
  printField("compression", dataset.compression);
  printField("files", describeFiles(dataset));

  const { count, summary, python } = await readContents(dataset);
  printField("count", String(count));
  const rows = fieldRows(dataset, count, summary);
  if (rows.length > 0) print(`\n${table(["field", "dtype", "shape", ""], rows)}`);
  printClassNames(dataset.classNames);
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
