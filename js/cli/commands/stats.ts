import type { Command } from "commander";
import { type Dataset, type FieldSummary, type Summary, exportDataset, formatMean, formatNumber } from "tfdata-wasm";
import { pluralize, fieldName, formatShape, table } from "../display.js";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { type JobsFlags, withJobsOption } from "../jobs/flag.js";
import { summarizeInParallel } from "../jobs/per-file.js";
import { PATHS, examples, wholeNumber } from "../options.js";
import { checkSelectionOnSample } from "../selection.js";
import { choosesElements } from "../selection-flags.js";
import { print, printText } from "../stdout.js";
import { log } from "../terminal.js";

const HEADING = [
  "field",
  "dtype",
  "shape",
  "present",
  "min",
  "max",
  "mean",
  "NaN",
  "content",
  "min at",
  "max at",
  "length",
];

export function addStats(program: Command): void {
  const command = program
    .command("stats")
    .description("print each field's presence, range and mean")
    .argument(...PATHS)
    .option("--json", "print JSON")
    .option("--limit <n>", "read only the first elements", wholeNumber(0));
  withReadingOptions(withJobsOption(command))
    .addHelpText("after", examples("tfdata stats train.tfrecord", "tfdata stats --json --limit 1000 runs/train"))
    .action((paths: string[], flags: ReadingFlags & JobsFlags & { json?: boolean; limit?: number }) =>
      withDataset(paths, flags, async (dataset) => {
        const summary = await summarize(dataset, flags);
        if (summary.count === flags.limit) await checkSelectionOnSample(dataset, paths, flags);
        if (summary.moreFields) log("warning", `only ${pluralize(summary.fields.length, "field")} are described`);
        // A JSON line keeps 64-bit integers exact.
        if (flags.json) return printText(exportDataset([summary]));
        print(pluralize(summary.count, "element"));
        if (summary.fields.length > 0) print(`\n${table(HEADING, summary.fields.map(row))}`);
        if (summary.fields.some((field) => field.min !== field.max || lengths(field))) {
          const condition = choosesElements(flags) || flags.shard ? " with the same flags" : "";
          print(`\n@ marks the index of an element, which tfdata head --at INDEX shows${condition}.`);
        }
      }),
    );
}

async function summarize(dataset: Dataset, flags: JobsFlags & { limit?: number }): Promise<Summary> {
  if (flags.limit !== undefined) return dataset.summary({ limit: flags.limit });
  return (await summarizeInParallel(dataset, flags)) ?? dataset.summary();
}

function row(field: FieldSummary): string[] {
  const { path, dtype, shape, present, min, max, nan, content = "" } = field;
  const type = dtype ? [dtype, formatShape(shape)] : ["no kind", ""];
  const range = [min, max].map((value) => (value === null ? "" : formatNumber(value, dtype)));
  const indexes = min === max ? ["", ""] : [`@${field.minIndex}`, `@${field.maxIndex}`];
  return [
    fieldName(path),
    ...type,
    String(present),
    ...range,
    formatMean(field),
    nan ? String(nan) : "",
    content,
    ...indexes,
    lengths(field),
  ];
}

/** The shape already shows a length that does not vary. */
function lengths({ minLength, maxLength, minLengthIndex, maxLengthIndex }: FieldSummary): string {
  return minLength === maxLength ? "" : `${minLength} @${minLengthIndex} to ${maxLength} @${maxLengthIndex}`;
}
