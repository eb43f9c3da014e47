// What a page gets from a drop or a picker.
import { invalidArgument, ioError } from "../../errors.js";
import { blobFile } from "./blob.js";
import { classOf, isBlob } from "../../type-checks.js";
import { unreadableFile } from "./readers.js";
import { type MakeEntry, folderOf, splitPath } from "./tree.js";
import type { SourceFile } from "./types.js";

export function isHandle(value: unknown): value is FileSystemHandle {
  const handle = value as Partial<FileSystemHandle> | null | undefined;
  return (handle?.kind === "file" && "getFile" in handle) || (handle?.kind === "directory" && "values" in handle);
}

/** A file's path in the folder that it was picked from, else its name. Drop-zone libraries set `relativePath`. */
export function relativePath(blob: Blob): string {
  const file = blob as Partial<File> & { relativePath?: string };
  return file.webkitRelativePath || file.relativePath || file.name || "";
}

/** Whether an item of an array shows the array to be the contents of a folder. */
export function impliesFolder(item: unknown): boolean {
  return isHandle(item) ? item.kind === "directory" : isBlob(item) && splitPath(relativePath(item)).length > 1;
}

/** A picked file or handle, under its relative path. */
export function fromPicked(item: unknown): [string, MakeEntry] {
  if (isHandle(item)) return fromHandle(item);
  if (isBlob(item)) return [relativePath(item), (name, path) => blobFile(item, name, path)];
  throw invalidArgument(`mixes the files of a folder with a ${classOf(item)}. Use a Map of relative paths`, "source");
}

function fileOnceHere(file: Promise<File>, name: string, path: string): Promise<SourceFile> {
  return file.then(
    (blob) => blobFile(blob, name, path),
    (thrown) => unreadableFile(name, path, thrown),
  );
}

function fromHandle(handle: FileSystemHandle): [string, MakeEntry] {
  const makeEntry: MakeEntry = async (name, path) => {
    if (handle.kind === "file") return fileOnceHere((handle as FileSystemFileHandle).getFile(), name, path);
    return folderOf(name, path, async () => {
      const children = [];
      try {
        for await (const child of (handle as FileSystemDirectoryHandle).values()) children.push(fromHandle(child));
      } catch (thrown) {
        throw ioError(thrown, path);
      }
      return children;
    });
  };
  // The root of a page's private file system has no name.
  return [handle.name || "root", makeEntry];
}

function fromDroppedEntry(entry: FileSystemEntry): [string, MakeEntry] {
  const makeEntry: MakeEntry = async (name, path) => {
    if (entry.isFile) {
      const file = new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      return fileOnceHere(file, name, path);
    }
    return folderOf(name, path, async () => {
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      const children = [];
      // Each call gives at most a hundred.
      for (;;) {
        const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
          reader.readEntries(resolve, (error) => reject(ioError(error, path))),
        );
        if (some.length === 0) return children;
        children.push(...some.map(fromDroppedEntry));
      }
    });
  };
  return [entry.name, makeEntry];
}

/** Must run before any `await`: a browser empties a drop when its event handler returns. */
export function fromDrop(transfer: DataTransfer): [string, MakeEntry][] {
  const dropped = Array.from(transfer.items).flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return [fromDroppedEntry(entry)];
    const file = item.getAsFile();
    return file ? [fromPicked(file)] : [];
  });
  if (dropped.length === 0) {
    throw invalidArgument("the drop holds no files. Call open() in the drop handler, before any await", "source");
  }
  return dropped;
}
