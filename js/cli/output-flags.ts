// The flags that say what `convert` and `split` write.
import { type Command, Option } from "commander";
import { usageError } from "./exit.js";
import { OUTPUT_FORMATS } from "./formats/index.js";
import type { ConvertFlags, OutputFormat } from "./formats/types.js";
import { compressionOption, wholeNumber, isRemoteAddress } from "./options.js";

/** `defaults` says where the format and the compression come from if they are not given. */
export function withOutputOptions(command: Command, defaults: string): Command {
  return command
    .addOption(new Option("--to <format>", `what to write (default: ${defaults})`).choices(Object.keys(OUTPUT_FORMATS)))
    .addOption(compressionOption("--out-compression <c>", `for ${formatsWith("compressions")}`))
    .option("--shards <n>", `the number of files, for ${formatsWith("supportsShards")}`, wholeNumber(1))
    .option("--plain", "for jsonl: JSON for other tools, which cannot be read back exactly")
    .option("--round-floats", "allow a float64 to be rounded where only float32 can be stored")
    .option("--flatten", "allow a tensor to lose its shape when it becomes a feature");
}

export function formatsWith(capability: "compressions" | "supportsShards" | "supportsFeatures"): string {
  const names = Object.keys(OUTPUT_FORMATS).filter((name) => OUTPUT_FORMATS[name][capability]);
  return new Intl.ListFormat("en-GB").format(names);
}

export function checkOutputFlags(format: OutputFormat, flags: ConvertFlags, out: string): void {
  const { outCompression = "none", shards = 1 } = flags;
  if (outCompression !== "none" && !format.compressions?.includes(outCompression)) {
    const allowed = format.compressions
      ? `must be none or ${format.compressions.join(" or ")} for this format`
      : `applies only to ${formatsWith("compressions")}`;
    throw usageError(`--out-compression ${allowed}`);
  }
  if (shards > 1 && !format.supportsShards) {
    throw usageError(`--shards applies only to ${formatsWith("supportsShards")}`);
  }
  if (isRemoteAddress(out)) throw usageError("the output must be on disk. Write it there, and then upload it");
  if (flags.plain && format !== OUTPUT_FORMATS.jsonl) throw usageError("--plain applies only to --to jsonl");
  if (out === "-" && format.isFolder(flags)) {
    throw usageError("the output is a folder, so it cannot go to standard output");
  }
  format.checkFlags?.(flags, out);
}

const FORMAT_BY_EXTENSION: [RegExp, string][] = [
  [/\.(tfrecords?|tfrec|records?)$/i, "tfrecord"],
  [/\.(jsonl|ndjson)$/i, "jsonl"],
  [/\.csv$/i, "csv"],
  [/\.(parquet|pq)$/i, "parquet"],
];

/** Without `--to`, the format and the compression follow the extension of `out`. */
export function withFormatOf(out: string, flags: ConvertFlags): ConvertFlags & { to: string } {
  if (flags.to) return { ...flags, to: flags.to };
  const [, name, suffix] = /^(.*?)(?:\.(gz|gzip|zlib|zz|snappy))?[/\\]*$/is.exec(out)!;
  const [, to] = FORMAT_BY_EXTENSION.find(([extension]) => extension.test(name)) ?? [];
  if (!to)
    throw usageError(
      `--to is needed, since the format does not follow from the name ${out}. It is one of ${Object.keys(OUTPUT_FORMATS).join(", ")}`,
    );
  if (suffix && !OUTPUT_FORMATS[to].compressions)
    throw usageError(`${to} is not written compressed. Write to - with --to ${to}, and compress that in a pipe`);
  const compression = suffix && (/^g/i.test(suffix) ? "gzip" : /^z/i.test(suffix) ? "zlib" : "snappy");
  return { ...flags, to, outCompression: flags.outCompression ?? (compression || undefined) };
}
