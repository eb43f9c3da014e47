// Atomic writes for the formats that the library does not write to a path itself.
import type { Dirent } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { type Failures, stageFile, stageFolder } from "../io/atomic-write.js";
import { usageError, fromSystemError } from "./exit.js";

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

/** An existing folder is replaced only if `isOwn` accepts all its entries. */
export async function writeFolderAtomically<T>(
  { path: out, overwrite, signal }: Output,
  isOwn: (entry: Dirent) => boolean,
  fill: (folder: string) => Promise<T>,
): Promise<T> {
  const mayReplace = async (path: string): Promise<void> => {
    if (!(await stat(path)).isDirectory()) throw failures.exists(path, "is a file, but the output is a folder");
    const entries = await readdir(path, { withFileTypes: true });
    const unexpected = entries.find((entry) => !isOwn(entry) && entry.name !== ".DS_Store");
    if (unexpected)
      throw failures.exists(path, `holds ${unexpected.name}, so it is never replaced. Choose another folder`);
    if (entries.length > 0 && !overwrite) throw failures.exists(path);
  };
  const folder = await stageFolder(out, mayReplace, failures);
  return committing(folder, signal, () =>
    fill(folder.temporaryPath).catch((error) => Promise.reject(fromSystemError(error, out))),
  );
}
