// Finds the folder that TFDS prepared, and the files in it.
import { TfDataError, invalidArgument, namedOptions } from "../errors.js";
import { onlySubfolder } from "../generated/core.js";
import { createClient } from "../io/sources/http/client.js";
import { unopenedFile } from "../io/sources/http/file.js";
import { readText } from "../io/sources/reader.js";
import { httpUrlOf, resolveSource } from "../io/sources/resolve.js";
import type {
  RemoteOptions,
  ResolvedSource,
  Source,
  SourceEntry,
  SourceFile,
  SourceFolder,
} from "../io/sources/types.js";
import { redactUrls } from "../io/redact.js";
import { callWasm } from "../wasm/runtime.js";
import { DATASET_INFO, type InfoFile, readInfoFile, readInfoFileIfTfds } from "./info.js";

export interface TfdsFolder {
  /** The path as the user gave it. */
  location: string;
  /** What an error puts in front of a relative path. */
  prefix: string;
  info: InfoFile;
  /** Returns `undefined` if there is no such file. */
  optionalText(name: string): Promise<string | undefined>;
  /** Returns the relative paths of the files in these subfolders, or `undefined` at a URL, which cannot be listed. */
  list(subfolders: string[]): Promise<string[] | undefined>;
  /** Takes a path that `list` gave. At a URL it takes any, and nothing is requested until the file is read. */
  shard(relativePath: string): SourceFile;
}

/** A data directory holds NAME/CONFIG/VERSION. */
const MAX_DEPTH = 4;
/** The core descends as far. There must be a limit, because a link may form a cycle. */
const MAX_SINGLE_FOLDERS = 8;
const MAX_LISTED_FOLDERS = 1000;
/** TFDS keeps its downloads and its unfinished work beside the datasets. */
const SKIPPED_FOLDERS = /^(\.|downloads$|__MACOSX$)|(^|\.)incomplete/;

/** Searches all the subfolders, for a caller who expects such a folder. */
export async function findTfdsFolder(source: Source, options: RemoteOptions): Promise<TfdsFolder> {
  const url = httpUrlOf(source);
  return url ? folderAtUrl(url, options) : searchForTfdsFolder(await resolveSource(source, options), options.signal);
}

/** The same, for a source that is not a URL and has been resolved. */
export async function searchForTfdsFolder(root: ResolvedSource, signal?: AbortSignal): Promise<TfdsFolder> {
  if (root.kind !== "folder") {
    const path = root.kind === "file" ? root.path : root.pattern;
    const cause = `${path || "this"} is not a folder, but \`split\` needs the one that holds the splits, or ${DATASET_INFO}`;
    throw invalidArgument(cause, undefined, { options: namedOptions("split") });
  }
  let listed = 0;

  async function search(folder: SourceFolder, depth: number): Promise<[SourceFolder, SourceFile][]> {
    listed++;
    const entries = await folder.list(signal);
    const info = fileNamed(entries, DATASET_INFO);
    if (info) return [[folder, info]];
    const found = [];
    for (const entry of depth < MAX_DEPTH ? entries : []) {
      if (entry.kind !== "folder" || SKIPPED_FOLDERS.test(entry.name) || listed > MAX_LISTED_FOLDERS) continue;
      found.push(...(await search(entry, depth + 1)));
    }
    return found;
  }

  const found = await search(listedOnce(root), 0);
  if (found.length === 0) throw notTfdsError(root.path);
  if (found.length > 1) {
    const choices = found.map(([{ path }]) => path).sort();
    const details = {
      reason: "several-datasets",
      choices,
      advice: `Open one of "${choices.slice(0, 10).join('", "')}"`,
    } as const;
    throw invalidArgument("this holds several datasets, configs or versions", root.path || "source", details);
  }
  const [[folder, info]] = found;
  return listableFolder(folder, await readInfoFile(info, signal), signal);
}

/** Looks only at the folders that the core would open, so that no other data is passed over. */
export async function detectTfdsFolder(root: SourceFolder, signal?: AbortSignal): Promise<TfdsFolder | undefined> {
  let folder: SourceEntry | undefined = root;
  for (let depth = 0; folder?.kind === "folder" && depth < MAX_SINGLE_FOLDERS; depth++) {
    const entries: SourceEntry[] = await folder.list(signal);
    const file = fileNamed(entries, DATASET_INFO);
    const info = file && (await readInfoFileIfTfds(file, signal));
    if (info) return listableFolder(folder, info, signal);
    const only = callWasm(() => onlySubfolder(entries.map(({ name, kind }) => [name, kind === "folder"])));
    folder = entries.find(({ name }) => name === only);
  }
  return undefined;
}

/** Returns the same folder, which remembers its listing and those of its subfolders. */
export function listedOnce(folder: SourceFolder): SourceFolder {
  let listing: SourceEntry[] | undefined;
  const remembering = (entry: SourceEntry) => (entry.kind === "folder" ? listedOnce(entry) : entry);
  return { ...folder, list: async (signal) => (listing ??= (await folder.list(signal)).map(remembering)) };
}

function fileNamed(entries: SourceEntry[], name: string): SourceFile | undefined {
  return entries.find((entry): entry is SourceFile => entry.kind === "file" && entry.name === name);
}

function listableFolder(root: SourceFolder, info: InfoFile, signal: AbortSignal | undefined): TfdsFolder {
  const listings = new Map<string, Map<string, SourceEntry>>();
  const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

  /** Returns a subfolder's entries, by their paths relative to the root. */
  async function entriesOf(path: string): Promise<Map<string, SourceEntry>> {
    let listing = listings.get(path);
    if (!listing) {
      const folder = path === "" ? root : (await entriesOf(parentOf(path))).get(path);
      const entries = folder?.kind === "folder" ? await folder.list(signal) : [];
      listing = new Map(entries.map((entry) => [path === "" ? entry.name : `${path}/${entry.name}`, entry]));
      listings.set(path, listing);
    }
    return listing;
  }

  return {
    location: root.path,
    prefix: root.path.replace(/(?<=[^/\\])$/, "/"),
    info,
    async optionalText(name) {
      const file = (await entriesOf("")).get(name);
      return file?.kind === "file" ? readText(file, signal) : undefined;
    },
    async list(subfolders) {
      const paths = [];
      for (const subfolder of subfolders) {
        for (const [path, { kind }] of await entriesOf(subfolder)) if (kind === "file") paths.push(path);
      }
      return paths;
    },
    shard: (path) => listings.get(parentOf(path))?.get(path) as SourceFile,
  };
}

function notTfdsError(path: string): TfDataError {
  const cause = `there is no ${DATASET_INFO}, so this is not a folder that TensorFlow Datasets prepared`;
  return new TfDataError("unknown-format", `${redactUrls(path) || "the folder"}: ${cause}`, {
    reason: "missing-metadata",
  });
}

/** The query string is kept for every file, since it may hold a token for the whole folder. */
async function folderAtUrl(url: URL, options: RemoteOptions): Promise<TfdsFolder> {
  const client = createClient(options);
  const urlOf = (path: string): URL => {
    const file = new URL(url);
    file.pathname = `${url.pathname.replace(/\/(dataset_info\.json)?$/, "")}/${path.split("/").map(encodeURIComponent).join("/")}`;
    return file;
  };
  /** An object store may deny a file that does not exist, so the caller says which statuses mean that. */
  async function fileAt(name: string, statusesIfAbsent: number[]): Promise<SourceFile | undefined> {
    try {
      return (await resolveSource(urlOf(name), options)) as SourceFile;
    } catch (error) {
      if (statusesIfAbsent.includes((error as TfDataError).status ?? 0)) return undefined;
      throw error;
    }
  }
  const info = await fileAt(DATASET_INFO, [404]);
  if (!info) throw notTfdsError(url.href);
  return {
    location: url.href,
    prefix: redactUrls(urlOf("").href.replace(/[?#].*/s, "")),
    info: await readInfoFile(info, options.signal),
    async optionalText(name) {
      const file = await fileAt(name, [403, 404]);
      return file && readText(file, options.signal);
    },
    list: async () => undefined,
    shard: (path) => unopenedFile({ url: urlOf(path).href, client }),
  };
}
