// Starts the WebAssembly on first use, and again after a trap.
import { type Problem, TfDataError, knownPlace } from "../errors.js";
import { __wbg_reset_state, initSync } from "../generated/core.js";

type ModuleSource = () => BufferSource | WebAssembly.Module;

let moduleSource: ModuleSource | undefined;
let memory: WebAssembly.Memory | undefined;
let bytes = new Uint8Array(0);
let generation = 0;

/** Each entry point says where the module comes from. */
export function provideModule(source: ModuleSource): void {
  moduleSource = source;
}

function start(): WebAssembly.Memory {
  if (!moduleSource) {
    throw new TfDataError("invalid-argument", "tfdata-wasm/slim has no WebAssembly yet: call init() first");
  }
  bytes = new Uint8Array(0);
  return initSync({ module: moduleSource() }).memory;
}

/** Every call into WebAssembly goes through here, so that all it throws is a `TfDataError`. */
export function callWasm<T>(action: () => T): T {
  try {
    memory ??= start();
    return action();
  } catch (thrown) {
    throw toTfDataError(thrown);
  }
}

/** Turns what a call threw into a `TfDataError`. After a trap the instance is unusable, so it is replaced. */
export function toTfDataError(thrown: unknown): TfDataError {
  if (thrown instanceof TfDataError) return thrown;
  if (!(thrown instanceof Error)) {
    const problem = toProblem(thrown);
    return new TfDataError(problem.code, problem.message, problem);
  }
  if (memory && (thrown instanceof WebAssembly.RuntimeError || thrown instanceof RangeError)) {
    __wbg_reset_state();
    generation++;
    memory = start();
  }
  return new TfDataError("internal", `a fault in tfdata-wasm: ${thrown.message}`, { cause: thrown });
}

/** Reads an error that Rust threw or reported. */
export function toProblem(fromRust: unknown): Problem {
  const { code, message, ...place } = fromRust as Problem;
  return { code, message, ...knownPlace(place) };
}

/** WebAssembly's memory. Any call may grow it and so empty this view: take it anew after each. */
export function wasmBytes(): Uint8Array<ArrayBuffer> {
  if (bytes.length === 0) bytes = new Uint8Array((memory ??= start()).buffer);
  return bytes;
}

/** Owns an object inside WebAssembly, which a trap in any call takes with it. */
export class Handle<T extends { free(): void }> {
  #object: T | undefined;
  readonly #generation: number;

  constructor(create: () => T) {
    this.#object = callWasm(create);
    this.#generation = generation;
  }

  get alive(): boolean {
    return this.#object !== undefined && this.#generation === generation;
  }

  use<R>(action: (object: T) => R): R {
    if (!this.alive) throw new TfDataError("internal", "a fault in another call ended this one: try it again");
    return callWasm(() => action(this.#object as T));
  }

  /** May be called twice. An object from before a trap is never freed, which would corrupt the new instance. */
  free(): void {
    if (this.alive) this.use((object) => object.free());
    this.#object = undefined;
  }
}
