import type { Command } from "commander";
import { inferSchema } from "tfdata-wasm";
import { type ReadingFlags, withDataset, withReadingOptions } from "../input.js";
import { withJobsOption } from "../jobs.js";
import { PATHS, examples } from "../options.js";
import { print } from "../stdout.js";

export function addSchema(program: Command): void {
  const command = program
    .command("schema")
    .description("infer one schema, for tasks that each convert a --shard")
    .argument(...PATHS);
  withReadingOptions(withJobsOption(command))
    .addHelpText("after", "\nGive it the flags that the tasks get, such as --select and --where, apart from --shard.")
    .addHelpText(
      "after",
      examples(
        "tfdata schema 'train-*' > schema.json",
        "tfdata convert 'train-*' part-0.parquet --shard 0/4 --schema schema.json",
      ),
    )
    .action((paths: string[], flags: ReadingFlags) =>
      withDataset(paths, flags, async (dataset) => print(JSON.stringify(await inferSchema(dataset), null, 2))),
    );
}
