// Counts, verifies or summarises each file on a thread of its own, and combines the results.
//
// A worker gives up at the first damage, warning or error in the data, and the caller then reads the dataset on one
// thread. So whatever is reported, and in which order, never depends on the number of threads. A fault in a worker
// itself ends the command.
import type { Dataset, Summary } from "tfdata-wasm";
import { mergeTotals } from "../../summary/merge.js";
import { summaryOf } from "../../summary/totals.js";
import { progressBar } from "../progress.js";
import { type JobsFlags, threadCount } from "./flag.js";
import { inputOf, startPool, workerError } from "./pool.js";
import { type FileResults, type FilesOutcome, type FilesTask, threadingOf } from "./tasks.js";

const PROGRESS_INTERVAL_MS = 100;

/** Returns `undefined` if the dataset must be read on one thread. */
export async function countInParallel(
  dataset: Dataset,
  flags: JobsFlags,
  work: "count" | "verify",
): Promise<number | undefined> {
  const results = await runOnEachFile(dataset, flags, work);
  return results && totalCount(results);
}

/** Returns `undefined` if the dataset must be read on one thread. */
export async function summarizeInParallel(dataset: Dataset, flags: JobsFlags): Promise<Summary | undefined> {
  const parts = await runOnEachFile(dataset, flags, "summary");
  if (!parts) return undefined;
  const { slotOf, indexOf } = interleaving(
    threadingOf(dataset).shards ?? [],
    parts.map(({ count }) => count),
  );
  // An index takes a look at every shard, so it is found only for the extremes that remain after merging.
  const merged = mergeTotals(parts, slotOf);
  const totals = merged && mergeTotals([merged], (_, slot) => indexOf(slot));
  return totals && summaryOf(totals);
}

const totalCount = (results: { count: number }[]): number => results.reduce((sum, { count }) => sum + count, 0);

async function runOnEachFile<Work extends keyof FileResults>(
  dataset: Dataset,
  flags: JobsFlags,
  work: Work,
): Promise<FileResults[Work][] | undefined> {
  const { files } = dataset;
  const { shards, total } = threadingOf(dataset);
  const threads = Math.min(threadCount(dataset, flags), files.length);
  if (threads < 2 || !shards) return undefined;

  const input = inputOf(dataset);
  const progress = new Float64Array(new SharedArrayBuffer(2 * files.length * Float64Array.BYTES_PER_ELEMENT));
  const pool = await startPool(threads);
  const timer = showProgress(dataset, progress);
  const next = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const task: FilesTask = { input, work, next, progress };
  const results = new Array<FileResults[Work]>(files.length);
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
    return !hasGivenUp && (total == null || total === totalCount(results)) ? results : undefined;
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

/**
 * A pass takes one element from each shard in turn, and reads a shard's files one after another. An element's slot is
 * the index that it would have if no shard ever ended, so slots are in the same order as indexes.
 */
function interleaving(filesPerShard: number[], counts: number[]) {
  const starts: { shard: number; start: number }[] = [];
  const shardCounts = filesPerShard.map((files, shard) => {
    let start = 0;
    for (let file = 0; file < files; file++) start += counts[starts.push({ shard, start }) - 1];
    return start;
  });
  const shards = shardCounts.length;
  return {
    slotOf: (file: number, element: number): number => (starts[file].start + element) * shards + starts[file].shard,
    indexOf: (slot: number): number => {
      const [turn, shard] = [Math.floor(slot / shards), slot % shards];
      return shardCounts.reduce((index, count, other) => index + Math.min(count, other < shard ? turn + 1 : turn), 0);
    },
  };
}
