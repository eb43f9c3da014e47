// head and cat.
import { type Command, Option } from "commander";
import { type Dataset, type Value, exportDataset } from "tfdata-wasm";
import { usageError, rethrowAsUsageError, isTfDataError } from "../exit.js";
import { pluralize } from "../display.js";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { PATHS, examples, wholeNumber } from "../options.js";
import { checkSelectionOnSample } from "../selection.js";
import { printChunks, printText } from "../stdout.js";
import { wireText } from "../wire-text.js";

type Flags = ReadingFlags & { format: "jsonl" | "csv" | "wire"; plain?: boolean };

const DEFAULT_LINES = 10;

function printingCommand(command: Command): Command {
  const format = new Option("--format <f>", "how to print").choices(["jsonl", "csv", "wire"]).default("jsonl");
  return withReadingOptions(
    command
      .argument(...PATHS)
      .addOption(format)
      .option("--plain", "JSON for other tools: no tags, and no brackets around a single value"),
  );
}

export function addHead(program: Command): void {
  const command = program
    .command("head")
    .description("print the first elements, or those at an index")
    .option("-n, --lines <n>", `how many (default: ${DEFAULT_LINES}, or 1 with --at)`, wholeNumber(0))
    .option("--at <index>", "start here; a negative index counts from the end", wholeNumber(Number.MIN_SAFE_INTEGER));
  printingCommand(command)
    .addHelpText("after", examples("tfdata head -n 3 train.tfrecord", "tfdata head --at -1 runs/train"))
    .action((paths: string[], flags: Flags & { lines?: number; at?: number }) =>
      withDataset(paths, flags, async (dataset) => {
        const { at, lines = at === undefined ? DEFAULT_LINES : 1 } = flags;
        const { records, spec } = dataset;
        if (flags.format === "wire" || flags.plain) {
          const start = at ?? 0;
          return printAll(dataset.slice(start, start < 0 && start + lines >= 0 ? undefined : start + lines), flags);
        }
        const elements =
          at === undefined || dataset.isStream ? readInOrder(dataset, at, lines) : readByIndex(dataset, at, lines);
        await printText(exportDataset(Object.assign(elements, { records, spec }), { format: flags.format }));
        await checkSelectionOnSample(dataset, paths, flags);
      }),
    );
}

async function* readByIndex(dataset: Dataset, at: number, count: number): AsyncGenerator<Value> {
  for (let index = at; index < at + count && (at >= 0 || index < 0); index++) {
    try {
      yield await dataset.get(index);
    } catch (error) {
      if (index > at && isTfDataError(error) && error.code === "invalid-argument") return;
      rethrowAsUsageError(error);
    }
  }
}

async function* readInOrder(dataset: Dataset, at: number | undefined, count: number): AsyncGenerator<Value> {
  if (count === 0) return;
  const start = at ?? 0;
  const last: Value[] = [];
  let index = 0;
  for await (const element of dataset) {
    if (start < 0) last[index % -start] = element;
    else if (index >= start) yield element;
    if (++index === start + count && start >= 0) return;
  }
  if (at !== undefined && (at >= index || -at > index)) {
    throw usageError(`--at ${at} is out of range: there are ${pluralize(index, "element")}`);
  }
  for (let offset = 0; offset < Math.min(count, -start); offset++) yield last[(index + offset) % -start];
}

function printAll(dataset: Dataset, { format, plain }: Flags): Promise<void> {
  if (plain && format !== "jsonl") throw usageError("--plain applies only to --format jsonl");
  return format === "wire" ? printChunks(wireText(dataset)) : printText(exportDataset(dataset, { format, plain }));
}

export function addCat(program: Command): void {
  printingCommand(program.command("cat").description("print every element, as JSON lines or CSV"))
    .addHelpText(
      "after",
      examples("tfdata cat 'train-*' | jq .label", "tfdata cat --select label,score --format csv train.tfrecord"),
    )
    .action((paths: string[], flags: Flags) => {
      // On a terminal the elements themselves show the progress.
      const overrides = process.stdout.isTTY ? { onProgress: undefined } : {};
      return withDataset(paths, flags, (dataset) => printAll(dataset, flags), overrides);
    });
}
