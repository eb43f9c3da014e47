// Converting to Parquet with snappy, beside TensorFlow's tuned pipeline and pyarrow.
// Ours includes the first pass over the `Example`s, while TensorFlow is given their features.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ensureTensorFlowDatasets } from "../../scripts/tools/tensorflow.js";
import { megabytes, milliseconds, printTable, times } from "../harness/report.js";
import { workloadAt } from "../harness/workloads.js";

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const out = join(bench.scratch, "out.parquet");
  const workloads = ["rows-none", "tokens-none", "examples-none", "examples-gzip"].map(workloadAt);
  const job = (/** @type {unknown} */ source) => ({
    module: "jobs/parquet.js",
    name: "convert",
    args: [source, out, bench.resolve("tfdata-wasm/parquet")],
  });
  const [python, script] = [ensureTensorFlowDatasets(), join(import.meta.dirname, "../jobs/tf_parquet.py")];
  /** @type {Record<string, number>[]} */
  const theirRounds = [];
  const best = bench.compare(Object.fromEntries(workloads.map(({ name, path }) => [name, job(path)])), {
    afterRound: () =>
      theirRounds.push(
        JSON.parse(
          execFileSync(python, ["-B", script, out, ...workloads.map(({ path }) => path)], {
            encoding: "utf8",
            stdio: "pipe",
          }),
        ),
      ),
  });
  const tenTimes = bench.measure({ ...job(Array(10).fill(workloadAt("examples-none").path)), passes: 1 });
  printTable(
    "To Parquet",
    ["workload", "ours", "TensorFlow with pyarrow", "as fast (target: 1.2×)", "our memory"],
    [
      ...Object.entries(best).map(([name, { seconds, peakBytes }]) => {
        const theirs = Math.min(...theirRounds.map((round) => round[name]));
        return [name, milliseconds(seconds), milliseconds(theirs), times(theirs / seconds, 1.2), megabytes(peakBytes)];
      }),
      ["examples-none, ten times", milliseconds(tenTimes.seconds), "", "", megabytes(tenTimes.peakBytes)],
    ],
  );
}
