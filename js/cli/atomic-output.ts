// All-or-nothing output for what the library's writers do not write themselves.
import { readdir, stat } from "node:fs/promises";
import { type Failures, stageFile, stageFolder } from "../io/destinations/atomic-write.js";
import { CommandError, WRONG_USAGE, fromSystemError } from "./exit.js";

export interface Target {
  out: string;
  overwrite: boolean;
  signal: AbortSignal;
}

const failures: Failures = {
  exists: (path, cause = "already exists. Pass --force to replace it") =>
    new CommandError(WRONG_USAGE, `${path}: ${cause}`),
  io: fromSystemError,
};

/** `work` must end when the target's signal aborts. */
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

export async function writeFileWhole({ out, overwrite, signal }: Target, chunks: AsyncIterable<Uint8Array>) {
  const file = await stageFile(out, overwrite, failures);
  await committing(file, signal, async () => {
    for await (const chunk of chunks) await file.append(chunk);
  });
}

/** Replaces a folder only if all its files' names match `ownNames`. */
export async function writeFolderWhole<T>(
  { out, overwrite, signal }: Target,
  ownNames: RegExp,
  fill: (folder: string) => Promise<T>,
): Promise<T> {
  const mayReplace = async (path: string): Promise<void> => {
    if (!(await stat(path)).isDirectory()) throw failures.exists(path, "is a file, but the output is a folder");
    const entries = await readdir(path, { withFileTypes: true });
    const stranger = entries.find(
      (entry) => !entry.isFile() || !(ownNames.test(entry.name) || entry.name === ".DS_Store"),
    );
    if (stranger) throw failures.exists(path, `holds ${stranger.name}, so it is never replaced. Choose another folder`);
    if (entries.length > 0 && !overwrite) throw failures.exists(path);
  };
  const folder = await stageFolder(out, mayReplace, failures);
  return committing(folder, signal, () =>
    fill(folder.aside).catch((error) => Promise.reject(fromSystemError(error, out))),
  );
}
