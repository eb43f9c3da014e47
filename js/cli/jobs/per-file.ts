// Counts, verifies or summarises each file on a thread of its own, and combines the results.
//
// A worker gives up at the first damage, warning or error in the data, and the caller then reads the dataset on one
// thread. So whatever is reported, and in which order, never depends on the number of threads. A fault in a worker
// itself ends the command.
import { type Dataset, type Summary, partitionsOf } from "tfdata-wasm";
import { progressBar } from "../progress.js";
import { type JobsFlags, threadCount } from "./flag.js";
import { inputOf, startPool, workerError } from "./pool.js";
import { type FileResults, type FilesOutcome, type FilesTask } from "./tasks.js";

const PROGRESS_INTERVAL_MS = 100;

/** Returns `undefined` if the dataset must be read on one thread. */
export async function countInParallel(
  dataset: Dataset,
  flags: JobsFlags,
  work: "count" | "verify",
): Promise<number | undefined> {
  const counts = await runOnEachFile(dataset, flags, work);
  return (counts && partitionsOf(dataset)?.mergeCounts(counts)) ?? undefined;
}

/** Returns `undefined` if the dataset must be read on one thread. */
export async function summarizeInParallel(dataset: Dataset, flags: JobsFlags): Promise<Summary | undefined> {
  const partials = await runOnEachFile(dataset, flags, "summary");
  return (partials && partitionsOf(dataset)?.mergeSummaries(partials)) ?? undefined;
}

async function runOnEachFile<Work extends keyof FileResults>(
  dataset: Dataset,
  flags: JobsFlags,
  work: Work,
): Promise<FileResults[Work][] | undefined> {
  const length = partitionsOf(dataset)?.length ?? 1;
  const threads = Math.min(threadCount(dataset, flags), length);
  if (threads < 2) return undefined;

  const input = inputOf(dataset);
  const progress = new Float64Array(new SharedArrayBuffer(2 * length * Float64Array.BYTES_PER_ELEMENT));
  const pool = await startPool(threads);
  const timer = showProgress(dataset, progress);
  const next = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const task: FilesTask = { input, work, next, progress };
  const results = new Array<FileResults[Work]>(length);
  let hasGivenUp = false;
  async function runWorker(): Promise<void> {
    const outcome = (await pool.exec("readFiles", [task])) as FilesOutcome<FileResults[Work]>;
    if (outcome) return outcome.forEach((result, position) => (results[position] = result));
    hasGivenUp = true;
    // This rejects the tasks of the other workers.
    await pool.terminate(true);
  }
  try {
    await Promise.all(Array.from({ length: threads }, runWorker)).catch((error: Error) => {
      if (!hasGivenUp) throw workerError(error);
    });
    return hasGivenUp ? undefined : results;
  } finally {
    clearInterval(timer);
    await pool.terminate(true);
  }
}

function showProgress({ files }: Dataset, progress: Float64Array): NodeJS.Timeout | undefined {
  const draw = progressBar();
  const totalBytes = files.some(({ size }) => size === null)
    ? null
    : files.reduce((sum, { size }) => sum + (size ?? 0), 0);
  const sumOf = (offset: number) => files.reduce((sum, _, position) => sum + progress[2 * position + offset], 0);
  return draw && setInterval(() => draw({ bytes: sumOf(0), elements: sumOf(1), totalBytes }), PROGRESS_INTERVAL_MS);
}
