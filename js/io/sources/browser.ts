// Converts what a page gets from a drop, a file input or a file picker to files and folders.
import { invalidArgument, ioError } from "../../errors.js";
import { classOf, isBlob } from "../../type-checks.js";
import { blobFile } from "./blob.js";
import { unreadableFile } from "./errors.js";
import { type PendingEntry, lazyFolder, splitPath } from "./tree.js";
import type { SourceFile } from "./types.js";

export function isHandle(value: unknown): value is FileSystemHandle {
  const handle = value as Partial<FileSystemHandle> | null | undefined;
  return (handle?.kind === "file" && "getFile" in handle) || (handle?.kind === "directory" && "values" in handle);
}

/** Returns a file's path in the folder that was picked, or else its name. Drop-zone libraries set `relativePath`. */
export function relativePath(blob: Blob): string {
  const file = blob as Partial<File> & { relativePath?: string };
  return file.webkitRelativePath || file.relativePath || file.name || "";
}

/** Returns true if an array with this item is the contents of a folder, and not a list of shards. */
export function impliesFolder(item: unknown): boolean {
  return isHandle(item) ? item.kind === "directory" : isBlob(item) && splitPath(relativePath(item)).length > 1;
}

/** Converts a `File` or a `FileSystemHandle`. */
export function pickedEntry(item: unknown): PendingEntry {
  if (isHandle(item)) return handleEntry(item);
  if (isBlob(item)) return { path: relativePath(item), create: (name, path) => blobFile(item, name, path) };
  throw invalidArgument(`mixes the files of a folder with a ${classOf(item)}. Use a Map of relative paths`, "source");
}

/** Must be called before any `await`, because a browser empties a drop when the event handler returns. */
export function droppedEntries(transfer: DataTransfer): PendingEntry[] {
  const entries = Array.from(transfer.items).flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return [droppedEntry(entry)];
    const file = item.getAsFile();
    return file ? [pickedEntry(file)] : [];
  });
  if (entries.length > 0) return entries;
  throw invalidArgument("the drop contains no files", "source", {
    advice: "Call open() in the drop handler, before any await",
  });
}

function fileFromPromise(file: Promise<File>, name: string, path: string): Promise<SourceFile> {
  return file.then(
    (blob) => blobFile(blob, name, path),
    (thrown) => unreadableFile(name, path, thrown),
  );
}

function handleEntry(handle: FileSystemHandle): PendingEntry {
  const create: PendingEntry["create"] = (name, path) => {
    if (handle.kind === "file") return fileFromPromise((handle as FileSystemFileHandle).getFile(), name, path);
    return lazyFolder(name, path, async () => {
      const children = [];
      try {
        for await (const child of (handle as FileSystemDirectoryHandle).values()) children.push(handleEntry(child));
      } catch (thrown) {
        throw ioError(thrown, path);
      }
      return children;
    });
  };
  // The root of a page's private file system has no name.
  return { path: handle.name || "root", create };
}

function droppedEntry(entry: FileSystemEntry): PendingEntry {
  const create: PendingEntry["create"] = (name, path) => {
    if (entry.isFile) {
      const file = new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      return fileFromPromise(file, name, path);
    }
    return lazyFolder(name, path, async () => {
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      const children = [];
      // Each call of `readEntries` returns at most 100 entries.
      for (;;) {
        const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
          reader.readEntries(resolve, (error) => reject(ioError(error, path))),
        );
        if (batch.length === 0) return children;
        children.push(...batch.map(droppedEntry));
      }
    });
  };
  return { path: entry.name, create };
}
