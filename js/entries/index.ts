import { embeddedModule } from "../generated/core-bytes.js";
import { provideModule } from "../wasm/runtime.js";

provideModule(embeddedModule);

export * from "./api.js";
