// Atomic writes for the files that the library does not write to a path itself.
import { type Failures, stageFile } from "../io/atomic-write.js";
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

export async function writeFileAtomically({ path: out, overwrite, signal }: Output, chunks: AsyncIterable<Uint8Array>) {
  const file = await stageFile(out, overwrite, failures);
  try {
    for await (const chunk of chunks) await file.append(chunk);
    signal.throwIfAborted();
    await file.commit();
  } catch (error) {
    await file.abort();
    throw error;
  }
}
