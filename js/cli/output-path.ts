// Checks the path that a command writes to.
import { fstatSync } from "node:fs";
import { readdir, readlink, realpath, stat } from "node:fs/promises";
import { basename, dirname, extname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Compression, Dataset } from "tfdata-wasm";
import { resolvePath } from "../io/sources/node-paths.js";
import { fromSystemError, usageError } from "./exit.js";
import { flagOf } from "./flag-names.js";
import { isRemoteAddress } from "./options.js";
import { type ConvertFlags, formatNamed, holdsRecords } from "./output-flags.js";
import { log } from "./terminal.js";

const COMPRESSION_BY_EXTENSION = new Map([
  [".gz", "gzip"],
  [".gzip", "gzip"],
  [".zlib", "zlib"],
  [".zz", "zlib"],
  [".snappy", "snappy"],
  [".bz2", "bzip2"],
  [".xz", "xz"],
  [".zst", "Zstandard"],
]);

/** Warns if the extension of `out` suggests a compression other than the one that is written. */
export function warnOfMisleadingExtension(out: string, written: Compression, advice: (name: string) => string): void {
  const suggested = COMPRESSION_BY_EXTENSION.get(extname(out).toLowerCase());
  if (!suggested || suggested === written) return;
  const actual = written === "none" ? "not compressed" : `compressed with ${written}`;
  log("warning", `${out} ends in ${extname(out)}, but the output is ${actual}. ${advice(suggested)}`);
}

/**
 * The flags that change only how the same elements are found or stored. Any other flag, a future one included, counts
 * as leaving out or changing something.
 */
const LOSSLESS_FLAGS = new Set([
  ...["to", "outCompression", "shards", "force", "jobs", "schema", "specFrom"],
  ...["kind", "compression", "header", "maxRecordBytes", "maxElementBytes", "proto", "protoPath"],
]);

/** Throws if one of the flags would make `out`, which replaces the input, hold less or other data than that. */
export function checkNothingIsLost(out: string, flags: ConvertFlags): void {
  // Read as another kind, a record may lose fields, unless it is only copied.
  const keepsRecords =
    (holdsRecords(formatNamed(flags.to!)) && flags.records !== "scalars") || flags.records === "bytes";
  const [name] =
    Object.entries(flags).find(
      ([name, value]) => value !== undefined && !LOSSLESS_FLAGS.has(name) && !(name === "records" && keepsRecords),
    ) ?? [];
  if (!name) return;
  throw usageError(
    `${out} is the input, and ${flagOf(name)} may leave out or change something, so it is not replaced. ` +
      "Write to another path, and then move that",
  );
}

/**
 * Returns whether writing to `out` would replace the input. Throws if it would change only a part of the input, by
 * adding a file to its folder or by replacing one of its shards, or if it would also remove the shards beside the
 * input. `dataset` is absent for JSON lines.
 */
export async function checkOverlap(out: string, paths: string[], dataset?: Dataset): Promise<boolean> {
  if (out === "-") return false;
  if (paths.includes("-") && (await isStandardInput(out))) return true;
  const target = await resolveLinks(toLocalPath(out)).catch((error) => Promise.reject(fromSystemError(error, out)));
  const named = await findInputs(paths);
  const folders = await existingPaths([...named.folders, ...(dataset ? [dataset.location] : [])]);
  for (const [real, given] of folders) {
    if (isInside(target, real)) throw usageError(`${out} is inside the input ${given}. Write to a path outside it`);
  }
  // With --shard or a slice of a split, the dataset has only some of the input's files.
  const files = await existingPaths([...named.files, ...(dataset?.files.map(({ path }) => path) ?? [])]);
  if (files.has(target)) {
    if (files.size === 1 && !paths.some(isRemoteAddress)) return true;
    throw usageError(`${out} is one of several input files. Write to another path`);
  }
  if (folders.has(target)) return true;
  if (![...files.keys(), ...folders.keys()].some((real) => isInside(real, target))) return false;
  const names = (await readdir(target)).filter((name) => !name.startsWith("."));
  const other = names.find((name) => !files.has(join(target, name)) && !folders.has(join(target, name)));
  if (other === undefined) return true;
  throw usageError(`${out} holds the input, and also ${other}, which would be lost. Write to another path`);
}

/** Expands the patterns among the paths, and lists the folders. */
async function findInputs(paths: string[]): Promise<{ files: string[]; folders: string[] }> {
  const found = { files: [] as string[], folders: [] as string[] };
  for (const path of new Set(paths)) {
    if (isRemoteAddress(path)) continue;
    // The shell may have opened a file as standard input. What cannot be found is reported when it is read.
    const local = path === "-" ? "/dev/stdin" : toLocalPath(path);
    const source = await resolvePath(local, { role: "single" }).catch(() => undefined);
    if (!source) continue;
    if (source.kind === "folder") found.folders.push(source.path);
    const entries = source.kind === "folder" ? await source.list() : source.kind === "shards" ? source.files : [source];
    for (const entry of entries) (entry.kind === "file" ? found.files : found.folders).push(entry.path);
  }
  return found;
}

async function isStandardInput(path: string): Promise<boolean> {
  const [file, input] = [await stat(toLocalPath(path)).catch(() => undefined), fstatSync(0)];
  return file?.dev === input.dev && file.ino === input.ino;
}

/** Maps the real path of each input to the path as it was given. URLs and patterns have no real path. */
async function existingPaths(paths: string[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const path of new Set(paths)) {
    const real = await realpath(toLocalPath(path)).catch(() => undefined);
    if (real) found.set(real, path);
  }
  return found;
}

/** Like `realpath`, but the path, or the target of a link in it, need not exist. */
async function resolveLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT" || dirname(path) === path) throw error;
  }
  const parent = await resolveLinks(dirname(path));
  const link = await readlink(path).catch(() => undefined);
  return link === undefined ? join(parent, basename(path)) : resolveLinks(resolve(parent, link));
}

export function toLocalPath(path: string): string {
  return path.startsWith("file://") ? fileURLToPath(path) : path;
}

function isInside(path: string, folder: string): boolean {
  return path !== folder && path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
