// The entry point without the WebAssembly, for runtimes that may not compile bytes.
import { invalidArgument, ioError } from "../errors.js";
import { provideModule } from "../wasm/runtime.js";
import type { WasmModule } from "../host-types.js";

export * from "./api.js";

/** `tfdata-wasm/tfdata.wasm`: compiled, as bytes, or as the answer to a `fetch`. */
export type ModuleInput = WasmModule | ArrayBuffer | ArrayBufferView | Response;

const EXPECTED = "init() takes tfdata-wasm/tfdata.wasm, as a WebAssembly.Module, bytes or a Response";
/** What the module imports its glue from, which tells it from any other. */
const GLUE = "./core_bg.js";

/** Gives the package its WebAssembly. A compiled module can be used at once; anything else, once this resolves. */
export async function init(source: ModuleInput | PromiseLike<ModuleInput>): Promise<void> {
  const module = source instanceof WebAssembly.Module ? source : await compile(await load(source));
  if (!WebAssembly.Module.imports(module).some((imported) => imported.module === GLUE)) {
    throw invalidArgument(`${EXPECTED}, but this is another module`);
  }
  provideModule(() => module);
}

async function load(source: unknown): Promise<unknown> {
  try {
    const input = await source;
    if (!(input instanceof Response)) return input;
    if (!input.ok) throw ioError(`HTTP ${input.status}`, input.url);
    return await input.arrayBuffer();
  } catch (cause) {
    throw ioError(cause);
  }
}

async function compile(input: unknown): Promise<WebAssembly.Module> {
  if (input instanceof WebAssembly.Module) return input;
  return WebAssembly.compile(input as BufferSource).catch((cause: Error) => {
    throw invalidArgument(`${EXPECTED}: ${cause.message}`);
  });
}
