// Node only: paths as the writers' targets.
import { diskError } from "../sources/node-file.js";
import { type Failures, stageFile, stageFolder } from "../atomic-write.js";
import { existsError } from "./replace.js";
import type { PathTargets } from "./targets.js";

const failures: Failures = { exists: existsError, io: diskError };

export const pathTargets: PathTargets = {
  file: async (path, overwrite) => ({ ...(await stageFile(path, overwrite, failures)), borrows: true }),
  folder: async (path, mayReplace) => ({ ...(await stageFolder(path, mayReplace, failures)), borrows: true }),
};
