// The entry point for the user's own message types. It has its own WebAssembly module, with the compiler.
import { embeddedModule } from "../generated/schema-bytes.js";
import { restoreTypes } from "../schema/define.js";
import { provideModule } from "../wasm/runtime.js";

provideModule(embeddedModule, restoreTypes);

export type { Schema } from "../schema/define.js";
export { type SchemaOptions, type SchemaSource, loadSchema } from "../schema/load.js";
