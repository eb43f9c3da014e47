// Starts a WebAssembly module on first use, and again after a trap.
import { type Problem, TfDataError, definedDetails } from "../errors.js";

export type ModuleSource = () => BufferSource | WebAssembly.Module;

/** From the module's generated glue. */
interface Glue {
  initSync(options: { module: ReturnType<ModuleSource> }): { memory: WebAssembly.Memory };
  reset(): void;
}

const CANNOT_COMPILE =
  "WebAssembly cannot be compiled here: on a page, add 'wasm-unsafe-eval' to the script-src of its content security " +
  "policy; in a runtime that forbids it, use tfdata-wasm/slim";

export class Instance {
  /** How many traps there have been. Each ends all that lived in the memory. */
  generation = 0;
  /** Restores what the memory held before a trap. */
  afterRestart: (() => void) | undefined;
  readonly #glue: Glue;
  readonly #source: ModuleSource;
  #memory: WebAssembly.Memory | undefined;
  #module: WebAssembly.Module | undefined;
  #bytes = new Uint8Array(0);

  constructor(glue: Glue, source: ModuleSource) {
    this.#glue = glue;
    this.#source = source;
  }

  #start(): WebAssembly.Memory {
    this.#bytes = new Uint8Array(0);
    const source = this.#source();
    this.#module = source instanceof WebAssembly.Module ? source : new WebAssembly.Module(source as BufferSource);
    return this.#glue.initSync({ module: this.#module }).memory;
  }

  /** Another thread can start it without compiling it again. */
  get module(): WebAssembly.Module {
    return this.call(() => this.#module!);
  }

  call<T>(action: () => T): T {
    try {
      this.#memory ??= this.#start();
      return action();
    } catch (thrown) {
      throw this.toTfDataError(thrown);
    }
  }

  toTfDataError(thrown: unknown): TfDataError {
    if (thrown instanceof TfDataError) return thrown;
    if (!(thrown instanceof Error)) {
      const problem = toProblem(thrown);
      return new TfDataError(problem.code, problem.message, problem);
    }
    if (thrown instanceof WebAssembly.CompileError) {
      return new TfDataError("unsupported", `${CANNOT_COMPILE} (${thrown.message})`, { cause: thrown });
    }
    if (this.#memory && (thrown instanceof WebAssembly.RuntimeError || thrown instanceof RangeError)) {
      this.#glue.reset();
      this.generation++;
      this.#memory = this.#start();
      this.afterRestart?.();
    }
    return new TfDataError("internal", `a fault in tfdata-wasm: ${thrown.message}`, { cause: thrown });
  }

  bytes(): Uint8Array<ArrayBuffer> {
    if (this.#bytes.length === 0) this.#bytes = new Uint8Array((this.#memory ??= this.#start()).buffer);
    return this.#bytes;
  }
}

/** Reads an error that Rust threw or reported. */
export function toProblem(fromRust: unknown): Problem {
  const { code, message, element, ...details } = fromRust as Problem & { element?: number };
  return { code, message, ...definedDetails({ ...details, record: details.record ?? element }) };
}
