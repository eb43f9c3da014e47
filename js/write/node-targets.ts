// Node only: paths as the writers' targets.
import { diskError } from "../sources/node-file.js";
import { type Failures, stageFile, stageFolder } from "./node-aside.js";
import { type PathTargets, existsError } from "./targets.js";

const failures: Failures = { exists: existsError, io: diskError };

export const pathTargets: PathTargets = {
  file: (path, overwrite) => stageFile(path, overwrite, failures),
  folder: (path, mayReplace) => stageFolder(path, mayReplace, failures),
};
