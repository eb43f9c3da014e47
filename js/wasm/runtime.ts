// The entry point's own WebAssembly module. It is the core, unless scripts/build/contents.js names another.
import { TfDataError } from "../errors.js";
import { __wbg_reset_state, initSync } from "../generated/core.js";
import { Instance, type ModuleSource } from "./instance.js";

export { toProblem } from "./instance.js";

let moduleSource: ModuleSource = () => {
  throw new TfDataError("invalid-argument", "tfdata-wasm/slim has no WebAssembly yet: call init() first");
};

const core = new Instance({ initSync, reset: __wbg_reset_state }, () => moduleSource());

export function provideModule(source: ModuleSource, afterRestart?: () => void): void {
  moduleSource = source;
  core.afterRestart = afterRestart;
}

export function compiledCore(): WebAssembly.Module {
  return core.module;
}

/** Every call into WebAssembly goes through here, so that all it throws is a `TfDataError`. */
export function callWasm<T>(action: () => T): T {
  return core.call(action);
}

/** Turns what a call threw into a `TfDataError`. After a trap the instance is unusable, so it is replaced. */
export function toTfDataError(thrown: unknown): TfDataError {
  return core.toTfDataError(thrown);
}

/** WebAssembly's memory. Any call may grow it and so empty this view: take it anew after each. */
export function wasmBytes(): Uint8Array<ArrayBuffer> {
  return core.bytes();
}

/** Owns an object inside WebAssembly, which a trap in any call takes with it. */
export class Handle<T extends { free(): void }> {
  #object: T | undefined;
  readonly #generation: number;

  constructor(create: () => T) {
    this.#object = callWasm(create);
    this.#generation = core.generation;
  }

  get alive(): boolean {
    return this.#object !== undefined && this.#generation === core.generation;
  }

  use<R>(action: (object: T) => R): R {
    if (!this.alive) throw new TfDataError("internal", "a fault in another call ended this one: try it again");
    return callWasm(() => action(this.#object as T));
  }

  /** A handle of an object that is made from this one. */
  derive<U extends { free(): void }>(make: (object: T) => U): Handle<U> {
    return new Handle(() => this.use(make));
  }

  /** May be called twice. An object from before a trap is never freed, which would corrupt the new instance. */
  free(): void {
    if (this.alive) this.use((object) => object.free());
    this.#object = undefined;
  }
}
