import { fileURLToPath } from "node:url";
import type { Dataset } from "tfdata-wasm";
import type { Pool } from "workerpool";
import { BAD_INPUT, CommandError } from "../exit.js";
import { openingOf } from "../input.js";
import { type Input, describeFiles } from "./tasks.js";

/** The caller must terminate the pool. */
export async function startPool(threads: number): Promise<Pool> {
  const { default: workerpool } = await import("workerpool");
  const script = fileURLToPath(new URL("cli-worker.js", import.meta.url));
  return workerpool.pool(script, { maxWorkers: threads, workerType: "thread" });
}

export function inputOf(dataset: Dataset): Input {
  return { ...openingOf(dataset), files: describeFiles(dataset) };
}

/** Describes an error that a worker threw, or the end of its thread. */
export function workerError({ message }: Error): CommandError {
  const [cause] = message.split("\n");
  return new CommandError(BAD_INPUT, `a worker thread failed: ${cause}. Pass --jobs 1 to read without threads`);
}
