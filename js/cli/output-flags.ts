// The flags that say what `convert` and `split` write. The library's table of formats says which of them apply.
import { type Command, Option } from "commander";
import { type Compression, type OutputFormat, type WriteOptions, formatOfPath, outputFormats } from "tfdata-wasm";
import { usageError } from "./exit.js";
import type { ReadingFlags } from "./input.js";
import { compressionOption, isRemoteAddress, wholeNumber } from "./options.js";
import { checkOutputIsNotTerminal } from "./stdout.js";

/** The flags of `convert`. `split` has most of them. */
export interface ConvertFlags extends ReadingFlags {
  to?: string;
  plain?: boolean;
  outCompression?: Compression;
  shards?: number;
  fileFormat?: WriteOptions["fileFormat"];
  specFrom?: string;
  schema?: string;
  flatten?: boolean;
  roundFloats?: boolean;
  force?: boolean;
}

const FORMATS = outputFormats();

/** Lists the formats that pass a test, for a sentence. */
function formatsThat(test: (format: OutputFormat) => boolean): string {
  const names = FORMATS.filter(test).map(({ name }) => name);
  return names.join(", ").replace(/, ([^,]*)$/, " and $1");
}

const isCompressed = ({ compressions }: OutputFormat) => compressions.length > 1;
const isSharded = ({ maxShards }: OutputFormat) => maxShards > 0;

export function formatsWith(option: string): string {
  return formatsThat(({ options }) => options.includes(option));
}

/** Whether the format holds records, which it copies from an input that has them. */
export function holdsRecords({ options }: OutputFormat): boolean {
  return options.includes("records");
}

/** The name must be one of the choices of `--to`. */
export function formatNamed(name: string): OutputFormat {
  return FORMATS.find((format) => format.name === name)!;
}

/** `defaults` says where the format and the compression come from if they are not given. */
export function withOutputOptions(command: Command, defaults: string): Command {
  const names = FORMATS.map(({ name }) => name);
  const compressions = [...new Set(FORMATS.flatMap((format) => format.compressions))];
  return command
    .addOption(new Option("--to <format>", `what to write (default: ${defaults})`).choices(names))
    .addOption(compressionOption("--out-compression <c>", `for ${formatsThat(isCompressed)}`, compressions))
    .option("--shards <n>", `the number of files, for ${formatsThat(isSharded)}`, wholeNumber(1))
    .addOption(
      new Option(
        "--file-format <format>",
        `for ${formatsWith("fileFormat")}: the shards' format (default: tfrecord)`,
      ).choices(["tfrecord", "array-record"]),
    )
    .option("--plain", `for ${formatsWith("plain")}: JSON for other tools, which cannot be read back exactly`)
    .option("--schema <file>", "the output of tfdata schema, so that every --shard gets the same columns")
    .option("--round-floats", "allow a float64 to be rounded where only float32 can be stored")
    .option("--flatten", "allow a tensor to lose its shape when it becomes a feature");
}

/** Throws if the flags do not suit the format. It needs no input, so that a mistake shows at once. */
export function checkOutputFlags(format: OutputFormat, flags: ConvertFlags, out: string): void {
  const { outCompression, shards = 1 } = flags;
  if (outCompression && !format.compressions.includes(outCompression)) {
    const allowed = isCompressed(format)
      ? `must be ${format.compressions.join(" or ")} for this format`
      : `applies only to ${formatsThat(isCompressed)}`;
    throw usageError(`--out-compression ${allowed}`);
  }
  if (shards > 1 && !isSharded(format)) throw usageError(`--shards applies only to ${formatsThat(isSharded)}`);
  if (shards > 1 && shards > format.maxShards)
    throw usageError(`--to ${format.name} writes at most ${format.maxShards} shards`);
  if (isRemoteAddress(out)) throw usageError("the output must be on disk. Write it there, and then upload it");
  if (flags.plain && !format.options.includes("plain"))
    throw usageError(`--plain applies only to --to ${formatsWith("plain")}`);
  if (flags.fileFormat && !format.options.includes("fileFormat"))
    throw usageError(`--file-format applies only to --to ${formatsWith("fileFormat")}`);
  if (out !== "-") return;
  if (format.isFolder || shards > 1) throw usageError("the output is a folder, so it cannot go to standard output");
  if (!format.isText) checkOutputIsNotTerminal();
}

/** Without `--to`, the format and the compression follow the extension of `out`. */
export function withFormatOf(out: string, flags: ConvertFlags): ConvertFlags & { to: string } {
  if (flags.to) return { ...flags, to: flags.to };
  const format = formatOfPath(out);
  const suffix = /\.(gz|gzip|zlib|zz|snappy)[/\\]*$/.exec(out.toLowerCase())?.[1];
  if (!format) {
    const folder = FORMATS.find(({ extensions }) => extensions.some((each) => out.toLowerCase().endsWith(`.${each}`)));
    if (folder)
      throw usageError(`${folder.title} is written as a folder. Give a folder's name, and --to ${folder.name}`);
    const names = FORMATS.map(({ name }) => name).join(", ");
    throw usageError(`--to is needed, since the format does not follow from the name ${out}. It is one of ${names}`);
  }
  const to = format.name;
  if (suffix && !isCompressed(format))
    throw usageError(`${to} is not written compressed. Write to - with --to ${to}, and compress that in a pipe`);
  const compression = suffix && (suffix[0] === "g" ? "gzip" : suffix[0] === "z" ? "zlib" : "snappy");
  return { ...flags, to, outCompression: flags.outCompression ?? (compression || undefined) };
}
