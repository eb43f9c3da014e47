// Turns whatever `open()` was given into files and folders.
import { invalidArgument, ioError } from "../../errors.js";
import { byCodePoint } from "../../objects.js";
import { blobFile } from "./blob.js";
import { fromDrop, fromPicked, impliesFolder, isHandle, relativePath } from "./browser.js";
import { type Company, localUrlFile, responseFile, urlFile } from "./http.js";
import { classOf, isBlob, viewOfBytes } from "../../type-checks.js";
import { bytesFile } from "./memory.js";
import { mapConcurrently, untilAborted } from "../../promises.js";
import { isStream, streamFile } from "./stream.js";
import { type MakeEntry, folderOfPaths, pickedEntry } from "./tree.js";
import type { ResolvedSource, Source, SourceFile } from "./types.js";

type ResolvePath = (path: string | URL, signal?: AbortSignal) => Promise<ResolvedSource>;

let resolvePath: ResolvePath | undefined;

/** Node's entry point says how to open paths and `file:` URLs. */
export function providePaths(resolver: ResolvePath): void {
  resolvePath = resolver;
}

/** Call it before any `await`, so that a drop still holds its files. */
export async function resolveSource(source: Source, signal?: AbortSignal): Promise<ResolvedSource> {
  signal?.throwIfAborted();
  try {
    return await untilAborted(Promise.resolve(resolveAny(source, "alone", signal)), signal);
  } catch (thrown) {
    signal?.throwIfAborted();
    throw ioError(thrown);
  }
}

function resolveAny(source: unknown, company: Company, signal?: AbortSignal): ResolvedSource | Promise<ResolvedSource> {
  const bytes = viewOfBytes(source);
  if (bytes) return bytesFile(bytes, "", "");
  if (isBlob(source)) return blobFile(source, (source as Partial<File>).name ?? "", relativePath(source));
  if (typeof source === "string") return resolveText(source, company, signal);
  if (Array.isArray(source)) return resolveArray(source, signal);
  if (isHandle(source)) return pickedEntry([fromPicked(source)], signal);
  if (isStream(source)) return streamFile(() => source, "", "");
  switch (classOf(source)) {
    case "URL":
      return resolveUrl(source as URL, company, signal);
    case "Response":
      return responseFile(source as Response);
    case "Map":
      return folderOfPaths(Array.from(source as Map<unknown, unknown>, fromMapEntry));
    case "FileList":
      return pickedEntry(Array.from(source as FileList, fromPicked), signal);
    case "DataTransfer":
      return pickedEntry(fromDrop(source as DataTransfer), signal);
    case "Promise":
      throw invalidArgument("is a Promise: await it first", "source");
    default:
      throw invalidArgument(
        "must be a path, a URL, bytes, a Blob, a stream, a Response, a Map of paths, picked or dropped files, " +
          `or an array of files, but is ${source === null || source === undefined ? source : `a ${classOf(source)}`}`,
        "source",
      );
  }
}

/** Two letters at least, since `C://data` is a path. */
const URL_START = /^(?:[a-z][a-z\d+.-]+:\/\/|blob:|data:[^,]*,)/i;

function resolveText(text: string, company: Company, signal?: AbortSignal): Promise<ResolvedSource> {
  if (text === "") throw invalidArgument("is an empty string", "source");
  const isUrl = URL_START.test(text);
  if (!isUrl && resolvePath) return resolvePath(text, signal);
  const base =
    (globalThis.document as Document | undefined)?.baseURI ?? (globalThis.location as Location | undefined)?.href;
  if (URL.canParse(text, base)) return resolveUrl(new URL(text, base), company, signal);
  throw invalidArgument(`"${text}" is not a URL${isUrl ? "" : ", and paths can be opened only in Node"}`, "source");
}

function resolveUrl(url: URL, company: Company, signal?: AbortSignal): Promise<ResolvedSource> {
  if (url.protocol === "http:" || url.protocol === "https:") return urlFile(url, company, signal);
  if (url.protocol === "blob:" || url.protocol === "data:") return localUrlFile(url, signal);
  if (url.protocol !== "file:") {
    throw invalidArgument(`${url.href} cannot be fetched. Use its https address, or download it first`, "source");
  }
  if (resolvePath) return resolvePath(url, signal);
  throw invalidArgument(`${url.href} can be opened only in Node. On a page, let the user pick or drop it`, "source");
}

function fromMapEntry([key, content]: [unknown, unknown]): [string, MakeEntry] {
  if (typeof key !== "string") throw invalidArgument("a Map's keys must be relative paths", "source");
  const isUrl = classOf(content) === "URL" || (typeof content === "string" && URL_START.test(content));
  if (!isUrl && !isBlob(content) && !viewOfBytes(content)) {
    throw invalidArgument(`"${key}" must map to bytes, a Blob or a URL, not a ${classOf(content)}`, "source");
  }
  const makeEntry: MakeEntry = async (name, path, signal) => {
    const bytes = viewOfBytes(content);
    if (bytes) return bytesFile(bytes, name, path);
    if (isBlob(content)) return blobFile(content, name, path);
    const file = await resolveAny(content, "member", signal);
    if (file.kind !== "file") throw invalidArgument(`"${key}" must map to one file`, "source");
    return { ...file, name, path };
  };
  return [key, makeEntry];
}

async function resolveArray(items: unknown[], signal?: AbortSignal): Promise<ResolvedSource> {
  if (items.length === 0) throw invalidArgument("is an empty array: there is nothing to open", "source");
  if (items.some(impliesFolder)) return pickedEntry(items.map(fromPicked), signal);
  if (items.length === 1) return resolveAny(items[0], "alone", signal);
  const filesOf = async (item: unknown, index: number): Promise<SourceFile[]> => {
    const resolved = await resolveAny(item, "shard", signal);
    if (resolved.kind === "file") return [resolved.path ? resolved : { ...resolved, path: `[${index}]` }];
    if (resolved.kind === "shards") return resolved.pattern ? inNaturalOrder(resolved.files) : resolved.files;
    throw invalidArgument(
      `${resolved.path || "this"} is a folder, and only files can be joined as shards. Open it by itself`,
      `source[${index}]`,
    );
  };
  return { kind: "shards", files: (await mapConcurrently(items, filesOf, signal)).flat() };
}

/** An array fixes the order, so a pattern inside one must be given its own: `part-2` before `part-10`. */
export function inNaturalOrder(files: SourceFile[]): SourceFile[] {
  const key = (file: SourceFile) => file.path.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  return files.toSorted((a, b) => byCodePoint(key(a), key(b)) || byCodePoint(a.path, b.path));
}
