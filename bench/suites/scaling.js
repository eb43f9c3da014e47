// Ten times the input should cost about ten times the time, and the same memory.
import { join } from "node:path";
import { milliseconds, peak, printTable, times } from "../harness/report.js";
import { workloadAt } from "../harness/workloads.js";
import { writeBomb, writeShards } from "../jobs/scaling.js";

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const examples = workloadAt("examples-none").path;
  /** @type {(source: unknown, options?: object) => import("../harness/bench.js").Job} */
  const reading = (source, options) => ({
    module: "jobs/ours.js",
    name: "batches",
    args: [source, 1024, options ?? {}],
  });

  const shards = (/** @type {boolean} */ gzipped) => (/** @type {number} */ scale) => {
    const folder = join(bench.scratch, `shards-${scale}-${gzipped}`);
    writeShards(folder, 200 * scale, gzipped);
    return reading(folder, { order: "interleaved" });
  };

  /** @type {Record<string, (scale: number) => import("../harness/bench.js").Job>} */
  const inputs = {
    "Examples, 0.2 and 2 million": (scale) => reading(Array(scale).fill(examples)),
    "a stream, 0.5 and 5 GB": (scale) => ({ module: "jobs/scaling.js", name: "stream", args: [500 * scale] }),
    "a gzip bomb, 0.3 and 3 GB decompressed"(scale) {
      const path = join(bench.scratch, `bomb-${scale}`);
      writeBomb(path, 3 * scale);
      return reading(path);
    },
    "interleaved shards, 200 and 2,000": shards(false),
    "the same, gzipped": shards(true),
  };

  const rows = Object.entries(inputs).map(([label, jobAt]) => {
    const jobs = { small: { ...jobAt(1), passes: 1 }, large: { ...jobAt(10), passes: 1 } };
    const { small, large } = bench.compare(jobs, { rounds: Math.min(bench.rounds, 2) });
    if (large.result !== 10 * Number(small.result)) throw new Error(`${label}: ${small.result}, then ${large.result}`);
    const seconds = [small.seconds, large.seconds];
    return [
      label,
      ...seconds.map(milliseconds),
      times(seconds[1] / seconds[0]),
      peak(small.peakBytes),
      peak(large.peakBytes),
    ];
  });
  printTable("Scaling", ["input", "time", "at ten times", "ratio", "memory", "at ten times"], rows);
}
