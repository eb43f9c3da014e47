// The worker threads that the host offers. Only Node's entry points provide any.
import type { FromWorker, Recipe, ToWorker } from "./messages.js";

/** One job's line to one worker. */
export interface Connection {
  /** The message's bytes move to the worker. */
  send(message: ToWorker): void;
  /** Says whether the process must wait for the worker. */
  keepAlive(isWaiting: boolean): void;
  close(): void;
}

export interface Workers {
  cores(): number;
  /** Starts the worker with this number, unless it runs already, and has it open the dataset. */
  connect(worker: number, recipe: Recipe, receive: (message: FromWorker) => void): Connection;
}

export let workers: Workers | undefined;

export function provideWorkers(provided: Workers): void {
  workers = provided;
}
