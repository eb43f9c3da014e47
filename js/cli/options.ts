// Arguments and help that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { usageError } from "./exit.js";

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^[+-]?\d+$/.test(text) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    const range = max < Number.MAX_SAFE_INTEGER ? ` from ${min} to ${max}` : min >= 0 ? `, at least ${min}` : "";
    throw new InvalidArgumentError(`It must be a whole number${range}.`);
  };
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Parses a size as GNU tools do: `2G` and `2GiB` are powers of 1024, and `2GB` is a power of 1000. */
export function parseByteSize(text: string): number {
  const match = /^(\d+(?:\.\d+)?) ?(?:([kmg])(i?b)?|b)?$/i.exec(text);
  if (!match) throw new InvalidArgumentError("It must be a number of bytes, or a size such as 500MB or 2GiB.");
  const [, number, prefix, suffix] = match;
  const power = prefix ? "kmg".indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Number(number) * (suffix?.length === 1 ? 1000 : 1024) ** power;
  return Math.min(Math.round(bytes), Number.MAX_SAFE_INTEGER);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export const PATHS = ["<path...>", "a file, a folder, a pattern, a URL, or - for standard input"] as const;

export function isRemoteAddress(path: string): boolean {
  return /^(https?|s3|gs):\/\//i.test(path);
}

export const HEADER = [
  "--header <name: value>",
  "send this with each request, such as 'Authorization: Bearer …'; may be repeated",
  parseHeader,
] as const;

function parseHeader(text: string, earlier: [string, string][] = []): [string, string][] {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):(.*)$/.exec(text.trim()) ?? [];
  // The parser's own error would print the value.
  if (!name) throw usageError("--header must be written as 'Name: value', on one line");
  // Without quotes the shell makes the value an argument of its own, which an error about a path would then print.
  if (value.trim() === "") throw usageError(`--header ${name} has no value. Put quotes around 'Name: value'`);
  if (/[^\t -\xff]/.test(value)) {
    throw usageError(`--header ${name} has a character that cannot be sent, such as a curly quote`);
  }
  return [...earlier, [name, value.trim()]];
}

/** Also accepts TensorFlow's spelling, which is in capitals. */
export function compressionOption(
  flags: string,
  description: string,
  choices = ["none", "gzip", "zlib", "snappy"],
): Option {
  return new Option(flags, description).choices(choices).argParser((text) => {
    if (choices.includes(text.toLowerCase())) return text.toLowerCase();
    throw new InvalidArgumentError(`Allowed choices are ${choices.join(", ")}.`);
  });
}

/** Declares the arguments of a command whose last argument is the output path. */
export function withOut(command: Command, required = ""): Command {
  return command
    .usage(`${required}[options] <path...> <out>`)
    .argument("<path...>", "the input paths, followed by the output path")
    .option("--force", "replace <out> if it exists");
}

export function splitOut(args: string[]): { paths: string[]; out: string } {
  if (args.length < 2) throw usageError("missing required argument 'out'");
  return { paths: args.slice(0, -1), out: args[args.length - 1] };
}

/** A field may be given in backticks, as in a condition. */
export function fieldArgument(text: string): string {
  return text.replace(/^`(.+)`$/s, "$1");
}
