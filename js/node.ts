// Node's entry point: the same interface, and paths.
import { inflateRawSync } from "node:zlib";
import { packedModule } from "./generated/core-packed.js";
import "./node-host.js";
import { provideModule } from "./wasm/runtime.js";

// Node's own inflate starts several times sooner than the portable one.
provideModule(() => inflateRawSync(Buffer.from(packedModule, "base64")));

export * from "./api.js";
