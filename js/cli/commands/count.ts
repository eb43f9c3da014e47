import { type Command, Option } from "commander";
import { type Dataset, type ValueCount, formatNumber, redactUrls } from "tfdata-wasm";
import { pluralize } from "../display.js";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { withJobsOption } from "../jobs.js";
import { PATHS, examples, fieldArgument } from "../options.js";
import { print } from "../stdout.js";
import { log, printable } from "../terminal.js";

export function addCount(program: Command): void {
  const command = program
    .command("count")
    .description("print the number of elements")
    .argument(...PATHS)
    .option("--by <field>", "count the elements that have each value of a field, and name its class", fieldArgument)
    .addOption(new Option("--per-file", "count the elements of each file").conflicts("by"));
  withReadingOptions(withJobsOption(command))
    .addHelpText(
      "after",
      examples("tfdata count train@4", "tfdata count --by label train.tfrecord", "tfdata count - < train.tfrecord"),
    )
    .action((paths: string[], flags: ReadingFlags & { by?: string; perFile?: boolean }) =>
      withDataset(paths, flags, async (dataset) => {
        const { by, perFile } = flags;
        if (by !== undefined) return printByValue(dataset, by);
        if (perFile) return printPerFile(dataset);
        print(String(await dataset.count()));
      }),
    );
}

async function printByValue(dataset: Dataset, field: string): Promise<void> {
  for (const group of await dataset.countBy(field)) {
    if (group.value === null) log("note", `${field} has no value in ${pluralize(group.count, "element")}`);
    else
      print([valueText(group), group.count, ...(group.name === undefined ? [] : [printable(group.name)])].join("\t"));
  }
}

function valueText({ value, dtype }: ValueCount): string {
  if (value instanceof Uint8Array) return `<${Buffer.from(value).toString("hex")}>`;
  return typeof value === "number" ? formatNumber(value, dtype) : printable(String(value));
}

async function printPerFile(dataset: Dataset): Promise<void> {
  const counts = new Map(dataset.files.map(({ path }) => [redactUrls(path), 0]));
  for await (const { path } of dataset.storedElements()) counts.set(path, (counts.get(path) ?? 0) + 1);
  for (const [path, count] of counts) print(`${printable(path || "-")}\t${count}`);
}
