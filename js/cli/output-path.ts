// Checks the path that `convert` and `repair` write to.
import { fstatSync } from "node:fs";
import { readlink, realpath, stat } from "node:fs/promises";
import { basename, dirname, extname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Compression, Dataset } from "tfdata-wasm";
import { fromSystemError, usageError } from "./exit.js";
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
 * Returns whether writing to `out` would replace the input. Throws if it would change only a part of the input, by
 * adding a file to its folder or by replacing one of its shards. `dataset` is absent for JSON lines.
 */
export async function checkOverlap(out: string, paths: string[], dataset?: Dataset): Promise<boolean> {
  if (out === "-") return false;
  if (paths.includes("-")) return isStandardInput(out);
  const target = await resolveLinks(toLocalPath(out)).catch((error) => Promise.reject(fromSystemError(error, out)));
  const files = await existingPaths(dataset?.files.map(({ path }) => path) ?? paths);
  const locations = await existingPaths([...paths, ...(dataset ? [dataset.location] : [])]);
  for (const [real, given] of locations) {
    if (isInside(target, real)) throw usageError(`${out} is inside the input ${given}. Write to a path outside it`);
  }
  if (files.size > 1 && files.has(target)) {
    throw usageError(`${out} is one of several input files. Write to another path`);
  }
  return [...files.keys(), ...locations.keys()].some((real) => real === target || isInside(real, target));
}

async function isStandardInput(path: string): Promise<boolean> {
  const [file, input] = [await stat(toLocalPath(path)).catch(() => undefined), fstatSync(0)];
  return file?.dev === input.dev && file.ino === input.ino;
}

/** Maps the real path of each input to the path as it was given. URLs and patterns have no real path. */
async function existingPaths(paths: string[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const path of paths) {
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

function toLocalPath(path: string): string {
  return path.startsWith("file://") ? fileURLToPath(path) : path;
}

function isInside(path: string, folder: string): boolean {
  return path !== folder && path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
