// Writing each workload, beside `Dataset.save` and `tf.io.TFRecordWriter`. Ours syncs to disk; TensorFlow does not.
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { ScriptError, outputOf } from "../../scripts/shell.js";
import { ensureTensorFlow } from "../../scripts/tools/tensorflow.js";
import { marked, megabytes, milliseconds, peak, printTable, times } from "../harness/report.js";

const LARGE_BYTES = 2e9;
const module = "jobs/writing.js";

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const workloads = bench.workloads();
  const out = join(bench.scratch, "written");
  const emptyOut = () => {
    rmSync(out, { recursive: true, force: true });
    mkdirSync(out);
  };
  /** @type {Record<string, import("../harness/bench.js").Job>} */
  const jobs = {};
  for (const { name, path } of workloads) {
    // The first pass also loads the elements.
    jobs[`${name} elements`] = { module, name: "fromMemory", args: [path, join(out, name)], passes: 3 };
    jobs[`${name} copy`] = { module, name: "copy", args: [path, join(out, `${name}-copy`)] };
  }
  /** @type {Record<string, number>[]} */
  const tensorFlowRounds = [];
  /** @type {Record<string, number>} */
  const sizes = {};
  emptyOut();
  const best = bench.compare(jobs, {
    afterRound() {
      for (const { name } of workloads) sizes[name] = bytesIn(join(out, `${name}.0`));
      emptyOut();
      if (bench.includes("tensorflow")) tensorFlowRounds.push(timeTensorFlow(out, workloads));
      emptyOut();
    },
  });

  printTable(
    "Writing",
    [
      "workload",
      "ours",
      "its CPU",
      "TensorFlow",
      "as fast (target: 1×)",
      "size to TensorFlow's",
      "copying",
      "its memory",
    ],
    workloads.map(({ name, path }) => {
      const [ours, copy] = [best[`${name} elements`], best[`${name} copy`]];
      const theirs = tensorFlowRounds.length > 0 ? Math.min(...tensorFlowRounds.map((round) => round[name])) : NaN;
      const size = sizes[name] / bytesIn(path);
      return [
        name,
        ...[ours.seconds, ours.cpuSeconds, theirs].map(milliseconds),
        times(theirs / ours.seconds, 1),
        marked(`${(100 * size).toFixed(1)}%`, name.endsWith("gzip") && size > 1.05),
        milliseconds(copy.seconds),
        peak(copy.peakBytes),
      ];
    }),
  );

  printTable(
    `Writing ${megabytes(LARGE_BYTES)} from a generator`,
    ["writer", "time", "peak memory"],
    [
      ["TFRecord file", "none", 0],
      ["saved dataset", "none", 1],
      ["saved dataset, 256 shards, snappy", "snappy", 256],
    ].map(([title, compression, shards]) => {
      const args = [join(out, "large"), LARGE_BYTES, compression, shards];
      const { seconds, peakBytes } = bench.measure({ module, name: "large", args, passes: 1 });
      emptyOut();
      return [String(title), milliseconds(seconds), peak(peakBytes)];
    }),
  );
}

/**
 * @param {string} out
 * @param {import("../harness/workloads.js").Workload[]} workloads
 * @returns {Record<string, number>}
 */
function timeTensorFlow(out, workloads) {
  const script = join(import.meta.dirname, "../jobs/tf_writing.py");
  const output = outputOf([ensureTensorFlow(), script, out, ...workloads.map(({ path }) => path)]);
  if (!output) throw new ScriptError(`${script} failed`);
  return JSON.parse(output);
}

/**
 * @param {string} path
 * @returns {number}
 */
function bytesIn(path) {
  const stats = statSync(path);
  return stats.isFile() ? stats.size : readdirSync(path).reduce((sum, name) => sum + bytesIn(join(path, name)), 0);
}
