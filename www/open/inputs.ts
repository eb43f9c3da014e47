// The ways in: each gives an `Input`, or throws an error for the person to read.
import { plural } from "../values/format.js";
import type { Input } from "../worker/input.js";
import { pastedBytes } from "./pasted.js";

type Entry = [path: string, file: Blob | string];

/** Several files are a folder. */
function fromEntries(entries: Entry[], name?: string): Input {
  if (entries.length === 0) throw new Error("That folder holds no files. Open the one that TensorFlow wrote.");
  const [[firstPath, firstFile]] = entries;
  if (entries.length === 1 && !firstPath.includes("/")) return { name: name ?? firstPath, source: firstFile };
  const [folder] = firstPath.split("/");
  const isOneFolder = entries.every(([path]) => path.startsWith(`${folder}/`));
  return { name: name ?? (isOneFolder ? folder : plural(entries.length, "file")), source: new Map(entries) };
}

export function fromFiles(files: File[]): Input {
  return fromEntries(files.map((file) => [file.webkitRelativePath || file.name, file]));
}

/** Call it during the event, after which the browser empties `transfer`. A `DataTransfer` cannot go to a worker. */
export async function fromDrop(transfer: DataTransfer): Promise<Input> {
  const found = Array.from(transfer.items, async (item): Promise<Entry[]> => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return listEntry(entry);
    const file = item.getAsFile();
    return file ? [[file.name, file]] : [];
  });
  return fromEntries((await Promise.all(found)).flat());
}

async function listEntry(entry: FileSystemEntry): Promise<Entry[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Entry[][] = [];
  for (;;) {
    const children = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (children.length === 0) return found.flat();
    found.push(...(await Promise.all(children.map(listEntry))));
  }
}

export function fromUrl(text: string): Input {
  if (!/^https?:\/\//i.test(text.trim()) || !URL.canParse(text)) {
    throw new Error("A URL must start with https:// or http://. For a file on this machine, use Open files.");
  }
  const url = new URL(text);
  return { name: url.pathname.split("/").findLast(Boolean) ?? url.host, source: url.href };
}

export function fromPasted(text: string): Input {
  return { name: "Pasted bytes", source: new File([pastedBytes(text)], "Pasted bytes") };
}

interface Manifest {
  name: string;
  files: { path: string; url: string }[];
}

/** A link must not make the page contact another site, so a manifest and its files are held to the page's own. */
function ownUrl(address: string, base: string | URL): URL {
  const url = new URL(address, base);
  if (url.origin !== location.origin) throw new Error(`A manifest and its files must be on this site, unlike ${url}.`);
  return url;
}

async function fetchOwn(url: string | URL): Promise<Response> {
  const response = await fetch(url, { mode: "same-origin" });
  if (!response.ok) throw new Error(`${url} answered ${response.status} ${response.statusText}.`);
  return response;
}

async function readManifest(address: string): Promise<{ name: string; entries: [string, string][] }> {
  const url = ownUrl(address, location.href);
  const manifest = (await (await fetchOwn(url)).json().catch(() => null)) as Manifest | null;
  const isFile = (file: Manifest["files"][0]): boolean =>
    typeof file?.path === "string" && typeof file.url === "string";
  if (typeof manifest?.name !== "string" || !Array.isArray(manifest.files) || !manifest.files.every(isFile)) {
    throw new Error(`${url} is not a manifest: JSON with a "name", and "files" that each have a "path" and a "url".`);
  }
  return { name: manifest.name, entries: manifest.files.map((file) => [file.path, ownUrl(file.url, url).href]) };
}

export async function fromManifest(address: string): Promise<Input> {
  const { name, entries } = await readManifest(address);
  return fromEntries(entries, name);
}

/** Samples are small, and fetched whole, which asks nothing of a static host. */
export async function fromSample(id: string): Promise<Input> {
  const { name, entries } = await readManifest(`samples/${id}.json`);
  const files = entries.map(async ([path, url]): Promise<Entry> => [
    path,
    new File([await (await fetchOwn(url)).blob()], path),
  ]);
  return fromEntries(await Promise.all(files), name);
}
