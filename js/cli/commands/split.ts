import { type Command, InvalidArgumentError, Option } from "commander";
import { formatOf } from "tfdata-wasm";
import { interruptible, usageError } from "../exit.js";
import { openDataset, sourceOf, withReadingOptions, withWarnings } from "../input.js";
import { withJobsOption } from "../jobs.js";
import { examples, fieldArgument, splitOut, withOut } from "../options.js";
import { logWritten, writeOutput } from "../output.js";
import { type ConvertFlags, checkOutputFlags, formatNamed, withOutputOptions } from "../output-flags.js";
import { checkOverlap } from "../output-path.js";
import { parseSeed } from "../selection-flags.js";

interface SplitFlags extends ConvertFlags {
  parts: Record<string, number>;
  seed?: number;
  by?: string;
  stratify?: string;
}

export function addSplit(program: Command): void {
  const command = withOut(program.command("split"), "--parts <name=weight,…> ")
    .description("divide a dataset into parts, such as train and test")
    .requiredOption("--parts <name=weight,…>", "the name of each part and its share", parseParts)
    .option("--seed <n>", "draw the parts at random; without it they are consecutive", parseSeed)
    .option("--by <field>", "keep the elements with the same value together", fieldArgument)
    .addOption(
      new Option("--stratify <field>", "give each part its share of every value")
        .argParser(fieldArgument)
        .conflicts("by"),
    );
  withReadingOptions(withJobsOption(withOutputOptions(command, "the input's")))
    .addHelpText("after", examples("tfdata split all.tfrecord parts --parts train=80,test=20 --seed 1"))
    .action(split);
}

function parseParts(text: string): Record<string, number> {
  const parts = text.split(",").map((part): [string, number] => {
    const [, name, weight] = /^\s*([^=]+?)\s*=\s*(\S+?)%?\s*$/u.exec(part) ?? [];
    if (!name) throw new InvalidArgumentError("Write it as train=80,test=20.");
    if (!(Number(weight) > 0 && Number.isFinite(Number(weight))))
      throw new InvalidArgumentError(`The weight of ${name} must be a positive number.`);
    return [name, Number(weight)];
  });
  if (new Set(parts.map(([name]) => name)).size < parts.length)
    throw new InvalidArgumentError("Two parts have the same name.");
  return Object.fromEntries(parts);
}

async function split(args: string[], given: SplitFlags): Promise<void> {
  const { paths, out } = splitOut(args);
  if (out === "-") throw usageError("the output is a folder, so it cannot go to standard output");
  await interruptible(async (signal) => {
    const input = await openDataset(sourceOf(paths), given, { signal });
    if (input.isStream) {
      throw usageError("a split reads its input several times. Save the input to a file first");
    }
    const parts = input.split(given.parts, { seed: given.seed, by: given.by, stratify: given.stratify });
    const { format, compression, ...stored } = given.to
      ? { format: formatNamed(given.to), compression: undefined }
      : formatOf(parts);
    const flags = { ...stored, ...given, outCompression: given.outCompression ?? compression };
    checkOutputFlags(format, flags, out);
    if (await checkOverlap(out, paths, input))
      throw usageError(`${out} would replace the input. Write the parts to a new place`);
    logWritten(out, await withWarnings(input, () => writeOutput(out, parts, format, flags, signal)), format, flags);
  });
}
