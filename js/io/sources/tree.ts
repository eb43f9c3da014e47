// Builds folders from files that come with relative paths, such as the entries of a Map or a user's selection.
import { invalidArgument } from "../../errors.js";
import { mapConcurrently } from "../../promises.js";
import type { SourceEntry, SourceFolder } from "./types.js";

/** A file or folder that is not created until its parent is listed, because finding a URL's size takes a request. */
export interface PendingEntry {
  /** The path relative to the folder that is being built. */
  path: string;
  create(name: string, path: string, signal?: AbortSignal): SourceEntry | Promise<SourceEntry>;
}

type Tree = Map<string, Tree | PendingEntry>;

/** Splits a relative path into its names. Both kinds of slash are separators. */
export function splitPath(path: string): string[] {
  return path.split(/[/\\]/).filter((name) => name !== "" && name !== ".");
}

/** Returns a folder that creates its entries when it is listed. The path of each child must be a single name. */
export function lazyFolder(name: string, path: string, getChildren: () => Promise<PendingEntry[]>): SourceFolder {
  const list = async (signal?: AbortSignal) => {
    const create = (child: PendingEntry, _: number, stop: AbortSignal) =>
      child.create(child.path, path ? `${path.replace(/\/$/, "")}/${child.path}` : child.path, stop);
    return mapConcurrently(await getChildren(), create, signal);
  };
  return { kind: "folder", name, path, list };
}

function folderFromTree(tree: Tree, name: string, path: string): SourceFolder {
  const toChild = ([childName, node]: [string, Tree | PendingEntry]): PendingEntry => ({
    path: childName,
    create: node instanceof Map ? (_, childPath) => folderFromTree(node, childName, childPath) : node.create,
  });
  return lazyFolder(name, path, async () => Array.from(tree, toChild));
}

function buildTree(entries: PendingEntry[]): Tree {
  const root: Tree = new Map();
  for (const entry of entries) {
    const names = splitPath(entry.path);
    if (names.length === 0 || names.includes("..")) {
      throw invalidArgument(`"${entry.path}" is not a path inside the folder`, "source");
    }
    let tree = root;
    for (const [depth, name] of names.entries()) {
      const existing = tree.get(name);
      const isLast = depth === names.length - 1;
      if (existing && (isLast || !(existing instanceof Map))) {
        throw invalidArgument(`contains "${names.slice(0, depth + 1).join("/")}" twice`, "source");
      }
      const node = existing ?? (isLast ? entry : (new Map() as Tree));
      tree.set(name, node);
      if (node instanceof Map) tree = node;
    }
  }
  return root;
}

/** Returns a folder that contains these entries. */
export function folderFromPaths(entries: PendingEntry[], path = ""): SourceFolder {
  return folderFromTree(buildTree(entries), splitPath(path).at(-1) ?? "", path);
}

/** Returns the one file or folder that a user picked or dropped, or a folder of them if there are several. */
export async function resolveSelection(entries: PendingEntry[], signal?: AbortSignal): Promise<SourceEntry> {
  if (entries.length === 0) throw invalidArgument("contains no files", "source");
  const tree = buildTree(entries);
  const folder = folderFromTree(tree, "", "");
  return tree.size === 1 ? (await folder.list(signal))[0] : folder;
}
