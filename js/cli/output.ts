// Writes the output of `convert` and `split`.
import { type Exportable, type OutputFormat, type WriteOptions, type Written, writeDataset } from "tfdata-wasm";
import type { ConvertFlags } from "./output-flags.js";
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
  const { outCompression, shards, fileFormat, plain, roundFloats, flatten, features, force } = flags;
  const options = {
    format: format.name,
    compression: outCompression,
    // One shard is the same as none, so a file stays a file.
    shards: shards === 1 && !(format.isFolder && format.maxShards > 0) ? undefined : shards,
    roundFloats,
    flatten,
    ...(fileFormat && { fileFormat }),
    ...(plain && { plain }),
    ...(format.options.includes("features") && { features }),
    ...(format.module && { formats: await loadPlugIns(format.module) }),
    overwrite: force,
    signal,
  };
  const target = out === "-" ? standardOutput(format.isText) : out;
  const written = await writeDataset(target, source, options as WriteOptions);
  for (const note of written.notes ?? []) log("note", note);
  return written;
}

/** They are large, so they are loaded only for a format that needs one. */
async function loadPlugIns(name: string): Promise<unknown[]> {
  const plugIns: Record<string, unknown> = await import("tfdata-wasm/parquet");
  return [plugIns[name]];
}
