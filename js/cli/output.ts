// Writes the output of `convert` and `split`, and says what was written.
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import {
  type DatasetSchema,
  type Exportable,
  type OutputFormat,
  type WriteOptions,
  type Written,
  loaderCall,
  writeDataset,
} from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { pluralize } from "./display.js";
import { fromSystemError, usageError } from "./exit.js";
import type { ConvertFlags } from "./output-flags.js";
import { toLocalPath } from "./output-path.js";
import { standardOutput } from "./stdout.js";
import { log } from "./terminal.js";

/** `out` is a path, or `-` for standard output. */
export async function writeOutput(
  out: string,
  source: Exportable | Record<string, Exportable>,
  format: OutputFormat,
  flags: ConvertFlags,
  signal: AbortSignal,
): Promise<Written> {
  const options = {
    ...writeOptions(format, flags),
    formats: await loadPlugIns(format),
    schema: flags.schema === undefined ? undefined : await readSchema(flags.schema),
    overwrite: flags.force,
    signal,
  };
  const target = out === "-" ? standardOutput(format.isText) : out;
  const written = await writeDataset(target, source, options);
  for (const note of written.notes ?? []) log("note", note);
  return written;
}

async function readSchema(path: string): Promise<DatasetSchema> {
  const bytes = await readFile(path).catch((error) => Promise.reject(fromSystemError(error, path)));
  // PowerShell saves what a command prints as UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  try {
    return (JSON.parse(text) ?? {}) as DatasetSchema;
  } catch {
    throw usageError(`--schema: ${path} is not JSON. Make it with tfdata schema`);
  }
}

function writeOptions(format: OutputFormat, flags: ConvertFlags): WriteOptions {
  const { outCompression, shards, fileFormat, plain, roundFloats, flatten, features } = flags;
  return {
    format: format.name,
    compression: outCompression,
    // One shard is the same as none, so a file stays a file.
    shards: shards === 1 && !(format.isFolder && format.maxShards > 0) ? undefined : shards,
    roundFloats,
    flatten,
    ...(fileFormat && { fileFormat }),
    ...(plain && { plain }),
    ...(format.options.includes("features") && { features }),
  };
}

/** The codecs of ArrayRecord are loaded already. The other modules are large, and are loaded only when they are needed. */
export async function loadPlugIns({ module }: OutputFormat): Promise<{ name: string }[]> {
  if (!module) return [arrayRecord];
  const plugIns: Record<string, unknown> = await import("tfdata-wasm/parquet");
  return [arrayRecord, plugIns[module] as { name: string }];
}

/** Prints the number of elements in each split or in all, and last how Python loads them. */
export function logWritten(out: string, { count, splits }: Written, format: OutputFormat, flags: ConvertFlags): void {
  const pathOf = (split?: string) => (split === undefined || format.hasSplits ? out : join(out, split));
  if (!splits) log("note", `wrote ${pluralize(count, "element")} to ${out}`);
  for (const [split, inSplit] of Object.entries(splits ?? {})) {
    // The format has left such a split out, and its note says so.
    if (format.hasSplits && inSplit === 0 && count > 0) continue;
    const where = format.hasSplits ? `the split ${split} of ${out}` : pathOf(split);
    log(inSplit === 0 ? "warning" : "note", `wrote ${pluralize(inSplit, "element")} to ${where}`);
  }
  if (format.hasSplits && count === 0) return log("warning", `${format.title} cannot load a dataset with no elements`);
  const path = pathOf(Object.keys(splits ?? {}).at(0));
  // A format may need the folder's name, which such a path does not show.
  const hidesName = /^file:|(^|[/\\])\.\.?[/\\]*$/.test(path);
  const call = loaderCall(hidesName ? resolve(toLocalPath(path)) : path, writeOptions(format, flags));
  if (call) log("note", `load it in Python with ${call}`);
}
