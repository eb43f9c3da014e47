// The module that the reader and the writer each have an instance of.
import { embeddedModule } from "../generated/parquet-bytes.js";

let compiled: WebAssembly.Module | undefined;

export function compiledModule(): WebAssembly.Module {
  return (compiled ??= new WebAssembly.Module(embeddedModule()));
}
