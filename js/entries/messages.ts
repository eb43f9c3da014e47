// The entry point with the message types alone. The build gives it a WebAssembly module that has nothing else.
import { embeddedModule } from "../generated/message-types-bytes.js";
import { provideModule } from "../wasm/runtime.js";

provideModule(embeddedModule);

export * from "./message-api.js";
