// The user's own message types in Node, which adds paths.
import { brotliModule } from "../generated/schema-node.js";
import { restoreTypes } from "../schema/define.js";
import { provideSchemaFiles } from "../schema/load.js";
import { filesAtPaths } from "../schema/node-files.js";
import { decompressInNode } from "../wasm/decompress-in-node.js";
import { provideModule } from "../wasm/runtime.js";

provideModule(() => decompressInNode(brotliModule()), restoreTypes);
provideSchemaFiles(filesAtPaths);

export { loadSchema } from "../schema/load.js";
