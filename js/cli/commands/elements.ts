// head and cat.
import { type Command, Option } from "commander";
import { type Dataset, exportDataset } from "tfdata-wasm";
import { usageError } from "../exit.js";
import { pluralize } from "../display.js";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { PATHS, examples, wholeNumber } from "../options.js";
import { checkSelectionOnSample } from "../selection.js";
import { printChunks, printText } from "../stdout.js";
import { wireText } from "../wire-text.js";

type Flags = ReadingFlags & { format: "jsonl" | "csv" | "wire"; plain?: boolean };
type HeadFlags = Flags & { lines?: number; at?: number };

const DEFAULT_LINES = 10;

function printingCommand(command: Command): Command {
  const format = new Option("--format <f>", "how to print").choices(["jsonl", "csv", "wire"]).default("jsonl");
  return withReadingOptions(
    command
      .argument(...PATHS)
      .addOption(format)
      .option("--plain", "JSON for other tools: no tags, and no brackets around a single value")
      .hook("preAction", () => {
        const { plain, format } = command.opts<Flags>();
        if (plain && format !== "jsonl") throw usageError("--plain applies only to --format jsonl");
      }),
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
    .action((paths: string[], flags: HeadFlags) =>
      withDataset(paths, flags, async (dataset) => {
        await printHead(dataset, flags);
        if (flags.format !== "wire" && !flags.plain) await checkSelectionOnSample(dataset, paths, flags);
      }),
    );
}

async function printHead(dataset: Dataset, flags: HeadFlags): Promise<void> {
  const { at, lines = at === undefined ? DEFAULT_LINES : 1 } = flags;
  const start = at ?? 0;
  const slice = dataset.slice(start, start < 0 && start + lines >= 0 ? undefined : start + lines);
  if (at === undefined || lines === 0 || flags.format === "wire") return printAll(slice, flags);
  const checkRange = async (): Promise<void> => {
    const count = await dataset.count();
    if (at >= count || -at > count)
      throw usageError(`--at ${at} is out of range: there are ${pluralize(count, "element")}`);
  };
  // A stream can be counted only after the slice has read it. For a negative index that is so before the first output.
  async function* checked(): AsyncGenerator<Uint8Array> {
    for await (const bytes of exported(slice, flags)) {
      if (start < 0) await checkRange();
      yield bytes;
    }
    if ((await slice.count()) === 0) await checkRange();
  }
  await printText(checked());
}

function exported(dataset: Dataset, { format, plain }: Flags): ReadableStream<Uint8Array> {
  return exportDataset(dataset, { format, plain });
}

function printAll(dataset: Dataset, flags: Flags): Promise<void> {
  return flags.format === "wire" ? printChunks(wireText(dataset)) : printText(exported(dataset, flags));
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
