// Presents a file on disk as a source file. Only Node's entry points import this module.
import fs from "node:fs";
import util from "node:util";
import { type TfDataError, ioError } from "../../errors.js";
import { ignore } from "../../promises.js";
import { fileChangedError } from "./errors.js";
import type { OpenFile, SourceFile } from "./types.js";

const readAsync = util.promisify(fs.read);
/** These use descriptors, because Node warns or throws if an abandoned iterator leaves a `FileHandle` open. */
const ASYNC_CALLS = {
  open: util.promisify(fs.open),
  fstat: util.promisify(fs.fstat),
  read: async (descriptor: number, buffer: Uint8Array, start: number, length: number, position: number) =>
    (await readAsync(descriptor, buffer, start, length, position)).bytesRead,
  close: util.promisify(fs.close),
};
const SYNC_CALLS = { open: fs.openSync, fstat: fs.fstatSync, read: fs.readSync, close: fs.closeSync };
/**
 * A file that has been opened before is read synchronously for this many bytes. When thousands of shards are
 * interleaved, each is reopened for a few kilobytes or one snappy block. The operating system has cached such a file,
 * so the four calls take much less time than passing them to the thread pool would. A file of no more than this size
 * is read synchronously too, since a folder may have a million pictures.
 */
const MAX_SYNC_BYTES = 300_000;

/** Closes the files of iterators that were abandoned before their end. */
const abandonedFiles = new FinalizationRegistry<number>((descriptor) => fs.close(descriptor, ignore));

export interface DiskPath {
  name: string;
  /** The path as the user gave it. */
  path: string;
  /** The same path in a form that stays valid if the working directory changes. */
  absolute: string;
}

/** Converts Node's error. Its message, `ENOENT: no such file or directory, open 'x'`, loses the code and the call. */
export function diskError(thrown: unknown, path: string): TfDataError {
  const problem = thrown instanceof Error ? /^E[A-Z]+: ([^,]+)/.exec(thrown.message)?.[1] : undefined;
  return ioError(problem ? Object.assign(new Error(problem), thrown) : thrown, path);
}

/** `stats` describes the file as it was when the dataset was opened. */
export function diskFile(location: DiskPath, stats: fs.Stats): SourceFile {
  const { name, path } = location;
  let timesOpened = 0;
  const open = (_peek: boolean, mayGrow = false) =>
    openDiskFile(location, stats, timesOpened++ > 0 || stats.size <= MAX_SYNC_BYTES, mayGrow);
  // The size tells files apart whose inode numbers are too large for a number to hold exactly.
  const identity = `${stats.dev} ${stats.ino} ${stats.size}`;
  return { kind: "file", name, path, identity, size: stats.size, readAhead: 1, open };
}

/**
 * A large allocation starts 16 bytes into a page, and the operating system copies from the start of a page. AMD's Zen 3
 * copies five times as slowly when the two offsets are so close, so the buffer starts further in.
 */
function readBuffer(length: number): Uint8Array {
  const padding = 112;
  return new Uint8Array(Buffer.allocUnsafeSlow(padding + length).buffer, padding);
}

function openDiskFile({ path, absolute }: DiskPath, stats: fs.Stats, isQuick: boolean, mayGrow: boolean): OpenFile {
  const { size } = stats;
  /** The buffers are used alternately. The consumer has one while the read ahead fills the other. */
  const buffers: Uint8Array[] = [new Uint8Array(0), new Uint8Array(0)];
  let descriptor: number | undefined;
  let latestRead: Promise<unknown> = Promise.resolve();
  let bytesRequested = 0;
  let calls: typeof ASYNC_CALLS | typeof SYNC_CALLS = ASYNC_CALLS;

  async function checkUnchanged(descriptor: number): Promise<void> {
    const now = await calls.fstat(descriptor);
    if (mayGrow ? now.size < size : now.size !== size)
      throw fileChangedError(path, `it had ${size} bytes, and now has ${now.size}`);
    // Neither sign is enough alone: some network file systems renumber inodes, and `touch` changes no content.
    if (now.ino !== stats.ino && now.mtimeMs !== stats.mtimeMs) throw fileChangedError(path, "it was replaced");
  }

  async function read(offset: number, length: number): Promise<Uint8Array> {
    bytesRequested += length;
    calls = isQuick && bytesRequested <= MAX_SYNC_BYTES ? SYNC_CALLS : ASYNC_CALLS;
    if (descriptor === undefined) {
      descriptor = await calls.open(absolute, "r");
      abandonedFiles.register(buffers, descriptor, buffers);
      await checkUnchanged(descriptor);
    }
    // Asking for one byte past the end shows whether the file has grown.
    const wanted = offset + length === size && !mayGrow ? length + 1 : length;
    buffers.reverse();
    if (buffers[0].length < wanted) buffers[0] = readBuffer(wanted);
    let filled = 0;
    let bytesRead;
    do {
      bytesRead = await calls.read(descriptor, buffers[0], filled, wanted - filled, offset + filled);
      filled += bytesRead;
    } while (bytesRead > 0 && filled < length);
    if (filled !== length) {
      await checkUnchanged(descriptor);
      throw fileChangedError(path, `it does not end at byte ${size}`);
    }
    return buffers[0].subarray(0, length);
  }

  return {
    read: (offset, length) =>
      (latestRead = read(offset, length).catch((thrown) => Promise.reject(diskError(thrown, path)))),
    async close() {
      // If the descriptor were closed during a read, the system could give its number to another file.
      await latestRead.catch(ignore);
      abandonedFiles.unregister(buffers);
      if (descriptor !== undefined) await calls.close(descriptor);
    },
  };
}
