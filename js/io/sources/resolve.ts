// Converts whatever was passed to `open()` to files and folders. Every kind of source is registered here.
import { invalidArgument } from "../../errors.js";
import { byCodePoint } from "../../objects.js";
import { mapConcurrently, untilAborted } from "../../promises.js";
import { classOf, isBlob, viewOfBytes } from "../../type-checks.js";
import { redactUrls } from "../redact.js";
import { blobFile, resolveBlobUrl } from "./blob.js";
import { droppedEntries, impliesFolder, isHandle, pickedEntry, relativePath } from "./browser.js";
import { BUCKET_ADDRESS, resolveBucketAddress } from "./buckets/resolve.js";
import { sourceError } from "./errors.js";
import { createClient } from "./http/client.js";
import { resolveHttpUrl, responseFile, unopenedFile } from "./http/file.js";
import { bytesFile } from "./memory.js";
import { isStream, streamFile } from "./stream.js";
import { type PendingEntry, folderFromPaths, resolveSelection } from "./tree.js";
import type {
  NamedFile,
  NamedFolder,
  RemoteOptions,
  ResolveOptions,
  ResolvedSource,
  Source,
  SourceFile,
  UrlResolver,
} from "./types.js";

/** The module that handles each URL scheme. */
const URL_RESOLVERS: Record<string, UrlResolver | undefined> = {
  "http:": resolveHttpUrl,
  "https:": resolveHttpUrl,
  "blob:": resolveBlobUrl,
  "data:": resolveBlobUrl,
  "file:": resolveFileUrl,
  "s3:": resolveBucketUrl,
  "gs:": resolveBucketUrl,
};

/** A scheme has at least two characters here, because `C://data` is a path. */
const URL_START = /^\s*(?:[a-z][a-z\d+.-]+:\/\/|blob:|data:[^,]*,)/i;

type PathResolver = (path: string | URL, options: ResolveOptions) => Promise<ResolvedSource>;

let resolvePath: PathResolver | undefined;

/** Node's entry points call this to add paths and `file:` URLs, so that no other entry point imports `node:fs`. */
export function providePaths(resolver: PathResolver): void {
  resolvePath = resolver;
}

/** Must be called before any `await`, because a browser empties a drop when the event handler returns. */
export async function resolveSource(
  source: Source,
  { signal, headers, fetch, onWait }: RemoteOptions = {},
): Promise<ResolvedSource> {
  signal?.throwIfAborted();
  try {
    return await untilAborted(resolveValue(source, { role: "single", signal, headers, fetch, onWait }), signal);
  } catch (thrown) {
    signal?.throwIfAborted();
    throw sourceError(thrown);
  }
}

async function resolveValue(source: unknown, options: ResolveOptions): Promise<ResolvedSource> {
  const { signal } = options;
  const bytes = viewOfBytes(source);
  if (bytes) return bytesFile(bytes, "", "");
  if (isBlob(source)) return blobFile(source, (source as Partial<File>).name ?? "", relativePath(source));
  if (typeof source === "string") return resolveString(source, options);
  if (Array.isArray(source)) return resolveArray(source, options);
  if (isHandle(source)) return resolveSelection([pickedEntry(source)], signal);
  if (isStream(source)) return streamFile(() => source, "", "");
  if (isNamedFile(source)) return namedFile(source, options);
  if (isNamedFolder(source)) return namedFolder(source, options);
  switch (classOf(source)) {
    case "URL":
      return resolveUrl(source as URL, options);
    case "Response":
      return responseFile(source as Response);
    case "Map":
      return folderFromPaths(Array.from(source as Map<unknown, unknown>, (entry) => mapEntry(entry, options)));
    case "FileList":
      return resolveSelection(Array.from(source as FileList, pickedEntry), signal);
    case "DataTransfer":
      return resolveSelection(droppedEntries(source as DataTransfer), signal);
    case "Promise":
      throw invalidArgument("is a Promise. Await it first", "source");
    default:
      throw invalidArgument(
        "must be a path, a URL, bytes, a Blob, a stream, a Response, a Map of paths, picked or dropped files, " +
          `or an array of files, but is ${source === null || source === undefined ? source : `a ${classOf(source)}`}`,
        "source",
      );
  }
}

function isNamedFile(source: unknown): source is NamedFile {
  return typeof (source as Partial<NamedFile> | null)?.path === "string" && "content" in (source as object);
}

function isNamedFolder(source: unknown): source is NamedFolder {
  const { path, files } = Object(source) as Partial<NamedFolder>;
  return typeof path === "string" && Array.isArray(files) && files.every(isNamedFile);
}

async function namedFile(file: NamedFile, options: ResolveOptions): Promise<ResolvedSource> {
  return namedEntry(file, options).create(file.path.replace(/^.*[/\\]/s, ""), file.path, options.signal);
}

function namedFolder({ path, files }: NamedFolder, options: ResolveOptions): ResolvedSource {
  const entries = files.map((file) => namedEntry(file, options));
  return folderFromPaths(entries, path);
}

function namedEntry({ path, content, size }: NamedFile, options: ResolveOptions): PendingEntry {
  const url = size !== undefined && httpUrlOf(content);
  if (!url) return mapEntry([path, content], options);
  if (size !== null && !(Number.isSafeInteger(size) && size >= 0))
    throw invalidArgument(`the size of "${path}" must be a whole number or null`, "source");
  const file = () => unopenedFile({ url: url.href, client: createClient(options) }, size);
  return { path, create: (name, path) => Object.assign(file(), { name, path, unredactedPath: undefined }) };
}

function pageUrl(): string | undefined {
  return (globalThis.document as Document | undefined)?.baseURI ?? (globalThis.location as Location | undefined)?.href;
}

/** Returns the source as a URL if it is an `http(s)` address. */
export function httpUrlOf(source: Source): URL | undefined {
  const isAddress = typeof source === "string" ? !resolvePath || URL_START.test(source) : classOf(source) === "URL";
  const url = isAddress && URL.canParse(source as URL, pageUrl()) ? new URL(source as URL, pageUrl()) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

function resolveString(text: string, options: ResolveOptions): Promise<ResolvedSource> {
  if (text === "") throw invalidArgument("is an empty string", "source");
  if (BUCKET_ADDRESS.test(text)) return resolveBucketAddress(text, options);
  const looksLikeUrl = URL_START.test(text);
  if (!looksLikeUrl && resolvePath) return resolvePath(text, options);
  if (URL.canParse(text, pageUrl())) return resolveUrl(new URL(text, pageUrl()), options);
  // The parts of a malformed URL cannot be told apart, so everything that could be a secret is hidden.
  const shown = text.replace(/\?.*/s, "?REDACTED").replace(/\/\/.*@/s, "//REDACTED@");
  const remark = looksLikeUrl ? "" : ", and paths can be opened only in Node";
  throw invalidArgument(`"${shown}" is not a URL${remark}`, "source");
}

function resolveUrl(url: URL, options: ResolveOptions): Promise<ResolvedSource> {
  const resolver = URL_RESOLVERS[url.protocol];
  if (resolver) return resolver(url, options);
  const problem = `${redactUrls(url.href)} cannot be fetched. Use its https address, or download it first`;
  throw invalidArgument(problem, "source", { reason: "unsupported-url" });
}

function resolveBucketUrl({ href }: URL, options: ResolveOptions): Promise<ResolvedSource> {
  return resolveBucketAddress(decodeURIComponent(href.replace(/%(?![\da-f]{2})/gi, "%25")), options);
}

function resolveFileUrl(url: URL, options: ResolveOptions): Promise<ResolvedSource> {
  if (resolvePath) return resolvePath(url, options);
  throw invalidArgument(`${redactUrls(url.href)} cannot be opened in a browser`, "source", {
    reason: "unsupported-url",
    advice: "Let the user pick or drop the file",
  });
}

function mapEntry([key, value]: [unknown, unknown], options: ResolveOptions): PendingEntry {
  if (typeof key !== "string") throw invalidArgument("a Map's keys must be relative paths", "source");
  const isUrl = classOf(value) === "URL" || (typeof value === "string" && URL_START.test(value));
  if (!isUrl && !isBlob(value) && !viewOfBytes(value)) {
    throw invalidArgument(`"${key}" must map to bytes, a Blob or a URL, not a ${classOf(value)}`, "source");
  }
  return {
    path: key,
    async create(name, path, signal) {
      const bytes = viewOfBytes(value);
      if (bytes) return { ...bytesFile(bytes, name, path), identity: value };
      if (isBlob(value)) return blobFile(value, name, path);
      const file = await resolveValue(value, { ...options, role: "map-value", signal });
      if (file.kind !== "file") throw invalidArgument(`"${key}" must map to one file`, "source");
      return { ...file, name, path, unredactedPath: undefined };
    },
  };
}

async function resolveArray(items: unknown[], options: ResolveOptions): Promise<ResolvedSource> {
  if (items.length === 0) throw invalidArgument("is an empty array, so there is nothing to open", "source");
  if (items.some(impliesFolder)) return resolveSelection(items.map(pickedEntry), options.signal);
  if (items.length === 1) return resolveValue(items[0], options);
  const filesOf = async (item: unknown, index: number, signal: AbortSignal): Promise<SourceFile[]> => {
    const resolved = await resolveValue(item, { ...options, role: "shard", signal });
    if (resolved.kind === "file") return [resolved];
    if (resolved.kind === "shards") return resolved.pattern ? inNaturalOrder(resolved.files) : resolved.files;
    throw invalidArgument(
      `${resolved.path || "this"} is a folder, and only files can be joined as shards. Open it by itself`,
      `source[${index}]`,
    );
  };
  const files = (await mapConcurrently(items, filesOf, options.signal)).flat();
  return { kind: "shards", files: withDistinctPaths(files) };
}

/** Adds a file's index to its path if it has none, or if only its hidden query string distinguishes it from another. */
function withDistinctPaths(files: SourceFile[]): SourceFile[] {
  const firstWithPath = new Map<string, SourceFile>();
  return files.map((file, index) => {
    if (file.path === "") return { ...file, path: `[${index}]`, unredactedPath: undefined };
    const first = firstWithPath.get(file.path) ?? file;
    firstWithPath.set(file.path, first);
    return first.unredactedPath === file.unredactedPath ? file : { ...file, path: `${file.path} [${index}]` };
  });
}

/** Sorts the matches of a pattern so that `part-2` comes before `part-10`. */
export function inNaturalOrder(files: SourceFile[]): SourceFile[] {
  const key = (file: SourceFile) => file.path.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  return files.toSorted((a, b) => byCodePoint(key(a), key(b)) || byCodePoint(a.path, b.path));
}
