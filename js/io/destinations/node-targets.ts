// Node only: paths as the writers' targets.
import paths from "node:path";
import { diskError } from "../sources/node-file.js";
import { type Failures, localPath, stageFile, stageFolder } from "../atomic-write.js";
import { existsError } from "./replace.js";
import type { PathTargets } from "./targets.js";

const failures: Failures = { exists: existsError, io: diskError };

export const pathTargets: PathTargets = {
  file: async (path, overwrite) => ({ ...(await stageFile(path, overwrite, failures)), borrows: true }),
  async folder(target, subfolder, mayReplace) {
    // `join` would also resolve `..`, which after a link leads elsewhere.
    const path = subfolder ? localPath(target, failures).replace(/[/\\]*$/, paths.sep) + subfolder : target;
    return { ...(await stageFolder(path, mayReplace, failures)), borrows: true };
  },
  name: (target) => paths.basename(paths.resolve(localPath(target, failures))),
};
