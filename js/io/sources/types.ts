// What the reader knows of the outside: files that give bytes, and folders that list them.
import type { HostDataTransfer, HostFileList, HostFileSystemHandle } from "../../host-types.js";

/** Reads one file forward from where it was opened. */
export interface ByteReader {
  /**
   * The next bytes: at least one and at most `length`, or none at the end of the file.
   * They need stay valid only until the next call.
   */
  read(length: number): Promise<Uint8Array>;
  /** Never rejects, and may be called at any time. */
  close(): Promise<void>;
}

export interface ReadOptions {
  signal?: AbortSignal;
  /** These bytes will be asked for again, so a stream must keep them and stay open. */
  peek?: boolean;
}

export interface SourceFile {
  kind: "file";
  /** The last part of the path; empty for bare bytes and streams. */
  name: string;
  /** What `files` and errors show. */
  path: string;
  /** `null` where only reading to the end tells. */
  size: number | null;
  /** A stream: it gives one pass, after any peeks. */
  once?: boolean;
  /** Does no work until the first read. */
  open(offset: number, options: ReadOptions): ByteReader;
}

export interface SourceFolder {
  kind: "folder";
  name: string;
  path: string;
  /** What lies directly in it, in any order. */
  list(signal?: AbortSignal): Promise<SourceEntry[]>;
}

export type SourceEntry = SourceFile | SourceFolder;

/** Files that the user named one by one (kept in that order), or by a pattern (in any order). */
export interface SourceShards {
  kind: "shards";
  files: SourceFile[];
  /** What the files' paths matched, with `*` as its only wildcard; `train@4` becomes `train-*-of-00004*`. */
  pattern?: string;
}

export type ResolvedSource = SourceEntry | SourceShards;

/** What `open()` takes. */
export type Source =
  | string
  | URL
  | Response
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array>
  | ArrayBufferView
  | ArrayBuffer
  | Blob
  | HostFileList
  | HostDataTransfer
  | HostFileSystemHandle
  | ReadonlyMap<string, ArrayBufferView | ArrayBuffer | Blob | URL>
  | readonly (string | URL | Blob | ArrayBufferView | ArrayBuffer | HostFileSystemHandle)[];
