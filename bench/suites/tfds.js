// Declared features, TensorFlow Datasets and ArrayRecord, beside Python's own readers.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../../scripts/shell.js";
import { ensureTensorFlowDatasets } from "../../scripts/tools/tensorflow.js";
import { milliseconds, peak, printTable, times } from "../harness/report.js";

/** @type {Record<string, number>} */
const TARGETS = { "tfds-table": 15, "tfds-episodes": 2, "raw-pixels": 1.5, "array-record": 0.7 };

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const folder = join(bench.scratch, "tfds");
  const python = (/** @type {string} */ command) =>
    execFileSync(ensureTensorFlowDatasets(), ["-B", join(root, "bench/jobs/tfds_workloads.py"), command, folder], {
      encoding: "utf8",
      env: { ...process.env, PYTHONPATH: join(root, "tests/oracle") },
    });
  python("make");
  const features = {
    pixels: { dtype: "uint8", shape: [32, 32, 3], encoding: "raw" },
    label: { dtype: "int64", shape: [] },
  };
  const batches = { module: "jobs/ours.js", name: "batches" };
  const best = bench.compare({
    "tfds-table": { ...batches, args: [join(folder, "table"), 1024, { split: "train" }] },
    "tfds-episodes": { ...batches, args: [join(folder, "episodes"), 1, { split: "train" }] },
    "raw-pixels": { ...batches, args: [join(folder, "pixels"), 1024, { features }] },
    "array-record": {
      module: "jobs/array-record.js",
      name: "records",
      args: [join(folder, "table.array_record"), bench.resolve("tfdata-wasm/array-record")],
    },
  });
  const theirs = JSON.parse(python("time"));
  printTable(
    "Declared features, TensorFlow Datasets and ArrayRecord",
    ["workload", "ours", "Python", "as fast", "target", "our memory"],
    Object.entries(best).map(([name, { seconds, peakBytes }]) => [
      name,
      milliseconds(seconds),
      milliseconds(theirs[name]),
      times(theirs[name] / seconds, TARGETS[name]),
      `${TARGETS[name]}×`,
      peak(peakBytes),
    ]),
  );
}
