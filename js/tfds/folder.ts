// Finds the folder that TFDS prepared, and the files in it.
import { TfDataError, invalidArgument, namedOptions } from "../errors.js";
import { createClient } from "../io/sources/http/client.js";
import { unopenedFile } from "../io/sources/http/file.js";
import { httpUrlOf, resolveSource } from "../io/sources/resolve.js";
import type { RemoteOptions, Source, SourceEntry, SourceFile, SourceFolder } from "../io/sources/types.js";
import { redactUrls } from "../io/redact.js";
import { DATASET_INFO, isInsideFolder } from "./info.js";

export interface TfdsFolder {
  /** The path as the user gave it. */
  location: string;
  pathOf(relativePath: string): string;
  /** Returns `undefined` if there is no such file. An object store may deny an optional file that does not exist. */
  file(relativePath: string, isOptional?: boolean): Promise<SourceFile | undefined>;
  /** The same, but at a URL the file is assumed to exist, so that nothing is requested until it is read. */
  shard(relativePath: string): Promise<SourceFile | undefined>;
}

/** A data directory holds NAME/CONFIG/VERSION. */
const MAX_DEPTH = 4;
const MAX_LISTED_FOLDERS = 1000;
/** TFDS keeps its downloads and its unfinished work beside the datasets. */
const SKIPPED_FOLDERS = /^(\.|downloads$|__MACOSX$)|(^|\.)incomplete/;

export async function findTfdsFolder(source: Source, options: RemoteOptions): Promise<TfdsFolder> {
  const { signal } = options;
  const url = httpUrlOf(source);
  if (url) return folderAtUrl(url, options);
  const root = await resolveSource(source, options);
  if (root.kind !== "folder") {
    const path = root.kind === "file" ? root.path : root.pattern;
    const cause = `${path || "this"} is not a folder, but \`split\` needs the one that holds ${DATASET_INFO}`;
    throw invalidArgument(cause, undefined, { options: namedOptions("split") });
  }
  const listings = new Map<SourceFolder, Promise<SourceEntry[]>>();
  const list = (folder: SourceFolder): Promise<SourceEntry[]> =>
    listings.get(folder) ?? (listings.set(folder, folder.list(signal)), list(folder));

  async function search(folder: SourceFolder, depth: number): Promise<SourceFolder[]> {
    const entries = await list(folder);
    if (entries.some(({ kind, name }) => kind === "file" && name === DATASET_INFO)) return [folder];
    const found = [];
    for (const entry of depth < MAX_DEPTH ? entries : []) {
      if (entry.kind !== "folder" || SKIPPED_FOLDERS.test(entry.name) || listings.size > MAX_LISTED_FOLDERS) continue;
      found.push(...(await search(entry, depth + 1)));
    }
    return found;
  }

  const found = await search(root, 0);
  if (found.length === 0) throw notTfdsError(root.path);
  if (found.length > 1) {
    const choices = found.map(({ path }) => path).sort();
    const details = {
      reason: "several-datasets",
      choices,
      advice: `Open one of "${choices.slice(0, 10).join('", "')}"`,
    } as const;
    throw invalidArgument("this holds several datasets, configs or versions", root.path || "source", details);
  }
  const [folder] = found;
  async function file(path: string): Promise<SourceFile | undefined> {
    let entry: SourceEntry | undefined = folder;
    for (const name of path.split("/").filter((name) => name !== ".")) {
      entry = entry?.kind === "folder" ? (await list(entry)).find((child) => child.name === name) : undefined;
    }
    return entry?.kind === "file" ? entry : undefined;
  }
  return {
    location: folder.path,
    pathOf: (path) => (folder.path ? `${folder.path}/${path}` : path),
    file,
    shard: file,
  };
}

export function notTfdsError(path: string): TfDataError {
  const cause = `there is no ${DATASET_INFO}, so this is not a folder that TensorFlow Datasets prepared`;
  return new TfDataError("unknown-format", `${redactUrls(path) || "the folder"}: ${cause}`, {
    reason: "missing-metadata",
  });
}

/** The query string is kept for every file, since it may hold a token for the whole folder. */
function folderAtUrl(url: URL, options: RemoteOptions): TfdsFolder {
  const client = createClient(options);
  const urlOf = (path: string): URL => {
    const file = new URL(url);
    file.pathname = `${url.pathname.replace(/\/(dataset_info\.json)?$/, "")}/${path.split("/").map(encodeURIComponent).join("/")}`;
    return file;
  };
  return {
    location: url.href,
    pathOf: (path) => redactUrls(urlOf(path).href),
    shard: async (path) =>
      isInsideFolder(path) ? unopenedFile({ url: urlOf(path.toWellFormed()).href, client }) : undefined,
    async file(path, isOptional) {
      if (!isInsideFolder(path)) return undefined;
      try {
        return (await resolveSource(urlOf(path.toWellFormed()), options)) as SourceFile;
      } catch (error) {
        const { status } = error as TfDataError;
        if (status === 404 || (isOptional && status === 403)) return undefined;
        throw error;
      }
    },
  };
}
