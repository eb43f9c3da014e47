// Where the writers' bytes go. Each target keeps them hidden until `commit`.
import { invalidArgument, ioError } from "../../errors.js";
import type { HostDirectoryHandle, HostFileHandle } from "../../host-types.js";
import { isHandle } from "../sources/browser.js";
import { classOf } from "../../type-checks.js";
import { ignore } from "../../promises.js";
import { describe } from "../../values/describe.js";
import { type Owns, checkReplaceable, existsError } from "./replace.js";

/**
 * A path or a `file:` URL works in Node only.
 *
 * After an error or an abort, a path or a handle is as it was. A `WritableStream` is aborted, and what it was given may
 * be a valid, shorter file.
 */
export type FileTarget = string | URL | HostFileHandle | WritableStream<Uint8Array<ArrayBuffer>>;
/**
 * A path or a `file:` URL works in Node only. A `Map` is filled with relative paths and their bytes.
 *
 * After an error or an abort, the target is as it was, unless a browser fails while it closes the last files. A path is
 * first written as `.NAME.tfdata-ID.partial`, and replacing a folder takes two renames. After a kill between them, the
 * old data is in `.NAME.tfdata-ID.replaced`, and `open()` names both. A crash can leave a handle with an unfinished run
 * beside the old data.
 */
export type FolderTarget = string | URL | HostDirectoryHandle | Map<string, Uint8Array>;

export interface TargetOptions {
  /** Lets a file or a dataset that is already there be replaced. It may be the source, if that is written whole and unchanged. */
  overwrite?: boolean;
  signal?: AbortSignal;
}

export interface Sink {
  /** It needs the bytes of one `append` only until the next has settled. Any other sink keeps them. */
  readonly borrows?: boolean;
  commit(): Promise<void>;
  /** Never rejects. */
  abort(reason?: unknown): Promise<void>;
}

/** Calls never overlap. */
export interface FileSink extends Sink {
  append(bytes: Uint8Array<ArrayBuffer>): Promise<void>;
}

export interface FolderSink extends Sink {
  /** `path` is relative, with `/` between its parts. */
  append(path: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
}

export interface PathTargets {
  file(path: string | URL, overwrite: boolean): Promise<FileSink>;
  folder(
    path: string | URL,
    subfolder: string | undefined,
    mayReplace: (path: string) => Promise<void>,
  ): Promise<FolderSink>;
  name(path: string | URL): string;
}

let pathTargets: PathTargets | undefined;

/** Node's entry point says how to write to paths. */
export function providePathTargets(targets: PathTargets): void {
  pathTargets = targets;
}

/** Commits what `fill` wrote, unless it fails or the signal aborts first. */
export async function committing<S extends Sink, R>(
  sink: S,
  signal: AbortSignal | undefined,
  fill: (sink: S) => Promise<R>,
): Promise<R> {
  try {
    const result = await fill(sink);
    signal?.throwIfAborted();
    await sink.commit();
    return result;
  } catch (thrown) {
    await sink.abort(thrown);
    throw thrown;
  }
}

export async function openFile(target: FileTarget, { overwrite = false, signal }: TargetOptions): Promise<FileSink> {
  checkOptions(overwrite, signal);
  if (isPath(target)) return paths(target).file(target, overwrite);
  if (isHandle(target) && target.kind === "file") {
    const stream = await asIo(target.name, async () => {
      // A picker, or `create: true`, leaves an empty file.
      if (!overwrite && (await target.getFile()).size > 0) throw existsError(target.name);
      return target.createWritable();
    });
    return streamSink(stream, target.name);
  }
  if (typeof (target as WritableStream | null)?.getWriter === "function") {
    if ((target as WritableStream).locked) throw invalidArgument("is a stream that another writer holds", "target");
    return streamSink(target as WritableStream);
  }
  const advice = isHandle(target) || !("pipe" in Object(target)) ? "" : ". Writable.toWeb() converts a Node stream";
  const cause = `must be a path, a FileSystemFileHandle or a WritableStream, but is ${describe(target)}${advice}`;
  throw invalidArgument(cause, "target");
}

/**
 * An existing folder is replaced only if it holds a saved dataset or snapshot, or else only files that `owns` accepts.
 * With `subfolder`, only that folder inside the target is written or replaced.
 */
export async function openFolder(
  target: FolderTarget,
  options: TargetOptions,
  owns?: Owns,
  subfolder?: string,
): Promise<FolderSink> {
  const { overwrite = false, signal } = options;
  checkOptions(overwrite, signal);
  const mayReplace = (folder: FolderTarget) => checkReplaceable(folder, overwrite, owns);
  if (isPath(target)) return paths(target).folder(target, subfolder, mayReplace);
  if (classOf(target) === "Map") return mapSink(target as Map<string, Uint8Array>, subfolder, mayReplace);
  if (!(isHandle(target) && target.kind === "directory")) {
    throw invalidArgument(`must be a path, a FileSystemDirectoryHandle or a Map, but is ${describe(target)}`, "target");
  }
  const root = target as FileSystemDirectoryHandle;
  const folder = subfolder ? await asIo(root.name, () => root.getDirectoryHandle(subfolder, { create: true })) : root;
  await mayReplace(folder);
  const sink = await directorySink(folder);
  if (!subfolder) return sink;
  // Only an empty folder is removed in this way.
  return { ...sink, abort: (reason) => sink.abort(reason).then(() => root.removeEntry(subfolder).catch(ignore)) };
}

/** Returns the last part of a target's path, if it has one. */
export function nameOf(target: FileTarget | FolderTarget): string | undefined {
  if (isPath(target)) return paths(target).name(target);
  return isHandle(target) ? target.name : undefined;
}

function checkOptions(overwrite: unknown, signal: AbortSignal | undefined): void {
  if (typeof overwrite !== "boolean") throw invalidArgument("must be true or false", "overwrite");
  if (signal && typeof signal.throwIfAborted !== "function") throw invalidArgument("must be an AbortSignal", "signal");
  signal?.throwIfAborted();
}

function isPath(target: unknown): target is string | URL {
  return typeof target === "string" || classOf(target) === "URL";
}

function paths(target: string | URL): PathTargets {
  if (target === "") throw invalidArgument("is an empty string", "target");
  // Two letters at least, since `C://data` is a path.
  if (/^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(String(target))) {
    throw invalidArgument(`${String(target)} cannot be written to. Write elsewhere, and upload that`, "target");
  }
  if (pathTargets) return pathTargets;
  throw invalidArgument("a path can be written to only in Node. On a page, give a file system handle", "target");
}

async function asIo<T>(path: string | undefined, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    throw ioError(thrown, path);
  }
}

function streamSink(stream: WritableStream<Uint8Array<ArrayBuffer>>, path?: string): FileSink {
  const writer = stream.getWriter();
  let isWriting = false;
  return {
    async append(bytes) {
      isWriting = true;
      await asIo(path, () => writer.write(bytes)).finally(() => (isWriting = false));
    },
    commit: () => asIo(path, () => writer.close()).then(() => writer.releaseLock()),
    async abort(reason) {
      const aborted = writer
        .abort(reason)
        .catch(ignore)
        .finally(() => writer.releaseLock());
      // A stream's abort waits for the write in hand, which may never end.
      if (!isWriting) await aborted;
    },
  };
}

async function mapSink(
  map: Map<string, Uint8Array>,
  subfolder: string | undefined,
  mayReplace: (folder: FolderTarget) => Promise<void>,
): Promise<FolderSink> {
  const prefix = subfolder ? `${subfolder}/` : "";
  const oldFiles = () => [...map].filter(([path]) => String(path).startsWith(prefix));
  const check = () =>
    mayReplace(prefix ? new Map(oldFiles().map(([path, bytes]) => [path.slice(prefix.length), bytes])) : map);
  await check();
  const files = new Map<string, Uint8Array[]>();
  return {
    append(path, bytes) {
      if (!files.get(path)?.push(bytes)) files.set(path, [bytes]);
      return Promise.resolve();
    },
    async commit() {
      await check();
      const whole = await asIo(undefined, () => Promise.resolve(Array.from(files.values(), joined)));
      for (const [path] of oldFiles()) map.delete(path);
      Array.from(files.keys()).forEach((path, at) => map.set(prefix + path, whole[at]));
    },
    abort: () => Promise.resolve(),
  };
}

/** Empties `parts`, so that no more than one file is in memory twice. */
function joined(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.splice(0).reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/**
 * A handle cannot be renamed everywhere, but a file changes only when its stream is closed. So the new run goes beside
 * the old one, the files are closed in the order in which they began, and only then is the old data removed.
 */
async function directorySink(root: FileSystemDirectoryHandle): Promise<FolderSink> {
  const old = new Set<string>();
  await asIo(root.name, async () => {
    for await (const entry of root.values()) old.add(entry.name);
  });
  const written = new Set<string>();
  const files = new Map<string, FileSink>();
  let isInPlace = false;
  const create = async (path: string) => {
    const names = path.split("/");
    written.add(names[0]);
    let folder = root;
    for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name, { create: true });
    const file = await folder.getFileHandle(names[names.length - 1], { create: true });
    return streamSink(await file.createWritable(), path);
  };
  const remove = async (names: Set<string>, but: Set<string>) => {
    for (const name of names) if (!but.has(name)) await root.removeEntry(name, { recursive: true });
  };
  let appending = Promise.resolve();
  return {
    append: (path, bytes) =>
      (appending = asIo(path, async () => {
        if (!files.has(path)) files.set(path, await create(path));
        await files.get(path)?.append(bytes);
      })),
    async commit() {
      for (const file of files.values()) await file.commit();
      isInPlace = true;
      await asIo(root.name, () => remove(old, written));
    },
    async abort(reason) {
      if (isInPlace) return;
      await appending.catch(ignore);
      for (const file of files.values()) await file.abort(reason);
      await remove(written, old).catch(ignore);
    },
  };
}
