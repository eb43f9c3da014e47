// Node only: paths and patterns.
import fs from "node:fs";
import paths from "node:path";
import url from "node:url";
import { TfDataError, ioError } from "../../errors.js";
import { whereLeftAside } from "../destinations/atomic-write.js";
import { type DiskPath, diskError, diskFile } from "./node-file.js";
import { type NamePattern, namePattern } from "./pattern.js";
import { mapConcurrently } from "../../promises.js";
import { unreadableFile } from "./readers.js";
import { streamFile } from "./stream.js";
import type { ResolvedSource, SourceEntry, SourceFile } from "./types.js";

const { basename, isAbsolute, parse, resolve, sep } = paths;

const SEPARATOR = sep === "/" ? "/" : /[/\\]/;

export async function resolvePath(given: string | URL, signal?: AbortSignal): Promise<ResolvedSource> {
  const path = typeof given === "string" ? given : url.fileURLToPath(given);
  const place = placeOf(path);
  let stats;
  try {
    stats = await fs.promises.stat(place.absolute);
  } catch (thrown) {
    if (!isMissing(thrown)) throw diskError(thrown, path);
    return (await matchPattern(path, signal)) ?? Promise.reject(await missingError(place, thrown));
  }
  return stats.isFile() || stats.isDirectory() ? entryOf(place, stats) : pipeFile(place, stats);
}

/** Unlike `path.join`, it leaves `link/..` for the system to follow, and `./` as the user typed it. */
function joined(parent: string, name: string): string {
  return parent === "" || parent.endsWith("/") || parent.endsWith(sep) ? parent + name : parent + sep + name;
}

function placeOf(path: string): DiskPath {
  const absolute = sep !== "/" ? resolve(path) : isAbsolute(path) ? path : joined(process.cwd(), path);
  return { name: basename(resolve(path)), path, absolute };
}

function childOf(parent: DiskPath, name: string): DiskPath {
  return { name, path: joined(parent.path, name), absolute: joined(parent.absolute, name) };
}

function isMissing(thrown: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes((thrown as NodeJS.ErrnoException).code ?? "");
}

async function missingError({ path, absolute }: DiskPath, thrown: unknown): Promise<Error> {
  const aside = await whereLeftAside(absolute).catch(() => undefined);
  if (aside) {
    const cause = `is missing, because a write stopped while replacing it. ${aside} (rename the one that you want)`;
    return new TfDataError("incomplete", `${path}: ${cause}`, { path });
  }
  const target = await fs.promises.readlink(absolute).catch(() => null);
  return target === null ? diskError(thrown, path) : ioError(`is a link to ${target}, which does not exist`, path);
}

function entryOf(place: DiskPath, stats: fs.Stats): SourceEntry {
  const { name, path } = place;
  if (stats.isFile()) return diskFile(place, stats);
  // Reading a pipe that merely lies in a folder could wait for ever.
  if (!stats.isDirectory()) return unreadableFile(name, path, "is a pipe, a socket or a device, not a file");
  const list = async (signal?: AbortSignal) => {
    const names = await fs.promises.readdir(place.absolute).catch((thrown) => Promise.reject(diskError(thrown, path)));
    return mapConcurrently(names, (child) => listedEntry(childOf(place, child)), signal);
  };
  return { kind: "folder", name, path, list };
}

async function listedEntry(place: DiskPath): Promise<SourceEntry> {
  try {
    return entryOf(place, await fs.promises.stat(place.absolute));
  } catch (thrown) {
    const error = isMissing(thrown) ? await missingError(place, thrown) : diskError(thrown, place.path);
    return unreadableFile(place.name, place.path, error);
  }
}

function pipeFile({ name, path, absolute }: DiskPath, stats: fs.Stats): SourceFile {
  const start = () => {
    // Standard input may be a socket, which cannot be opened by its path.
    const input = fs.fstatSync(0);
    return input.ino === stats.ino && input.dev === stats.dev ? process.stdin : fs.createReadStream(absolute);
  };
  return streamFile(start, name, path);
}

/** `undefined` where the path is no pattern. */
async function matchPattern(path: string, signal?: AbortSignal): Promise<ResolvedSource | undefined> {
  const { root } = parse(path);
  const names = path.slice(root.length).split(SEPARATOR).filter(Boolean);
  const patterns = names.map((name, index) => namePattern(name, index === names.length - 1));
  if (!patterns.some(Boolean)) return undefined;

  let places = [placeOf(root)];
  for (const [index, name] of names.entries()) {
    const matchesIn = (parent: DiskPath) => matchName(parent, name, patterns[index]);
    places = (await mapConcurrently(places, matchesIn, signal)).flat();
  }
  const pattern = names.reduce((parent, name, index) => joined(parent, patterns[index]?.text ?? name), root);
  if (places.length === 0) throw ioError(`no file matches ${pattern === path ? "this pattern" : pattern}`, path);

  const entries = await mapConcurrently(places, listedEntry, signal);
  if (entries.every((entry) => entry.kind === "file")) return { kind: "shards", files: entries, pattern };
  if (entries.length === 1) return entries[0];
  // With folders among them, the matches are judged as the contents of a folder would be.
  const varying = names.length - patterns.findIndex(Boolean);
  const named = entries.map((entry) => ({ ...entry, name: entry.path.split(SEPARATOR).slice(-varying).join("/") }));
  return { kind: "folder", name: basename(path), path, list: () => Promise.resolve(named) };
}

async function matchName(parent: DiskPath, name: string, pattern: NamePattern | undefined): Promise<DiskPath[]> {
  const orNothing = (thrown: unknown) => (isMissing(thrown) ? null : Promise.reject(diskError(thrown, parent.path)));
  const literal = childOf(parent, name);
  if (await fs.promises.lstat(literal.absolute).catch(orNothing)) return [literal];
  if (!pattern) return [];
  const names = (await fs.promises.readdir(parent.absolute).catch(orNothing)) ?? [];
  return names.filter(pattern.matches).map((match) => childOf(parent, match));
}
