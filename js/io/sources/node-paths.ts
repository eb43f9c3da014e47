// Resolves paths and patterns to files and folders on disk. Only Node's entry points import this module.
import fs from "node:fs";
import nodePath from "node:path";
import url from "node:url";
import type { TfDataError } from "../../errors.js";
import { ignore, mapConcurrently } from "../../promises.js";
import { whereLeftAside } from "../atomic-write.js";
import { fileError, unreadableFile } from "./errors.js";
import { type DiskPath, diskError, diskFile } from "./node-file.js";
import { type NamePattern, parseNamePattern } from "./pattern.js";
import { streamFile } from "./stream.js";
import type { LinkTarget, ResolveOptions, ResolvedSource, SourceEntry, SourceFile } from "./types.js";

const { basename, isAbsolute, parse, resolve, sep } = nodePath;

const SEPARATOR = sep === "/" ? "/" : /[/\\]/;

/** A path that exists is never treated as a pattern. */
export async function resolvePath(source: string | URL, { signal }: ResolveOptions): Promise<ResolvedSource> {
  const path = typeof source === "string" ? source : url.fileURLToPath(source);
  const location = toDiskPath(path);
  let stats;
  try {
    stats = await fs.promises.stat(location.absolute);
  } catch (thrown) {
    if (!isMissing(thrown)) throw diskError(thrown, path);
    return (await resolvePattern(path, signal)) ?? Promise.reject(await missingFileError(location, thrown));
  }
  return stats.isFile() || stats.isDirectory() ? toEntry(location, stats) : pipeFile(location, stats);
}

/** Unlike `path.join`, this keeps `link/..` for the system to follow, and `./` as the user typed it. */
function joinPath(parent: string, name: string): string {
  return parent === "" || parent.endsWith("/") || parent.endsWith(sep) ? parent + name : parent + sep + name;
}

function toDiskPath(path: string): DiskPath {
  const absolute = sep !== "/" ? resolve(path) : isAbsolute(path) ? path : joinPath(process.cwd(), path);
  return { name: basename(resolve(path)), path, absolute };
}

function childOf(parent: DiskPath, name: string): DiskPath {
  return { name, path: joinPath(parent.path, name), absolute: joinPath(parent.absolute, name) };
}

function isMissing(thrown: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes((thrown as NodeJS.ErrnoException).code ?? "");
}

async function missingFileError({ path, absolute }: DiskPath, cause: unknown): Promise<TfDataError> {
  const leftovers = await whereLeftAside(absolute).catch(ignore);
  if (leftovers) {
    const problem = `is missing, because a write stopped while replacing it. ${leftovers} (rename the one that you want)`;
    return fileError("incomplete", path, problem, { reason: "unfinished-write" });
  }
  const target = await fs.promises.readlink(absolute).catch(ignore);
  const problem = target ? `is a link to ${target}, which does not exist` : "no such file or directory";
  return fileError("io", path, problem, { reason: "file-not-found", cause });
}

function toEntry(location: DiskPath, stats: fs.Stats): SourceEntry {
  const { name, path, absolute } = location;
  if (stats.isFile()) return { ...diskFile(location, stats), sibling: (other) => siblingOf(location, other) };
  // A pipe is read only if the user names it. Reading one that happens to be in a folder could wait forever.
  if (!stats.isDirectory()) return unreadableFile(name, path, "is a pipe, a socket or a device, not a file");
  const list = async (signal?: AbortSignal) => {
    const listing = fs.promises.readdir(absolute, { withFileTypes: true });
    const children = await listing.catch((thrown) => Promise.reject(diskError(thrown, path)));
    const entryOf = async (child: fs.Dirent) => {
      const entry = await statEntry(childOf(location, child.name));
      return child.isSymbolicLink() ? Object.assign(entry, { link: await targetOf(absolute, child.name) }) : entry;
    };
    return mapConcurrently(children, entryOf, signal);
  };
  return { kind: "folder", name, path, list };
}

/** A broken link has no target. */
async function targetOf(folder: string, name: string): Promise<LinkTarget | undefined> {
  const paths = [folder, joinPath(folder, name)].map((path) => fs.promises.realpath(path));
  const [from, to] = (await Promise.all(paths).catch(ignore))?.map((path) => path.split(sep).filter(Boolean)) ?? [];
  if (!from) return undefined;
  const firstDifference = from.findIndex((each, depth) => each !== to[depth]);
  const shared = firstDifference < 0 ? from.length : firstDifference;
  return [from.length - shared, to.length - shared];
}

async function siblingOf({ name: ownName, path }: DiskPath, name: string): Promise<SourceFile | undefined> {
  const location = toDiskPath(path.slice(0, -ownName.length) + name);
  const stats = await fs.promises.stat(location.absolute).catch(ignore);
  return stats?.isFile() ? diskFile(location, stats) : undefined;
}

async function statEntry(location: DiskPath): Promise<SourceEntry> {
  try {
    return toEntry(location, await fs.promises.stat(location.absolute));
  } catch (thrown) {
    const error = isMissing(thrown) ? await missingFileError(location, thrown) : diskError(thrown, location.path);
    return unreadableFile(location.name, location.path, error);
  }
}

function pipeFile({ name, path, absolute }: DiskPath, stats: fs.Stats): SourceFile {
  const getStream = () => {
    // Standard input may be a socket, which cannot be opened by its path.
    const input = fs.fstatSync(0);
    return input.ino === stats.ino && input.dev === stats.dev ? process.stdin : fs.createReadStream(absolute);
  };
  return streamFile(getStream, name, path);
}

/** Returns `undefined` if the path is not a pattern. */
async function resolvePattern(path: string, signal?: AbortSignal): Promise<ResolvedSource | undefined> {
  const { root } = parse(path);
  const names = path.slice(root.length).split(SEPARATOR).filter(Boolean);
  let patterns: (NamePattern | undefined)[] = [];
  let matches: DiskPath[] = [];
  // A file name may contain `?`, so it is a wildcard only if nothing matches without that.
  for (const questionMarkIsWildcard of path.includes("?") ? [false, true] : [false]) {
    patterns = names.map((name, index) =>
      parseNamePattern(name, { isLastName: index === names.length - 1, questionMarkIsWildcard }),
    );
    if (!patterns.some(Boolean)) continue;
    matches = [toDiskPath(root)];
    for (const [index, name] of names.entries()) {
      const matchesIn = (parent: DiskPath) => matchingChildren(parent, name, patterns[index]);
      matches = (await mapConcurrently(matches, matchesIn, signal)).flat();
    }
    if (matches.length > 0) break;
  }
  if (!patterns.some(Boolean)) return undefined;

  const pattern = names.reduce((parent, name, index) => joinPath(parent, patterns[index]?.text ?? name), root);
  if (matches.length === 0) {
    const problem = `no file matches ${pattern === path ? "this pattern" : pattern}`;
    throw fileError("io", path, problem, { reason: "file-not-found" });
  }
  const entries = await mapConcurrently(matches, statEntry, signal);
  if (entries.every((entry) => entry.kind === "file")) return { kind: "shards", files: entries, pattern };
  if (entries.length === 1) return entries[0];
  // Matches that include folders are treated as the contents of one folder, named from the first wildcard onwards.
  const nameCount = names.length - patterns.findIndex(Boolean);
  const named = entries.map((entry) => ({ ...entry, name: entry.path.split(SEPARATOR).slice(-nameCount).join("/") }));
  return { kind: "folder", name: basename(path), path, list: () => Promise.resolve(named) };
}

async function matchingChildren(parent: DiskPath, name: string, pattern?: NamePattern): Promise<DiskPath[]> {
  const nullIfMissing = (thrown: unknown) =>
    isMissing(thrown) ? null : Promise.reject(diskError(thrown, parent.path));
  const literal = childOf(parent, name);
  if (await fs.promises.lstat(literal.absolute).catch(nullIfMissing)) return [literal];
  if (!pattern) return [];
  const names = (await fs.promises.readdir(parent.absolute).catch(nullIfMissing)) ?? [];
  return names.filter(pattern.matches).map((match) => childOf(parent, match));
}
