// Atomic writes for the formats that the library does not write to a path itself.
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { type Failures, stageFile, stageFolder } from "../io/atomic-write.js";
import { usageError, fromSystemError } from "./exit.js";
import type { IsOwn } from "./own-files.js";

export interface Output {
  /** `-` is standard output. */
  path: string;
  overwrite: boolean;
  signal: AbortSignal;
}

const failures: Failures = {
  exists: (path, cause = "already exists. Pass --force to replace it") => usageError(`${path}: ${cause}`),
  io: fromSystemError,
};

/** Commits the output if `work` succeeds. `work` must stop when the signal aborts. */
async function committing<T>(
  staged: { commit(): Promise<void>; abort(): Promise<void> },
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  try {
    const result = await work();
    signal.throwIfAborted();
    await staged.commit();
    return result;
  } catch (error) {
    await staged.abort();
    throw error;
  }
}

export async function writeFileAtomically({ path: out, overwrite, signal }: Output, chunks: AsyncIterable<Uint8Array>) {
  const file = await stageFile(out, overwrite, failures);
  await committing(file, signal, async () => {
    for await (const chunk of chunks) await file.append(chunk);
  });
}

/** An existing folder is replaced only if `isOwn` accepts everything in it, at any depth. */
export async function writeFolderAtomically<T>(
  { path: out, overwrite, signal }: Output,
  isOwn: IsOwn,
  fill: (folder: string) => Promise<T>,
): Promise<T> {
  const mayReplace = async (path: string): Promise<void> => {
    if (!(await stat(path)).isDirectory()) throw failures.exists(path, "is a file, but the output is a folder");
    const unexpected = await findUnexpected(path, isOwn);
    if (unexpected) throw failures.exists(path, `holds ${unexpected}, so it is never replaced. Choose another folder`);
    if (!overwrite && (await readdir(path)).length > 0) throw failures.exists(path);
  };
  const folder = await stageFolder(out, mayReplace, failures);
  return committing(folder, signal, () =>
    fill(folder.temporaryPath).catch((error) => Promise.reject(fromSystemError(error, out))),
  );
}

async function findUnexpected(folder: string, isOwn: IsOwn, prefix = ""): Promise<string | undefined> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = prefix + entry.name;
    if (entry.name === ".DS_Store") continue;
    if (!isOwn(entry, path)) return path;
    const unexpected = entry.isDirectory() && (await findUnexpected(join(folder, entry.name), isOwn, `${path}/`));
    if (unexpected) return unexpected;
  }
  return undefined;
}
