// A folder made of files that come with relative paths.
import { invalidArgument } from "../../errors.js";
import { mapConcurrently } from "../../promises.js";
import type { SourceEntry, SourceFolder } from "./types.js";

/** Makes an entry once its folder is listed, since a URL's size takes a request. */
export type MakeEntry = (name: string, path: string, signal?: AbortSignal) => SourceEntry | Promise<SourceEntry>;

type Tree = Map<string, Tree | MakeEntry>;

function childPath(parent: string, name: string): string {
  return parent ? `${parent}/${name}` : name;
}

/** The names along a relative path, with either kind of slash. */
export function splitPath(path: string): string[] {
  return path.split(/[/\\]/).filter((name) => name !== "" && name !== ".");
}

/** A folder whose entries are made a few at a time. */
export function folderOf(
  name: string,
  path: string,
  children: () => [string, MakeEntry][] | Promise<[string, MakeEntry][]>,
): SourceFolder {
  const list = async (signal?: AbortSignal) =>
    mapConcurrently(await children(), ([child, make]) => make(child, childPath(path, child), signal), signal);
  return { kind: "folder", name, path, list };
}

function treeFolder(tree: Tree, name: string, path: string): SourceFolder {
  return folderOf(name, path, () =>
    Array.from(tree, ([child, node]): [string, MakeEntry] => [
      child,
      node instanceof Map ? (_, inner) => treeFolder(node, child, inner) : node,
    ]),
  );
}

function buildTree(files: Iterable<[string, MakeEntry]>): Tree {
  const root: Tree = new Map();
  for (const [path, makeEntry] of files) {
    const names = splitPath(path);
    if (names.length === 0 || names.includes("..")) {
      throw invalidArgument(`"${path}" is not a path inside the folder`, "source");
    }
    let tree = root;
    for (const [depth, name] of names.entries()) {
      const known = tree.get(name);
      const last = depth === names.length - 1;
      if (known && (last || !(known instanceof Map))) {
        throw invalidArgument(`holds "${names.slice(0, depth + 1).join("/")}" twice`, "source");
      }
      const node = known ?? (last ? makeEntry : (new Map() as Tree));
      tree.set(name, node);
      if (node instanceof Map) tree = node;
    }
  }
  return root;
}

/** The nameless folder that holds these paths. */
export function folderOfPaths(files: Iterable<[string, MakeEntry]>): SourceFolder {
  return treeFolder(buildTree(files), "", "");
}

/** What a user picked or dropped: one file or folder is itself, and several are the folder that holds them. */
export async function pickedEntry(files: [string, MakeEntry][], signal?: AbortSignal): Promise<SourceEntry> {
  if (files.length === 0) throw invalidArgument("holds no files", "source");
  const tree = buildTree(files);
  const folder = treeFolder(tree, "", "");
  return tree.size === 1 ? (await folder.list(signal))[0] : folder;
}
