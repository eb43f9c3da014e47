// The build puts this in place of "tfdata-wasm". The command is never bundled again, so it can read the module from its
// file, and need not decompress an inlined copy at every start.
import { readFileSync } from "node:fs";
import { init } from "tfdata-wasm/slim";

void init(new WebAssembly.Module(readFileSync(new URL(import.meta.resolve("tfdata-wasm/tfdata.wasm")))));

export * from "tfdata-wasm/slim";
