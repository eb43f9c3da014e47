// Hands the portable code what only Node can do.
import { provideAllocator } from "./dataset/large-columns.js";
import { resolvePath } from "./sources/node-paths.js";
import { providePaths } from "./sources/resolve.js";
import { pathTargets } from "./write/node-targets.js";
import { providePathTargets } from "./write/targets.js";

provideAllocator((length) => new Uint8Array(Buffer.allocUnsafeSlow(length).buffer));
providePaths(resolvePath);
providePathTargets(pathTargets);
