// What `select` saves, what a condition costs, and how a shuffle scales.
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { marked, megabytes, milliseconds, printTable, times } from "../harness/report.js";
import { workloadAt } from "../harness/workloads.js";

/** A run is so short that one slow spell of the machine would cover a few. */
const RUNS_PER_ROUND = 4;
const SHUFFLE_MEMORY = 512e6;

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const { path, batchSize } = workloadAt("examples-none");
  const job = { module: "jobs/ours.js", name: "batches" };
  const jobs = {
    all: { ...job, args: [path, batchSize] },
    two: { ...job, args: [path, batchSize, { select: ["int_3", "float_5"] }] },
    condition: { ...job, name: "matches", args: [path, "int_3 < 100000"] },
  };
  const { all, two, condition } = bench.compare(jobs, { rounds: bench.rounds * RUNS_PER_ROUND });
  printTable(
    "Selecting from examples-none",
    ["work", "time", "reading all 20 features", "as fast", "target"],
    Object.entries({
      "reading 2 features": { ...two, target: 2 },
      "counting the matches of a condition on one": { ...condition, target: 1 },
    }).map(([work, { seconds, target }]) => [
      work,
      milliseconds(seconds),
      milliseconds(all.seconds),
      times(all.seconds / seconds, target),
      `${target}×`,
    ]),
  );

  const [records, large] = [readFileSync(path), join(bench.scratch, "large")];
  let written = 0;
  const rows = [5e8, 5e9].map((bytes) => {
    for (; written < bytes; written += records.length) appendFileSync(large, records);
    const { seconds, peakBytes, result } = bench.measure({ ...job, name: "shuffled", args: [large], passes: 1 });
    return [
      megabytes(written),
      Number(result).toLocaleString("en"),
      `${seconds.toFixed(1)} s`,
      marked(megabytes(peakBytes), peakBytes > SHUFFLE_MEMORY),
    ];
  });
  rmSync(large);
  printTable("Shuffling", ["input", "records", "time", "memory (target: 512 MB)"], rows);
}
