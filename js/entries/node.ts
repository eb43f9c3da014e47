// Node's entry point: the same interface, and paths.
import zlib from "node:zlib";
import { brotliModule } from "../generated/core-node.js";
import "./node-host.js";
import { provideModule } from "../wasm/runtime.js";

// Node's own Brotli starts several times sooner than the portable entry's LZMA. One chunk holds it all.
provideModule(() => zlib.brotliDecompressSync(Buffer.from(brotliModule, "base64"), { chunkSize: 1 << 20 }));

export * from "./api.js";
