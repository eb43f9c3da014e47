// The JavaScript functions that the engine calls, for what only JavaScript can compute.
import type { Problem, Warning } from "../errors.js";
import { ignore, untilAborted } from "../promises.js";
import type { EngineBatch } from "../values/columns.js";
import { ValueWriter } from "../values/value-writer.js";

/** What a function knows of the job that calls it. */
export interface CallContext {
  skipsDamage?: boolean;
  signal?: AbortSignal;
  onProblem?: (problem: Problem) => void;
  onWarning?: (warning: Warning) => void;
}

/** A function as one job sees it. */
export interface StartedFunction {
  /** Writes a value for each row. `position` is the number of rows that it has been asked about in this pass. */
  call(out: ValueWriter, position: number, batch: EngineBatch): void | Promise<void>;
  close?(): Promise<unknown>;
}

export type HostFunction = (context: CallContext) => StartedFunction;
export type HostFunctions = ReadonlyMap<number, HostFunction>;

let nextId = 0;

/** Returns the number by which the engine calls the function, and a copy of `functions` that has it. */
export function addFunction(functions: HostFunctions, added: HostFunction): [number, HostFunctions] {
  const id = nextId++;
  return [id, new Map(functions).set(id, added)];
}

/** The calls of one job. */
export class HostCalls {
  /** What a function has thrown. The engine first delivers the rows before it, and then fails. */
  failure: { thrown: unknown } | undefined;
  readonly #context: CallContext & { functions?: HostFunctions };
  readonly #started = new Map<number, StartedFunction>();
  #out: ValueWriter | undefined;

  constructor(context: CallContext & { functions?: HostFunctions }) {
    this.#context = context;
  }

  /** Returns `undefined` if the function fails. */
  async call(id: number, position: number, batch: EngineBatch = { size: 0 }): Promise<ValueWriter | undefined> {
    const { functions, signal } = this.#context;
    const started = this.#started.get(id) ?? functions!.get(id)!(this.#context);
    this.#started.set(id, started);
    const out = (this.#out ??= new ValueWriter());
    out.clear();
    try {
      await untilAborted(Promise.resolve(started.call(out, position, batch)), signal);
      return out;
    } catch (thrown) {
      signal?.throwIfAborted();
      this.failure = { thrown };
      return undefined;
    }
  }

  /** An abort does not wait for a function that hangs. */
  async close(): Promise<void> {
    const closed = Promise.all(Array.from(this.#started.values(), async (started) => started.close?.()));
    await untilAborted(closed, this.#context.signal).catch(ignore);
  }
}
