// Reading each workload, beside TensorFlow and the fastest parts on npm.
// Ours checks every checksum, and takes batches of 1,024, or 32 for images. TensorFlow runs its tuned pipeline.
import { geometricMean, megabytes, milliseconds, peak, printTable, times } from "../harness/report.js";
import { timeTensorFlow } from "../harness/workloads.js";

const NOT_MEASURED = { seconds: NaN, cpuSeconds: NaN, peakBytes: NaN };

/** The comparisons, with the targets for each workload and for the geometric mean. */
const RATIOS = [
  { ours: "batches", against: "tensorflow", heading: "`batches()` to TensorFlow", each: 1.3, mean: 3.8 },
  { ours: "batches", against: "npm", heading: "`batches()` to npm", each: 1.2, mean: 4 },
  { ours: "elements", against: "npm", heading: "`for await` to npm", each: 1, mean: 1 },
];

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const workloads = bench.workloads();
  /** @type {Record<string, import("../harness/bench.js").Job>} */
  const jobs = {};
  for (const { name, path, batchSize } of workloads) {
    const args = [path, batchSize];
    jobs[`${name} batches`] = { module: "jobs/ours.js", name: "batches", args };
    if (bench.includes("elements")) jobs[`${name} elements`] = { module: "jobs/ours.js", name: "elements", args };
    if (!bench.includes("npm")) continue;
    jobs[`${name} npm`] = { module: "jobs/npm-parts.js", name: "elements", args };
    bench.measure({ module: "jobs/agreement.js", name: "check", args, passes: 1 });
  }
  /** @type {Record<string, number>[]} */
  const tensorFlowRounds = [];
  const best = bench.compare(jobs, {
    afterRound: () => bench.includes("tensorflow") && tensorFlowRounds.push(timeTensorFlow(workloads)),
  });

  /** @type {(name: string, who: string) => typeof NOT_MEASURED} */
  const of = (name, who) =>
    who === "tensorflow" && tensorFlowRounds.length > 0
      ? { ...NOT_MEASURED, seconds: Math.min(...tensorFlowRounds.map((round) => round[name])) }
      : (best[`${name} ${who}`] ?? NOT_MEASURED);
  const names = workloads.map(({ name }) => name);
  const ratios = RATIOS.map(({ ours, against }) =>
    names.map((name) => of(name, against).seconds / of(name, ours).seconds),
  );

  printTable(
    "Reading: how many times as fast",
    ["workload", ...RATIOS.map(({ heading }) => heading)],
    [
      ...names.map((name, row) => [name, ...RATIOS.map(({ each }, column) => times(ratios[column][row], each))]),
      ["**geometric mean**", ...RATIOS.map(({ mean }, column) => times(geometricMean(ratios[column]), mean))],
      ["target: each, mean", ...RATIOS.map(({ each, mean }) => `${each}×, ${mean}×`)],
    ],
  );
  printTable(
    "Reading: time and peak memory",
    ["workload", "`batches()`", "its CPU", "`for await`", "npm", "TensorFlow", "our memory", "npm's memory"],
    names.map((name) => [
      name,
      milliseconds(of(name, "batches").seconds),
      milliseconds(of(name, "batches").cpuSeconds),
      ...["elements", "npm", "tensorflow"].map((who) => milliseconds(of(name, who).seconds)),
      peak(Math.max(of(name, "batches").peakBytes, of(name, "elements").peakBytes || 0)),
      megabytes(of(name, "npm").peakBytes),
    ]),
  );
}
