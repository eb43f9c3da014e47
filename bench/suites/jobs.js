// What a second thread gains, for the whole command with its start.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { milliseconds, printTable, times } from "../harness/report.js";
import { workloadAt } from "../harness/workloads.js";

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const shards = Array(8).fill(workloadAt("examples-gzip").path);
  const commands = {
    stats: ["stats", ...shards],
    verify: ["verify", ...shards],
    "convert to Parquet": ["convert", ...shards, join(bench.scratch, "out.parquet"), "--force"],
    "convert to TFRecord": ["convert", ...shards, join(bench.scratch, "out.tfrecord"), "--force"],
  };
  const rows = Object.entries(commands).map(([name, args]) => {
    const best = [Infinity, Infinity];
    for (let run = 0; run < 2 * bench.rounds; run++) {
      const started = performance.now();
      execFileSync(process.execPath, [join(bench.packageFolder, "dist/cli.js"), ...args, `--jobs=${1 + (run % 2)}`], {
        stdio: "pipe",
      });
      best[run % 2] = Math.min(best[run % 2], (performance.now() - started) / 1e3);
    }
    return [name, ...best.map(milliseconds), times(best[0] / best[1], name === "verify" ? 0 : 1.6)];
  });
  printTable(
    "Eight copies of examples-gzip",
    ["command", "`--jobs 1`", "`--jobs 2`", "as fast (target for stats and convert: 1.6×)"],
    rows,
  );
}
