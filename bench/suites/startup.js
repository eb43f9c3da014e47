// What importing the package and decoding a first message add to Node's start.
import { execFileSync } from "node:child_process";
import { marked, milliseconds, printTable } from "../harness/report.js";

/** Each entry's target, in seconds. */
const TARGETS = { "tfdata-wasm": 0.03, "tfdata-wasm/messages": 0.015 };
const PROGRAMS = [
  // Importing anything starts Node's module loader, which is no cost of the package.
  `import "node:os";`,
  ...Object.keys(TARGETS).map(
    (entry) => `import { TensorSpecProto } from "${entry}"; TensorSpecProto.decode(Uint8Array.of(10, 1, 120, 24, 1));`,
  ),
];
const STARTS_IN_A_ROUND = 8;

/** @param {import("../harness/bench.js").Bench} bench */
export function run({ rounds, project }) {
  const best = PROGRAMS.map(() => Infinity);
  for (let start = 0; start < rounds * STARTS_IN_A_ROUND; start++) {
    for (const [index, program] of PROGRAMS.entries()) {
      const started = performance.now();
      execFileSync(process.execPath, ["--input-type=module", "--eval", program], { cwd: project });
      best[index] = Math.min(best[index], (performance.now() - started) / 1e3);
    }
  }
  const [alone, ...withEntries] = best;
  printTable(
    "Starting",
    ["entry", "Node alone", "with a first message", "added", "target"],
    Object.entries(TARGETS).map(([entry, target], at) => {
      const added = withEntries[at] - alone;
      return [
        entry,
        ...[alone, withEntries[at]].map(milliseconds),
        marked(milliseconds(added), added > target),
        milliseconds(target),
      ];
    }),
  );
}
