// `decode` and `encode` beside the protobuf libraries on npm.
import { geometricMean, printTable, times } from "../harness/report.js";

const CONTESTANTS = ["ours", "protobufjs", "protobuf-es", "pbf"];

/** Whom each call is held against. pbf checks nothing and rounds 64-bit integers, so it is only shown. */
const RIVALS = { decode: ["protobufjs", "protobuf-es"], encode: ["protobuf-es"] };

/** @typedef {{ call: keyof typeof RIVALS, name: string, size: number, seconds: number }} Timing */

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  /** @type {Record<string, Timing[]>} */
  const best = {};
  for (let round = 0; round < bench.rounds; round++) {
    for (const contestant of CONTESTANTS) {
      const { result } = bench.measure({ module: "jobs/messages.js", name: "calls", args: [contestant], passes: 1 });
      best[contestant] = /** @type {Timing[]} */ (result).map((timing, row) =>
        best[contestant]?.[row].seconds < timing.seconds ? best[contestant][row] : timing,
      );
    }
  }
  /** @param {(timing: Timing) => string[]} rivals */
  const ratios = (rivals) =>
    best.ours.map((ours, row) => Math.min(...rivals(ours).map((rival) => best[rival][row].seconds)) / ours.seconds);
  const [marked, toPbf] = [ratios(({ call }) => RIVALS[call]), ratios(() => ["pbf"])];
  const rows = best.ours.map(({ call, name, size }, row) => [
    `${call} ${name}, ${size.toLocaleString("en")} B`,
    ...CONTESTANTS.map((contestant) => `${Math.round(best[contestant][row].seconds * 1e9).toLocaleString("en")} ns`),
    times(marked[row], 1),
    times(toPbf[row]),
  ]);
  const mean = ["geometric mean (target: 1.3×)", ...CONTESTANTS.map(() => "")];
  printTable(
    "Messages",
    ["call", ...CONTESTANTS, "as fast (target: 1×)", "against pbf"],
    [...rows, [...mean, times(geometricMean(marked), 1.3), times(geometricMean(toPbf))]],
  );
}
