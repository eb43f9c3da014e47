// The engine's table of formats, `FORMATS` in src/format/mod.rs, and the check of a writer's options against it.
import { checkPassOptions, wholeNumber } from "../dataset/options.js";
import type { Compression } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import { listFormats } from "../generated/core.js";
import { callWasm } from "../wasm/runtime.js";
import type { WriteOptions } from "./options.js";

/** A format that `writeDataset` writes. */
export interface OutputFormat {
  /** The value of the option `format`. */
  name: string;
  /** What people call it. */
  title: string;
  /** The endings of its files' names, without the dot. The first is the usual one. */
  extensions: string[];
  /** The values of the option `compression`. The first is the default. */
  compressions: Compression[];
  /** It is 0 if the option `shards` does not apply. With that option, the output is a folder. */
  maxShards: number;
  /** The options that apply to this format, besides those that every format takes. */
  options: string[];
  /** Whether the output is a folder even without `shards`. */
  isFolder: boolean;
  /** Whether one folder of this format holds several splits. */
  hasSplits: boolean;
  isText: boolean;
  /** Whether its outputs are named after features, so that `Example`s are better read as those than as messages. */
  prefersFeatures: boolean;
  /** The name of the plug-in that the option `formats` must have, if the format needs one. */
  module?: string;
  /** If there are any, a folder is known to be of this format only if it has one of these files. */
  markers: string[];
}

type Description = Pick<OutputFormat, "name" | "title" | "extensions">;

/** `roundFloats` and `flatten` only allow a loss, so a format that has no such loss ignores them. */
const COMMON_OPTIONS = ["format", "formats", "shards", "compression", "roundFloats", "flatten", "overwrite", "schema"];

/** Lists the formats that `writeDataset` writes. */
export function outputFormats(): OutputFormat[] {
  const table = callWasm(listFormats) as (Description & { writer?: Omit<OutputFormat, keyof Description> })[];
  return table.flatMap(({ name, title, extensions, writer }) => (writer ? { name, title, extensions, ...writer } : []));
}

/** Returns the format of one file that the extension of its path names. That of a compression may follow it. */
export function formatOfPath(path: string): OutputFormat | undefined {
  const [, extension] = /(?:\.(\w+?))??(?:\.(?:gz|gzip|zlib|zz|snappy))?[/\\]*$/.exec(path.toLowerCase())!;
  return outputFormats().find(({ extensions, isFolder }) => !isFolder && extensions.includes(extension));
}

/** Returns the format that the options name, or throws if one of them does not suit it. */
export function checkWriteOptions(options: WriteOptions, formats = outputFormats()): OutputFormat {
  const ownOptions = [...new Set(formats.flatMap((format) => format.options))];
  checkPassOptions(options, [...new Set([...COMMON_OPTIONS, ...ownOptions])]);
  const format = formats.find(({ name }) => name === options.format);
  if (!format) throw invalidArgument(`must be ${either(formats.map(({ name }) => name))}`, "format");
  const appliesOnlyTo = (option: string, applies: (other: OutputFormat) => boolean) =>
    invalidArgument(`applies only to the format ${either(formats.filter(applies).map(({ name }) => name))}`, option);

  const { compression, shards } = options;
  if (compression != null && !format.compressions.includes(compression))
    throw invalidArgument(`must be ${either(format.compressions)}`, "compression");
  if (shards != null && format.maxShards === 0) throw appliesOnlyTo("shards", ({ maxShards }) => maxShards > 0);
  if (shards != null) wholeNumber(shards, "shards", 1, format.maxShards);
  for (const [name, value] of Object.entries(options)) {
    if (value && ownOptions.includes(name) && !COMMON_OPTIONS.includes(name) && !format.options.includes(name))
      throw appliesOnlyTo(name, (other) => other.options.includes(name));
  }
  return format;
}

function either(names: string[]): string {
  return names
    .map((name) => `"${name}"`)
    .join(", ")
    .replace(/, ([^,]*)$/, " or $1");
}
