// Reads, decompresses and decodes a dataset on a second thread, while this one selects, summarises or writes.
// The worker runs the same passes that this thread would, so the result is the same.
import { on } from "node:events";
import { MessageChannel } from "node:worker_threads";
import { type Dataset, TfDataError } from "tfdata-wasm";
import type { Pool } from "workerpool";
import type { Pass } from "../../select/types.js";
import { type JobsFlags, threadCount } from "./flag.js";
import { inputOf, startPool, workerError } from "./pool.js";
import { type PassEvent, type PassTask, threadingOf } from "./tasks.js";

/** A pass may start while another one is paused, as when a slice counts its parent. */
const MAX_PASSES_AT_ONCE = 8;

export async function withReadingThread<Result>(
  dataset: Dataset,
  flags: JobsFlags,
  work: () => Promise<Result>,
): Promise<Result> {
  // Passing uncompressed data between threads costs as much as reading it.
  if (threadCount(dataset, flags) < 2 || (!flags.jobs && dataset.compression === "none")) return work();
  const { passes } = threadingOf(dataset);
  const input = inputOf(dataset);
  const pool = await startPool(MAX_PASSES_AT_ONCE);
  passes.substitute = {
    chunks: (pass) => runPass(pool, { input, pass: "chunks" }, pass),
    records: (pass) => runPass(pool, { input, pass: "records" }, pass),
  };
  try {
    return await work();
  } finally {
    passes.substitute = undefined;
    await pool.terminate(true);
  }
}

async function* runPass<Item>(pool: Pool, what: Pick<PassTask, "input" | "pass">, pass: Pass): AsyncGenerator<Item> {
  const { signal, validate, verify } = pass;
  const { port1: port, port2 } = new MessageChannel();
  const task: PassTask = { ...what, validate, verify, port: port2 };
  const failed = new AbortController();
  pool.exec("runPass", [task], { transfer: [port2] }).catch((error: Error) => failed.abort(workerError(error)));
  const stop = AbortSignal.any(signal ? [signal, failed.signal] : [failed.signal]);
  try {
    for await (const [event] of on(port, "message", { signal: stop }) as AsyncIterable<[PassEvent<Item>]>) {
      stop.throwIfAborted();
      if ("isDone" in event) return;
      if ("error" in event) throw new TfDataError(event.error.code, event.error.message, event.error);
      if ("problem" in event) pass.onProblem(event.problem);
      else if ("warning" in event) pass.onWarning(event.warning);
      else {
        port.postMessage(null);
        if (event.progress) pass.onProgress?.(event.progress);
        yield event.item;
      }
    }
  } catch (error) {
    throw stop.aborted ? stop.reason : error;
  } finally {
    port.close();
  }
}
