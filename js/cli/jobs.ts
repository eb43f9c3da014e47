// The flag --jobs.
import { type Command, Option } from "commander";
import { wholeNumber } from "./options.js";

export function withJobsOption(command: Command): Command {
  return command.addOption(
    new Option("--jobs <n>", "the number of threads")
      .argParser(wholeNumber(1))
      .default("auto", "one for each core, if the input is large"),
  );
}
