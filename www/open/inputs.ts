// Converts picked files, dropped files, URLs and pasted text to an `Input`. Errors are written for the person to read.
import { STAND_IN } from "../navigation/route.js";
import { attempt } from "../values/content.js";
import { compareNaturally } from "../values/fields.js";
import { plural } from "../values/format.js";
import type { Input, InputFile } from "../worker/input.js";
import { pastedBytes } from "./pasted.js";

/** Several files are read as a folder. A folder cannot have two files of one name, so those are read as shards. */
export function fromFileList(files: InputFile[]): Input {
  if (files.length === 0) throw new Error("That folder holds no files. Open the one that holds the dataset.");
  const [{ path: firstPath }] = files;
  if (files.length === 1 && !firstPath.includes("/")) return { name: firstPath, files };
  const [top] = firstPath.split("/");
  const folder = files.every(({ path }) => path.startsWith(`${top}/`)) ? top : "";
  const name = folder || plural(files.length, "file");
  if (new Set(files.map(({ path }) => path)).size === files.length) return { name, files, folder };
  return { name, files: files.toSorted((a, b) => compareNaturally(a.path, b.path)) };
}

export function fromPicked(files: File[]): Input {
  return fromFileList(files.map((file) => ({ path: file.webkitRelativePath || file.name, content: file })));
}

/**
 * Must be called during the event, because the browser then empties `transfer`. The library can open a `DataTransfer`
 * itself, but one cannot be posted to a worker.
 */
export async function fromDrop(transfer: DataTransfer): Promise<Input> {
  const folderCounts = new Map<string, number>();
  const found = Array.from(transfer.items, async (item): Promise<InputFile[]> => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) {
      const count = (folderCounts.get(entry.name) ?? 0) + 1;
      folderCounts.set(entry.name, count);
      return listEntry(entry, count > 1 ? `${entry.name} (${count})` : entry.name);
    }
    const file = item.getAsFile();
    return file ? [{ path: file.name, content: file }] : [];
  });
  return fromFileList((await Promise.all(found)).flat());
}

async function listEntry(entry: FileSystemEntry, path: string): Promise<InputFile[]> {
  if (entry.isFile) {
    const content = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path, content }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: InputFile[][] = [];
  for (;;) {
    const children = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (children.length === 0) return found.flat();
    found.push(...(await Promise.all(children.map((child) => listEntry(child, `${path}/${child.name}`)))));
  }
}

function parseUrl(text: string): URL {
  if (/^https?:\/\//i.test(text.trim()) && URL.canParse(text)) return new URL(text);
  throw new Error(
    "A URL must start with https://, http://, s3:// or gs://. For a file on this machine, use Open files.",
  );
}

export function fromUrl(text: string): Input {
  const address = text.trim();
  if (/^(s3|gs):\/\//i.test(address)) {
    return { name: address.split("/").findLast(Boolean)!, files: [{ path: address, content: address }] };
  }
  if (STAND_IN.test(address)) {
    throw new Error(
      "The query string of a URL may hold a signature, so it is not kept in a link or after a reload. Give the whole URL again.",
    );
  }
  const { href, pathname, host, username, password } = parseUrl(text);
  if (username || password)
    throw new Error("A URL with a user name or a password cannot be opened. Use a token instead.");
  // Cloud storage escapes the slashes in an object's name, so the path is decoded before it is split.
  const name = (attempt(() => decodeURIComponent(pathname)) ?? pathname).split("/").findLast(Boolean) ?? host;
  return { name, files: [{ path: href, content: href }] };
}

/** Accepts a token as it is copied from a header. */
export function parseToken(text: string | undefined): string | undefined {
  const token = text?.trim().replace(/^Bearer\s+/i, "");
  if (token && /[^ -~]/.test(token)) throw new Error("The token has a character that cannot be sent. Copy it again.");
  return token;
}

export function fromPasted(text: string): Input {
  const name = "Pasted bytes";
  return { name, files: [{ path: name, content: new Blob([pastedBytes(text)]) }], isPasted: true };
}
