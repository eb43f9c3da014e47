// Hands the portable code what only Node can do.
import { resolvePath } from "./sources/node-paths.js";
import { providePaths } from "./sources/resolve.js";
import { pathTargets } from "./write/node-targets.js";
import { providePathTargets } from "./write/targets.js";

providePaths(resolvePath);
providePathTargets(pathTargets);
