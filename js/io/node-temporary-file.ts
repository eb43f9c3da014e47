import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { TfDataError } from "../errors.js";
import type { TemporaryFile } from "./temporary-files.js";

/** The file's name is removed at once, so that nothing is left even if the process is killed. */
export async function createTemporaryFile(): Promise<TemporaryFile> {
  const folder = os.tmpdir();
  const fail = (cause: unknown): never => {
    const advice = "Set TMPDIR to a folder with room for the uncompressed records";
    const problem = `${folder}: a temporary file failed (${(cause as Error).message})`;
    throw new TfDataError("io", problem, { advice, path: folder, cause });
  };
  const name = path.join(folder, `tfdata-${crypto.randomUUID()}`);
  const file = await fs.open(name, "ax+", 0o600).catch(fail);
  await fs.unlink(name).catch(fail);
  return {
    append: (bytes) => file.appendFile(bytes).catch(fail),
    async read(offset, length) {
      const bytes = new Uint8Array(length);
      for (let filled = 0; filled < length;) {
        const { bytesRead } = await file.read(bytes, filled, length - filled, offset + filled).catch(fail);
        filled += bytesRead || fail(new Error("it ends early"));
      }
      return bytes;
    },
    close: () => file.close(),
  };
}
