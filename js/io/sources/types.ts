// The source stage answers one question: where are the bytes? This module holds its whole interface.
//
// `resolveSource` (resolve.ts) turns what the user passed into a `SourceFile`, a `SourceFolder` or `SourceShards`. A
// file has a size and returns the bytes at an offset, and a folder lists its entries. `SequentialReader` (reader.ts)
// is the only caller of a file's `read`. It handles abort signals, errors and reading ahead for every kind of file.
//
// To add a kind of source, write a module that returns these types, and add a line to `URL_RESOLVERS` in resolve.ts.
// memory.ts is the smallest example.
import type { Warning } from "../../errors.js";
import type { HostDataTransfer, HostFileList, HostFileSystemHandle } from "../../host-types.js";

/** How many folders up the real target of a symbolic link is from the link's folder, and then how many names down. */
export type LinkTarget = [up: number, down: number];

export interface SourceFile {
  kind: "file";
  /** The last part of the path. It is empty for bytes and streams, which have no name. */
  name: string;
  /** The path to show in errors and warnings. It never contains a query string or a password. */
  path: string;
  /** The path as the user gave it, if `path` hides a part of it. Only `dataset.files` and `location` show it. */
  unredactedPath?: string;
  /** The size in bytes, or `null` if it is not known until the file has been read. It may be filled in then. */
  size: number | null;
  /** Is the same for one file under any path or link, so that a writer can tell that it would replace its input. */
  identity?: unknown;
  link?: LinkTarget;
  /** True for a stream, which allows any number of peeks and then one pass. */
  once?: boolean;
  /**
   * Turns on reading ahead. The number is the largest size of a read ahead, as a multiple of the size that the
   * consumer asks for. The bytes that `read` returns must then stay valid during the following `read` too.
   */
  readAhead?: number;
  /** True if each read waits for a server. A pass then starts to read the file before it is needed. */
  isRemote?: boolean;
  /** True if an open file holds no descriptor or connection between reads, so that any number may be open. */
  holdsNoHandle?: boolean;
  /** Returns another file in the same folder, if it exists and this kind of source can look for it cheaply. */
  sibling?(name: string): Promise<SourceFile | undefined>;
  /**
   * Does no I/O until the first read. `peek` says that these bytes will be read again, so a stream must keep them.
   * `mayGrow` says that a file may have become longer than `size`.
   */
  open(peek: boolean, mayGrow?: boolean): OpenFile;
}

export interface OpenFile {
  /**
   * Returns the bytes that start at `offset`, which stay valid until the next call. It may return more or fewer than
   * `length`, but none only at the end of the file. Calls never overlap, and each starts where the last one ended.
   */
  read(offset: number, length: number): Promise<Uint8Array>;
  /** Is called once, possibly while a read is in progress. */
  close?(): Promise<void> | void;
}

export interface SourceFolder {
  kind: "folder";
  name: string;
  path: string;
  link?: LinkTarget;
  /** Returns the files and folders directly inside it, in any order. */
  list(signal?: AbortSignal): Promise<SourceEntry[]>;
}

export type SourceEntry = SourceFile | SourceFolder;

/** Files that the user listed, in that order, or that matched a pattern, in any order. */
export interface SourceShards {
  kind: "shards";
  files: SourceFile[];
  /** The pattern that the paths matched, with the wildcards `*` and `?`. `train@4` becomes `train-*-of-00004*`. */
  pattern?: string;
}

export type ResolvedSource = SourceEntry | SourceShards;

/** How requests to a server are made. */
export interface RemoteOptions {
  /**
   * They are sent with every request to the source's origin, and are dropped on a redirect to another. A browser drops
   * only `Authorization`, so there a redirect with any other header is an error.
   */
  headers?: Readonly<Record<string, string>> | Iterable<readonly [string, string]>;
  /** It is used in place of the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Is called before a wait for a busy or silent server. By default, the message goes to `console.warn`. */
  onWait?: (warning: Warning) => void;
  signal?: AbortSignal;
}

export interface ResolveOptions extends RemoteOptions {
  /** Whether the source was passed by itself, in an array of shards, or as a value of a Map. */
  role: "single" | "shard" | "map-value";
}

/** Finds the files behind the URLs of one scheme. */
export type UrlResolver = (url: URL, options: ResolveOptions) => Promise<ResolvedSource>;

/** One file, with the path that `dataset.files`, errors and generated code should give for it. */
export interface NamedFile {
  path: string;
  content: ArrayBufferView | ArrayBuffer | Blob | URL;
  /** With this, an HTTP URL is not requested until the file is read. It is `null` if the size is not known. */
  size?: number | null;
}

/** A folder, with the path that `dataset.location` should give for it. The paths of its files are relative to it. */
export interface NamedFolder {
  path: string;
  files: readonly NamedFile[];
}

/**
 * What `open()` takes.
 *
 * - In a pattern, `*` and `?` match within one name, and `[` and `{` match themselves. Matches are read in natural
 *   order.
 * - A URL that ends in `train@64` or `train@64.gz` stands for its shards if the server has no such file. One of the
 *   first 16 must exist.
 * - Several loose files from a drop or a picker are treated as a folder. To keep an order of your own, pass an array.
 * - A bucket's key is written as it is, without percent escapes.
 * - A stream gives one pass, and ending that early cancels the stream.
 */
export type Source =
  | string
  | URL
  | Response
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array>
  | ArrayBufferView
  | ArrayBuffer
  | Blob
  | NamedFile
  | NamedFolder
  | HostFileList
  | HostDataTransfer
  | HostFileSystemHandle
  | ReadonlyMap<string, ArrayBufferView | ArrayBuffer | Blob | URL>
  | readonly (
      | string
      | URL
      | Response
      | ReadableStream<Uint8Array>
      | AsyncIterable<Uint8Array>
      | ArrayBufferView
      | ArrayBuffer
      | Blob
      | NamedFile
      | HostFileSystemHandle
    )[];
