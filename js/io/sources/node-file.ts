// Node only: a file on disk.
import fs from "node:fs";
import util from "node:util";
import { type TfDataError, ioError } from "../../errors.js";
import { ignore } from "../../promises.js";
import { NO_BYTES, changedError, guarded, readingAhead } from "./readers.js";
import type { ByteReader, SourceFile } from "./types.js";

const read = util.promisify(fs.read);
// Bare descriptors, since a FileHandle that a dropped iterator leaves open makes Node warn or throw.
const POOLED = {
  open: util.promisify(fs.open),
  fstat: util.promisify(fs.fstat),
  read: async (descriptor: number, into: Uint8Array, at: number, length: number, position: number) =>
    (await read(descriptor, into, at, length, position)).bytesRead,
  close: util.promisify(fs.close),
};
const DIRECT = { open: fs.openSync, fstat: fs.fstatSync, read: fs.readSync, close: fs.closeSync };
/**
 * With thousands of shards, each is reopened for a few kilobytes or one snappy block. Such a file is in the system's
 * caches, and four trips to the thread pool would cost many times what the calls do.
 */
const MAX_DIRECT_BYTES = 300_000;
const abandoned = new FinalizationRegistry<number>((descriptor) => fs.close(descriptor, ignore));

/** A place on disk: as the user gave it, and in a form that outlasts a change of the working directory. */
export interface DiskPath {
  name: string;
  path: string;
  absolute: string;
}

/** Node's message without its code and call: `ENOENT: no such file or directory, open 'x'`. */
export function diskError(thrown: unknown, path: string): TfDataError {
  const reason = thrown instanceof Error ? /^E[A-Z]+: ([^,]+)/.exec(thrown.message)?.[1] : undefined;
  return ioError(reason ? Object.assign(new Error(reason), thrown) : thrown, path);
}

export function diskFile(place: DiskPath, listed: fs.Stats): SourceFile {
  let opens = 0;
  return {
    kind: "file",
    name: place.name,
    path: place.path,
    size: listed.size,
    open: (offset, { signal }) => guarded(diskReader(place, listed, offset, opens++ > 0), place.path, signal),
  };
}

/**
 * A large allocation starts 16 bytes into a page. AMD's Zen 3 copies five times as slowly when the target lies so little
 * ahead of the source, which for a read is the start of a page.
 */
function readBuffer(length: number): Uint8Array {
  const lead = 112;
  return new Uint8Array(Buffer.allocUnsafeSlow(lead + length).buffer, lead);
}

function diskReader({ path, absolute }: DiskPath, listed: fs.Stats, offset: number, reopened: boolean): ByteReader {
  const { size } = listed;
  /** Filled in turn: the caller holds one while the next piece arrives in the other. */
  const buffers = [NO_BYTES, NO_BYTES];
  let descriptor: number | undefined;
  let latest: Promise<unknown> = Promise.resolve();
  let closed = false;
  let calls: typeof POOLED | typeof DIRECT = POOLED;

  async function checkUnchanged(opened: number): Promise<void> {
    const now = await calls.fstat(opened);
    if (now.size !== size) throw changedError(path, `it had ${size} bytes, and now has ${now.size}`);
    // Some network file systems renumber files, and `touch` changes no content: only both together tell.
    if (now.ino !== listed.ino && now.mtimeMs !== listed.mtimeMs) throw changedError(path, "it was replaced");
  }

  async function fill(position: number, length: number): Promise<Uint8Array> {
    if (closed) return NO_BYTES;
    calls = reopened && position + length - offset <= MAX_DIRECT_BYTES ? DIRECT : POOLED;
    if (descriptor === undefined) {
      descriptor = await calls.open(absolute, "r");
      abandoned.register(buffers, descriptor, buffers);
      await checkUnchanged(descriptor);
    }
    // Asking for a byte past the end shows whether the file has grown.
    const wanted = position + length === size ? length + 1 : length;
    buffers.reverse();
    if (buffers[0].length < wanted) buffers[0] = readBuffer(wanted);
    let filled = 0;
    let bytesRead;
    do {
      bytesRead = await calls.read(descriptor, buffers[0], filled, wanted - filled, position + filled);
      filled += bytesRead;
    } while (bytesRead > 0 && filled < length);
    if (filled !== length) {
      await checkUnchanged(descriptor);
      throw changedError(path, `it does not end at byte ${size}`);
    }
    return buffers[0].subarray(0, length);
  }

  const readAt = (position: number, length: number) =>
    (latest = fill(position, length).catch((thrown) => Promise.reject(diskError(thrown, path))));

  return {
    read: size === 0 ? () => readAt(0, 0) : readingAhead(readAt, offset, size),
    async close() {
      closed = true;
      // A read in flight must not find its descriptor given to another file.
      await latest.catch(ignore);
      abandoned.unregister(buffers);
      if (descriptor !== undefined) await calls.close(descriptor);
    },
  };
}
