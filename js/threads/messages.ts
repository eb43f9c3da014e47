// What a job and its worker threads say to each other. The tasks and their output are bytes that only the engine reads.
import type { Warning } from "../errors.js";

/** How a worker makes the same dataset. Everything in it can be cloned. */
export interface Recipe {
  source: string | string[];
  /** The options of `open()`, with the names of the plug-ins as `formats`. */
  options: { formats?: string[] };
  /** The methods to call in turn. A split also has the name of the part. */
  steps: Step[];
  /** Describes the files. The engine knows them by number, so a worker must find exactly the same. */
  files: string;
}

export type Step = [method: string, args: unknown[], part?: string];

export type ToWorker =
  | { kind: "task"; task: number; bytes: Uint8Array }
  /** The job has taken this many bytes of the task's output, which makes room for more. */
  | { kind: "taken"; task: number; bytes: number }
  | { kind: "stop" };

export type FromWorker =
  | { kind: "output"; task: number; bytes: Uint8Array }
  | { kind: "progress"; task: number; bytes: number }
  | { kind: "end"; task: number }
  | { kind: "wait"; warning: Warning }
  /** It is a fault in the program, and not in the data. */
  | { kind: "fault"; message: string };

/** A task waits while this much of its output has not been taken. */
export const MAX_BYTES_AHEAD = 40 << 20;
