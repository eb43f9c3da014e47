// Arguments and help that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { CommandError, WRONG_USAGE } from "./exit.js";

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^[+-]?\d+$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    const range =
      most < Number.MAX_SAFE_INTEGER ? ` from ${least} to ${most}` : least >= 0 ? `, at least ${least}` : "";
    throw new InvalidArgumentError(`It must be a whole number${range}.`);
  };
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export const PATHS = ["<path...>", "a file, a folder, a pattern, a URL, or - for standard input"] as const;

/** Takes TensorFlow's spelling too, which is in capitals. */
export function compressionOption(flags: string, description: string): Option {
  const choices = ["none", "gzip", "zlib", "snappy"];
  return new Option(flags, description).choices(choices).argParser((text) => {
    if (choices.includes(text.toLowerCase())) return text.toLowerCase();
    throw new InvalidArgumentError(`Allowed choices are ${choices.join(", ")}.`);
  });
}

/** For a command whose last argument is where to write. */
export function withOut(command: Command, required = ""): Command {
  return command
    .usage(`${required}[options] <path...> <out>`)
    .argument("<path...>", "what to read, and last where to write")
    .option("--force", "replace <out> if it exists");
}

export function splitOut(args: string[]): { paths: string[]; out: string } {
  if (args.length < 2) throw new CommandError(WRONG_USAGE, "missing required argument 'out'");
  return { paths: args.slice(0, -1), out: args[args.length - 1] };
}
