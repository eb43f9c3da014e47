// Node's entry point: the same interface, and paths.
import { inflateRawSync } from "node:zlib";
import { deflatedModule } from "./generated/core-node.js";
import "./node-host.js";
import { provideModule } from "./wasm/runtime.js";

// Node's own inflate starts several times sooner than the portable entry's Zstandard.
provideModule(() => inflateRawSync(Buffer.from(deflatedModule, "base64")));

export * from "./api.js";
