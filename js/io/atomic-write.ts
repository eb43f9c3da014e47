// Node only: all-or-nothing output. It is written under a hidden name, synced, and then renamed into place.
import type { Stats } from "node:fs";
import fs, { type FileHandle } from "node:fs/promises";
import paths from "node:path";
import url from "node:url";

const { basename, dirname, join, resolve } = paths;

/** Turns a conflict or a system error into what the caller throws, so that this module needs none of the library. */
export interface Failures {
  /** With no `cause`, the path merely exists. */
  exists(path: string, cause?: string): Error;
  io(thrown: unknown, path: string): Error;
}

interface Staged {
  commit(): Promise<void>;
  /** Removes what was written. Never rejects. */
  abort(): Promise<void>;
}

/** The bytes must stay as they are until the next call has settled. Calls never overlap. */
export interface StagedFile extends Staged {
  append(bytes: Uint8Array): Promise<void>;
}

export interface StagedFolder extends Staged {
  /** `path` is relative, with `/` between its parts. */
  append(path: string, bytes: Uint8Array): Promise<void>;
}

/** A record's header. A file gets its first bytes last, so that no reader takes a half-written one for whole. */
const HELD_BYTES = 12;
/** Syncing as it goes lets the disk work meanwhile, where one sync at the end would wait for all of it. */
const SYNC_BYTES = 8 << 20;
/** Further files are opened for each write, to stay far below the usual limits on open files. */
const MAX_OPEN_FILES = 32;

const ignore = () => undefined;
const codeOf = (thrown: unknown) => (thrown as NodeJS.ErrnoException).code ?? "";
const orMissing = (thrown: unknown) => (codeOf(thrown) === "ENOENT" ? undefined : Promise.reject(thrown as Error));

/** How the hidden names beside `name` start. An id and `.partial` or `.replaced` follow. */
function temporaryPrefix(name: string): string {
  return `.${Buffer.byteLength(name) > 200 ? [...name].slice(0, 50).join("") : name}.tfdata-`;
}

/** For a path that is missing: where its data lies, if a writer was killed between its two renames. */
export async function whereLeftAside(path: string): Promise<string | undefined> {
  const { real } = await placeOf(path);
  const names = await fs.readdir(dirname(real));
  const old = names.filter((name) => name.startsWith(temporaryPrefix(basename(real))) && name.endsWith(".replaced"));
  const fresh = old.map((name) => name.replace(/replaced$/, "partial")).filter((name) => names.includes(name));
  const listed = (found: string[]) => found.map((name) => join(dirname(real), name)).join(" and ");
  if (old.length === 0) return undefined;
  return `The old data is whole in ${listed(old)}${fresh.length > 0 ? `, and the new in ${listed(fresh)}` : ""}`;
}

export async function stageFile(target: string | URL, overwrite: boolean, failures: Failures): Promise<StagedFile> {
  const { path, guard } = guarding(target, failures);
  const { real, partial, existing } = await guard(async () => {
    const place = await placeOf(path);
    if (place.existing && !place.existing.isFile())
      throw failures.exists(path, "is not a file, so it is never replaced");
    if (place.existing && !overwrite) throw failures.exists(path);
    await fs.mkdir(dirname(place.real), { recursive: true });
    return place;
  });
  const file = new GrowingFile(await guard(() => fs.open(partial, "wx", existing?.mode)));
  let head: Uint8Array | undefined;
  return {
    append: (bytes) =>
      guard(() => {
        if (head) return file.append(bytes);
        head = new Uint8Array(bytes.subarray(0, HELD_BYTES));
        return file.append(bytes.subarray(head.length), head.length);
      }),
    commit: () =>
      guard(async () => {
        await file.finish(head);
        if (existing) await fs.chmod(partial, existing.mode);
        if (overwrite) await fs.rename(partial, real);
        else if (!(await renameIfFree(partial, real))) throw failures.exists(path);
        await syncFolder(dirname(real));
      }),
    abort: () =>
      file
        .close()
        .then(() => fs.rm(partial, { force: true }))
        .catch(ignore),
  };
}

/** `mayReplace` rejects to keep what is at the path. It is asked at the start, and again just before the rename. */
export async function stageFolder(
  target: string | URL,
  mayReplace: (path: string) => Promise<void>,
  failures: Failures,
): Promise<StagedFolder> {
  const { path, guard } = guarding(target, failures);
  const { real, partial, replaced, existing } = await guard(() => placeOf(path));
  if (existing) await mayReplace(path);
  const firstCreated = await guard(() => fs.mkdir(dirname(real), { recursive: true }));
  await guard(async () => {
    if (existing && existing.dev !== (await fs.stat(dirname(real))).dev) {
      throw failures.exists(path, "is a mount point, which cannot be replaced. Write to a folder inside it");
    }
    await fs.mkdir(partial, { mode: existing && existing.mode | 0o700 });
  });
  const folders = new Set([partial]);
  const files = new Map<string, GrowingFile | null>();
  let latest: GrowingFile | null | undefined;
  let appending = Promise.resolve();

  const append = async (file: string, bytes: Uint8Array) => {
    // One write at a time, since a later file may say that the earlier ones are whole.
    await latest?.written();
    if (!files.has(file)) {
      if (!folders.has(dirname(file))) await fs.mkdir(dirname(file), { recursive: true });
      for (let folder = dirname(file); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
      files.set(file, files.size < MAX_OPEN_FILES ? new GrowingFile(await fs.open(file, "wx")) : null);
    }
    latest = files.get(file);
    await (latest ? latest.append(bytes) : fs.appendFile(file, bytes));
  };
  const commit = async () => {
    await inParallel(files, async ([file, open]) => (open ?? new GrowingFile(await fs.open(file, "r+"))).finish());
    await inParallel(folders, syncFolder);
    const isReplacing = await fs.stat(real).catch(orMissing);
    if (isReplacing) {
      await mayReplace(path);
      await fs.chmod(partial, isReplacing.mode);
      await fs.rename(real, replaced);
    }
    await fs.rename(partial, real).catch(async (thrown: unknown) => {
      if (isReplacing) await fs.rename(replaced, real).catch(ignore);
      throw ["ENOTEMPTY", "EEXIST"].includes(codeOf(thrown)) ? failures.exists(path) : thrown;
    });
    await syncFolder(dirname(real));
    // A `.replaced` folder is always whole, so it loses that name before it loses a file.
    if (isReplacing)
      await fs
        .rename(replaced, partial)
        .then(() => removeFolder(partial))
        .catch(ignore);
  };
  return {
    append: (file, bytes) => (appending = guard(() => append(join(partial, file), bytes))),
    commit: () => guard(commit),
    async abort() {
      await appending.catch(ignore);
      for (const file of files.values()) await file?.close();
      await removeFolder(partial).catch(ignore);
      if (firstCreated) await removeEmptyFolders(dirname(real), firstCreated).catch(ignore);
    },
  };
}

export function localPath(target: string | URL, failures: Failures): string {
  try {
    return typeof target !== "string" || target.startsWith("file://") ? url.fileURLToPath(target) : target;
  } catch (thrown) {
    throw failures.io(thrown, String(target));
  }
}

function guarding(target: string | URL, failures: Failures) {
  const path = localPath(target, failures);
  const guard = <T>(work: () => Promise<T>) =>
    work().catch((thrown: unknown) => Promise.reject(failures.io(thrown, path)));
  return { path, guard };
}

/** A link stays a link: what it points to is what gets replaced. */
async function placeOf(path: string): Promise<{ real: string; partial: string; replaced: string; existing?: Stats }> {
  const existing = await fs.stat(path).catch(orMissing);
  const link = existing ? undefined : await fs.readlink(path).catch(ignore);
  const parent = existing ? "" : ((await fs.realpath(dirname(path)).catch(orMissing)) ?? dirname(path));
  if (link !== undefined) return placeOf(resolve(parent, link));
  const real = existing ? await fs.realpath(path).catch(() => resolve(path)) : resolve(parent, basename(path));
  // Only its spelling leads `missing/../name` to `name`, which the system would not find, and no check has seen.
  if (!existing && (await fs.lstat(real).catch(ignore))) await fs.stat(path);
  const temporary = join(dirname(real), temporaryPrefix(basename(real)) + crypto.randomUUID().slice(-12));
  return { real, partial: `${temporary}.partial`, replaced: `${temporary}.replaced`, existing };
}

/** A hard link fails where the name is taken, which a rename does not; but not every file system has them. */
async function renameIfFree(from: string, to: string): Promise<boolean> {
  try {
    await fs.link(from, to);
  } catch {
    if (await fs.lstat(to).catch(orMissing)) return false;
    await fs.rename(from, to);
  }
  await fs.rm(from, { force: true });
  return true;
}

/** Not every system can sync a folder, and the files' own syncs have reported any fault of the disk. */
async function syncFolder(path: string): Promise<void> {
  const handle = await fs.open(path, "r").catch(ignore);
  await handle?.sync().catch(ignore);
  await handle?.close();
}

/** The files at the top go first, since they are what says that the rest is there. */
async function removeFolder(path: string): Promise<void> {
  for (const entry of await fs.readdir(path, { withFileTypes: true })) {
    if (!entry.isDirectory()) await fs.rm(join(path, entry.name));
  }
  await fs.rm(path, { recursive: true });
}

/** Removes `path` and the folders above it up to `last`, and stops at one that another writer has put something in. */
async function removeEmptyFolders(path: string, last: string): Promise<void> {
  for (let folder = path; folder.length >= last.length; folder = dirname(folder)) await fs.rmdir(folder);
}

async function inParallel<T>(items: Iterable<T>, work: (item: T) => Promise<void>): Promise<void> {
  const shared = Array.from(items).values();
  await Promise.all(
    Array.from({ length: 4 }, async () => {
      for (const item of shared) await work(item);
    }),
  );
}

/** Writes one part while the caller makes the next. A failure shows at the next call. */
class GrowingFile {
  readonly #handle: FileHandle;
  #length = 0;
  #syncedLength = 0;
  #writing = Promise.resolve();
  #syncing = Promise.resolve();
  #isSyncing = false;

  constructor(handle: FileHandle) {
    this.#handle = handle;
  }

  async append(bytes: Uint8Array, position = this.#length): Promise<void> {
    await this.#writing;
    if (!this.#isSyncing && this.#length - this.#syncedLength >= SYNC_BYTES) {
      this.#isSyncing = true;
      this.#syncedLength = this.#length;
      this.#syncing = this.#handle.datasync().then(() => void (this.#isSyncing = false));
      this.#syncing.catch(ignore);
    }
    this.#length = position + bytes.length;
    this.#writing = this.#writeAt(bytes, position);
    this.#writing.catch(ignore);
  }

  written(): Promise<void> {
    return this.#writing;
  }

  async finish(head?: Uint8Array): Promise<void> {
    try {
      await Promise.all([this.#writing, this.#syncing]);
      if (head) await this.#writeAt(head, 0);
      await this.#handle.sync();
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    await this.#writing.catch(ignore);
    await this.#handle.close().catch(ignore);
  }

  /** A write may be short, as when the disk fills up. */
  async #writeAt(bytes: Uint8Array, position: number): Promise<void> {
    for (let done = 0; done < bytes.length;) {
      done += (await this.#handle.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
    }
  }
}
