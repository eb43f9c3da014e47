// The page's side of a worker.
import { type Remote, wrap } from "comlink";
import type { WorkerApi } from "./main.js";

export type Reader = Remote<WorkerApi>;

/** Aborting ends the worker, which stops its reading at once and returns its memory. Its calls then never settle. */
export async function startReader(signal: AbortSignal): Promise<Reader> {
  signal.throwIfAborted();
  const worker = new Worker("worker.js", { type: "module" });
  signal.addEventListener("abort", () => worker.terminate());
  const reader = wrap<WorkerApi>(worker);
  await new Promise((resolve, reject) => {
    worker.onerror = () => reject(new Error("The viewer could not load its own worker.js. Is its server still up?"));
    reader.ready().then(resolve, reject);
  });
  return reader;
}
