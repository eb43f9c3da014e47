import { type Command, InvalidArgumentError } from "commander";
import {
  type DType,
  type FieldSummary,
  type Statistics,
  type Summary,
  exportDataset,
  formatMean,
  formatNumber,
} from "tfdata-wasm";
import { pluralize, fieldName, formatShape, table } from "../display.js";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { withJobsOption } from "../jobs.js";
import { PATHS, examples, wholeNumber } from "../options.js";
import { checkSelectionOnSample } from "../selection.js";
import { choosesElements } from "../selection-flags.js";
import { print, printText } from "../stdout.js";
import { log } from "../terminal.js";

const STD_DIGITS = 6;

interface StatsFlags extends ReadingFlags {
  json?: boolean;
  limit?: number;
  quantiles?: number[];
  perDimension?: boolean;
}

export function addStats(program: Command): void {
  const command = program
    .command("stats")
    .description("print each field's presence, range, mean and standard deviation")
    .argument(...PATHS)
    .option("--json", "print JSON")
    .option("--limit <n>", "read only the first elements", wholeNumber(0))
    .option("--quantiles <a,b>", "add these quantiles, as in 0.01,0.5,0.99; uses one thread", parseQuantiles)
    .option("--per-dimension", "add the statistics of each position of a field's last axis; uses one thread");
  withReadingOptions(withJobsOption(command))
    .addHelpText(
      "after",
      examples(
        "tfdata stats train.tfrecord",
        "tfdata stats --json --limit 1000 runs/train",
        "tfdata stats bridge --split train --select steps.action --per-dimension --quantiles 0.01,0.99",
      ),
    )
    .action((paths: string[], flags: StatsFlags) =>
      withDataset(paths, flags, async (dataset) => {
        const { limit, quantiles, perDimension } = flags;
        const summary = await dataset.summary({ limit, quantiles, perDimension });
        if (summary.count === flags.limit) await checkSelectionOnSample(dataset, paths, flags);
        if (summary.moreFields) log("warning", `only ${pluralize(summary.fields.length, "field")} are described`);
        summary.fields.forEach(warnOfLimits);
        // A JSON line keeps 64-bit integers exact.
        if (flags.json) return printText(exportDataset([summary]));
        printSummary(summary, flags);
      }),
    );
}

function parseQuantiles(text: string, earlier: number[] = []): number[] {
  const fractions = text.split(",").map((each) => (each.trim() === "" ? NaN : Number(each)));
  if (fractions.every((fraction) => fraction >= 0 && fraction <= 1)) return [...earlier, ...fractions];
  throw new InvalidArgumentError("They must be numbers from 0 to 1, such as 0.01,0.99.");
}

function warnOfLimits(field: FieldSummary): void {
  const name = fieldName(field.path);
  if (field.tooManyDimensions) log("warning", `${name}: its last axis is too long for --per-dimension`);
  const errors = [field, ...(field.dimensions ?? [])].flatMap(({ quantileError }) => quantileError ?? []);
  if (errors.length === 0) return;
  const bound = Math.max(...errors);
  log("warning", `${name}: the quantiles may be off by up to ${bound}. For exact ones, save the input to a file first`);
}

function printSummary({ count, fields }: Summary, flags: StatsFlags): void {
  const statistics = ["min", "max", "mean", "std", ...(flags.quantiles ?? []).map((fraction) => `q${fraction}`)];
  const heading = ["field", "dtype", "shape", "present", ...statistics, "NaN", "content", "min at", "max at", "length"];
  print(pluralize(count, "element"));
  const rows = fields.flatMap((field) => rowsOf(field, flags));
  if (rows.length > 0) print(`\n${table(heading, rows)}`);
  if (fields.some((field) => field.min !== field.max || lengths(field))) {
    const condition = choosesElements(flags) || flags.shard ? " with the same flags" : "";
    print(`\n@ marks the index of an element, which tfdata head --at INDEX shows${condition}.`);
  }
}

/** The field's row, and then one for each of its dimensions. */
function rowsOf(field: FieldSummary, flags: StatsFlags): string[][] {
  const { path, dtype, shape, present, min, max, nan, content = "", dimensions = [] } = field;
  const type = dtype ? [dtype, formatShape(shape)] : ["no kind", ""];
  const indexes = min === max ? ["", ""] : [`@${field.minIndex}`, `@${field.maxIndex}`];
  const statistics = cellsOf(field, dtype, flags);
  return [
    [
      fieldName(path),
      ...type,
      String(present),
      ...statistics,
      nan ? String(nan) : "",
      content,
      ...indexes,
      lengths(field),
    ],
    ...dimensions.map((dimension, position) => [`  [${position}]`, "", "", "", ...cellsOf(dimension, dtype, flags)]),
  ];
}

function cellsOf(statistics: Statistics, dtype: DType | null, flags: StatsFlags): string[] {
  const { min, max, std, quantiles } = statistics;
  // A quantile needs the same digits as a mean, to be placed between the minimum and the maximum.
  const formatQuantile = (value: number | null) =>
    value !== null && (value === min || value === max)
      ? formatNumber(value, dtype)
      : formatMean({ dtype, min, max, mean: value });
  return [
    ...[min, max].map((value) => (value === null ? "" : formatNumber(value, dtype))),
    formatMean({ dtype, ...statistics }),
    std === null ? "" : String(Number(std.toPrecision(STD_DIGITS))),
    ...(flags.quantiles ?? []).map((_, position) => formatQuantile(quantiles?.[position] ?? null)),
  ];
}

/** The shape already shows a length that does not vary. */
function lengths({ minLength, maxLength, minLengthIndex, maxLengthIndex }: FieldSummary): string {
  return minLength === maxLength ? "" : `${minLength} @${minLengthIndex} to ${maxLength} @${maxLengthIndex}`;
}
