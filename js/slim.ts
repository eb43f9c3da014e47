// The entry point without the WebAssembly, for runtimes that may not compile bytes.
import { TfDataError, invalidArgument, ioError } from "./errors.js";
import { provideModule } from "./wasm/runtime.js";

export * from "./api.js";

/** `tfdata-wasm/tfdata.wasm`: compiled, as bytes, or as the answer to a `fetch`. */
export type ModuleInput = WebAssembly.Module | ArrayBuffer | ArrayBufferView | Response;

const EXPECTED = "init() takes tfdata-wasm/tfdata.wasm as a WebAssembly.Module, bytes or a Response";

/** Gives the package its WebAssembly. A compiled module or bytes can be used at once; anything else, once awaited. */
export async function init(source: ModuleInput | PromiseLike<ModuleInput>): Promise<void> {
  if (source instanceof WebAssembly.Module) return provideModule(() => source);
  const input = await source;
  const module = input instanceof WebAssembly.Module ? input : await compile(input);
  provideModule(() => module);
}

async function compile(input: ModuleInput): Promise<WebAssembly.Module> {
  if (input instanceof Response && !input.ok) throw ioError(`HTTP ${input.status}`, input.url);
  try {
    return await WebAssembly.compile(input instanceof Response ? await input.arrayBuffer() : (input as BufferSource));
  } catch (cause) {
    throw cause instanceof TfDataError ? cause : invalidArgument(`${EXPECTED}: ${(cause as Error).message}`);
  }
}
