import type { Command } from "commander";
import { type FieldSummary, exportDataset, formatMean, formatNumber } from "tfdata-wasm";
import { pluralize, fieldName, formatShape, table } from "../display.js";
import { type ReadingFlags, selectOption, withDataset, withReadingOptions } from "../input.js";
import { PATHS, examples, wholeNumber } from "../options.js";
import { checkSelectionOnSample } from "../selection.js";
import { print, printText } from "../stdout.js";
import { log } from "../terminal.js";

const HEADING = ["field", "dtype", "shape", "present", "min", "max", "mean", "NaN", "content"];

export function addStats(program: Command): void {
  const command = program
    .command("stats")
    .description("print each field's presence, range and mean")
    .argument(...PATHS)
    .option("--json", "print JSON")
    .option("--limit <n>", "read only the first elements", wholeNumber(0))
    .addOption(selectOption());
  withReadingOptions(command)
    .addHelpText("after", examples("tfdata stats train.tfrecord", "tfdata stats --json --limit 1000 runs/train"))
    .action((paths: string[], flags: ReadingFlags & { json?: boolean; limit?: number }) =>
      withDataset(paths, flags, async (dataset) => {
        const summary = await dataset.summary({ limit: flags.limit });
        if (summary.count === flags.limit) await checkSelectionOnSample(dataset, paths, flags);
        if (summary.moreFields) log("warning", `only ${pluralize(summary.fields.length, "field")} are described`);
        // A JSON line keeps 64-bit integers exact.
        if (flags.json) return printText(exportDataset([summary]));
        print(pluralize(summary.count, "element"));
        if (summary.fields.length > 0) print(`\n${table(HEADING, summary.fields.map(row))}`);
      }),
    );
}

function row(field: FieldSummary): string[] {
  const { path, dtype, shape, present, min, max, nan, content = "" } = field;
  const type = dtype ? [dtype, formatShape(shape)] : ["no kind", ""];
  const range = [min, max].map((value) => (value === null ? "" : formatNumber(value, dtype)));
  return [fieldName(path), ...type, String(present), ...range, formatMean(field), nan ? String(nan) : "", content];
}
