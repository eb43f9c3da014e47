// Node's entry point: the same interface, and paths.
import { brotliModule } from "../generated/core-node.js";
import "./node-host.js";
import { decompressInNode } from "../wasm/decompress-in-node.js";
import { provideModule } from "../wasm/runtime.js";

provideModule(() => decompressInNode(brotliModule()));

export * from "./api.js";
