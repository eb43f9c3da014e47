// Node's entry point: the same interface, and paths.
import { inflateRawSync } from "node:zlib";
import { packedModule } from "./generated/core-packed.js";
import { resolvePath } from "./sources/node-paths.js";
import { providePaths } from "./sources/resolve.js";
import { provideModule } from "./wasm/runtime.js";
import { pathTargets } from "./write/node-targets.js";
import { providePathTargets } from "./write/targets.js";

// Node's own inflate starts several times sooner than the portable one.
provideModule(() => inflateRawSync(Buffer.from(packedModule, "base64")));
providePaths(resolvePath);
providePathTargets(pathTargets);

export * from "./api.js";
