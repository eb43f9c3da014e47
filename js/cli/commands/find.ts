import type { Command } from "commander";
import type { Dataset } from "tfdata-wasm";
import { usageError } from "../exit.js";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { PATHS, examples } from "../options.js";
import { printChunks } from "../stdout.js";
import { printable } from "../terminal.js";

export function addFind(program: Command): void {
  const command = program
    .command("find")
    .description("print the index, the file and the record of each element that matches")
    .usage("--where <condition> [options] <path...>")
    .argument(...PATHS);
  withReadingOptions(command)
    .addHelpText("after", examples("tfdata find 'train-*' --where 'len(boxes) != 4 || isnan(score)'"))
    .action((paths: string[], flags: ReadingFlags) => {
      if (!flags.where) throw usageError("required option '--where <condition>' not specified");
      // Replacing comes after the search, and would only give the elements new indexes.
      return withDataset(paths, { ...flags, replace: undefined }, (dataset) => printChunks(places(dataset)));
    });
}

async function* places(dataset: Dataset): AsyncGenerator<string> {
  for await (const { index, path, record = null } of dataset.storedElements()) {
    yield `${printable(JSON.stringify({ index, path, record }))}\n`;
  }
}
