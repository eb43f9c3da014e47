// The message types alone, in Node.
import { brotliModule } from "../generated/message-types-node.js";
import { decompressInNode } from "../wasm/decompress-in-node.js";
import { provideModule } from "../wasm/runtime.js";

provideModule(() => decompressInNode(brotliModule()));

export * from "./message-api.js";
