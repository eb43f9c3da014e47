// Which folders a writer may replace: one that holds what its format writes, and nothing else.
import { TfDataError } from "../../errors.js";
import { resolveSource } from "../sources/resolve.js";
import type { Source, SourceEntry, SourceFile, SourceFolder } from "../sources/types.js";

/** What file managers leave in any folder. */
const FILE_MANAGER_FILES = /^(\.DS_Store|\._.*|Thumbs\.db|desktop\.ini)$/;
const DATASET_FILES = /^(snapshot\.metadata|dataset_spec\.pb|dataset_def\.proto|DONE|ERROR)$/;
/** The working folders of a distributed snapshot, whose content is all TensorFlow's. */
const WORKING_FOLDERS = /^(streams|prefetched_splits)$/;

/** No format nests its folders deeper, and a link may lead in a circle. */
const MAX_DEPTH = 4;

/**
 * Tells whether a format writes such a file. `path` is relative to the output, with `/` between its parts, and
 * `siblings` are the names in the file's folder.
 */
export type Owns = (path: string, siblings: Set<string>) => boolean;

/** Without `owns`, the folder may hold one saved dataset or snapshot. */
export async function checkReplaceable(target: Source, overwrite: boolean, owns?: Owns): Promise<void> {
  if ((target as Map<string, unknown>).size === 0) return;
  const folder = await resolveSource(target);
  const path = folder.kind === "shards" ? "" : folder.path;
  if (folder.kind !== "folder") throw existsError(path, "is a file, and only a dataset's folder is ever replaced");
  const entries = await contents(folder);
  if (entries.length === 0) return;
  const unexpected = owns ? await findNotOwned(entries, owns) : (await findUnexpectedInDataset(entries))?.path;
  if (unexpected) {
    const cause = `holds ${unexpected}, which is not part of a dataset, so it is never replaced`;
    throw existsError(path, `${cause}. Choose another folder, or move that out`);
  }
  if (!overwrite) throw existsError(path);
}

/** Lists the files that writing to the target would replace. A folder must have passed `checkReplaceable`. */
export async function filesAt(
  target: unknown,
  subfolder?: string,
): Promise<{ path: string; isFolder: boolean; files: SourceFile[] }> {
  const nothing = { path: "", isFolder: false, files: [] };
  if ("getWriter" in Object(target)) return nothing;
  const root = await resolveSource(target as Source).catch((error: TfDataError) => {
    if (error.reason !== "file-not-found" && error.reason !== "unfinished-write") throw error;
  });
  const inner = subfolder !== undefined && root?.kind === "folder" ? await root.list() : [];
  const entry = subfolder === undefined ? root : inner.find(({ name }) => name === subfolder);
  // A path that does not exist may be taken for a pattern.
  if (!entry || entry.kind === "shards") return nothing;
  return { path: entry.path, isFolder: entry.kind === "folder", files: await filesBelow(entry) };
}

async function filesBelow(entry: SourceEntry): Promise<SourceFile[]> {
  return entry.kind === "file" ? [entry] : (await Promise.all((await contents(entry)).map(filesBelow))).flat();
}

async function contents(folder: SourceFolder): Promise<SourceEntry[]> {
  return (await folder.list()).filter(({ name }) => !FILE_MANAGER_FILES.test(name));
}

async function findNotOwned(entries: SourceEntry[], owns: Owns, parents: string[] = []): Promise<string | undefined> {
  const siblings = new Set(entries.map(({ name }) => name));
  for (const entry of entries) {
    const names = [...parents, entry.name];
    const children = entry.kind === "folder" && names.length <= MAX_DEPTH ? await contents(entry) : [];
    if (children.length === 0 && !(entry.kind === "file" && owns(names.join("/"), siblings))) return names.join("/");
    const found = await findNotOwned(children, owns, names);
    if (found) return found;
  }
  return undefined;
}

async function findUnexpectedInDataset(entries: SourceEntry[]): Promise<SourceEntry | undefined> {
  const [first] = entries;
  // A snapshot lies in a folder named by its graph's hash, and has no spec.
  if (entries.length === 1 && first.kind === "folder" && /^\d+$/.test(first.name)) {
    const inner = await contents(first);
    if (has(inner, "snapshot.metadata") && !has(inner, "dataset_spec.pb")) entries = inner;
  }
  const isDescribed = has(entries, "snapshot.metadata") || has(entries, "dataset_spec.pb");
  for (const entry of entries) {
    if (isDescribed && (entry.kind === "file" ? DATASET_FILES : WORKING_FOLDERS).test(entry.name)) continue;
    const isChunks = isDescribed && entry.name === "chunks";
    const unexpected = await findUnexpected(
      entry,
      isChunks ? [/^chunk_/] : [/^\d+\.shard$/, /^\d+\.snapshot(\.crswap)?$/],
    );
    if (unexpected) return unexpected;
  }
  return undefined;
}

function has(entries: SourceEntry[], name: string): boolean {
  return entries.some((entry) => entry.name === name);
}

/** `levels` holds the names allowed at each depth below `entry`, the last being files. */
async function findUnexpected(entry: SourceEntry, [names, ...levels]: RegExp[]): Promise<SourceEntry | undefined> {
  if (entry.kind === "file" || !names) return entry.kind === "file" && !names ? undefined : entry;
  for (const child of await contents(entry)) {
    const unexpected = names.test(child.name) ? await findUnexpected(child, levels) : child;
    if (unexpected) return unexpected;
  }
  return undefined;
}

/** Without a `cause`, this is the error for an output that `overwrite` would replace. */
export function existsError(path: string, cause?: string): TfDataError {
  const details = cause ? {} : ({ reason: "output-exists", advice: "Pass overwrite: true to replace it" } as const);
  return new TfDataError("exists", `${path || "the target"}: ${cause ?? "already exists"}`, {
    ...details,
    path: path || undefined,
  });
}
