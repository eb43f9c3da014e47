// Counts, verifies or summarises each file on a thread of its own, and combines the results.
//
// A worker gives up at the first error, damage or warning, and the caller then reads the dataset on one thread. So
// whatever is reported, and in which order, never depends on the number of threads.
import type { Dataset, Summary } from "tfdata-wasm";
import { mergeTotals } from "../../summary/merge.js";
import { summaryOf } from "../../summary/totals.js";
import { progressBar } from "../progress.js";
import { type JobsFlags, threadCount } from "./flag.js";
import { inputOf, startPool } from "./pool.js";
import { type FileResults, type FileTask, threadingOf } from "./tasks.js";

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
  const totals =
    parts &&
    mergeTotals(
      parts,
      indexInDataset(
        threadingOf(dataset).shards ?? [],
        parts.map(({ count }) => count),
      ),
    );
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
  const results: FileResults[Work][] = [];
  let next = 0;
  // A task holds the list of all files, so tasks are made only as they are needed.
  async function runTasks(): Promise<void> {
    while (next < files.length) {
      const task: FileTask = { input, work, position: next++, progress };
      results[task.position] = (await pool.exec("readFile", [task])) as FileResults[Work];
    }
  }
  try {
    await Promise.all(Array.from({ length: threads }, runTasks));
    return total == null || total === totalCount(results) ? results : undefined;
  } catch {
    return undefined;
  } finally {
    next = files.length;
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

/** A pass takes one element from each shard in turn, and reads a shard's files one after another. */
function indexInDataset(filesPerShard: number[], counts: number[]): (file: number, element: number) => number {
  const starts: { shard: number; start: number }[] = [];
  const shardCounts = filesPerShard.map((files, shard) => {
    let start = 0;
    for (let file = 0; file < files; file++) start += counts[starts.push({ shard, start }) - 1];
    return start;
  });
  return (file, element) => {
    const { shard, start } = starts[file];
    const turn = start + element;
    return shardCounts.reduce((index, count, other) => index + Math.min(count, other < shard ? turn + 1 : turn), 0);
  };
}
