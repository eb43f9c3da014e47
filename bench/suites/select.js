// What `select` saves.
import { milliseconds, printTable, times } from "../harness/report.js";
import { workloadAt } from "../harness/workloads.js";

/** A run is so short that one slow spell of the machine would cover a few. */
const RUNS_PER_ROUND = 4;

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const { name, path, batchSize } = workloadAt("examples-none");
  const job = { module: "jobs/ours.js", name: "batches" };
  const jobs = {
    all: { ...job, args: [path, batchSize] },
    two: { ...job, args: [path, batchSize, { select: ["int_3", "float_5"] }] },
  };
  const { all, two } = bench.compare(jobs, { rounds: bench.rounds * RUNS_PER_ROUND });
  printTable(
    "Selecting features",
    ["workload", "all 20", "2 of 20", "as fast (target: 2×)"],
    [[name, milliseconds(all.seconds), milliseconds(two.seconds), times(all.seconds / two.seconds, 2)]],
  );
}
