// Decoding with a loaded schema, beside protobufjs.
import { printTable, times } from "../harness/report.js";

const TARGETS = [0.5, 1];

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const job = { module: "jobs/schema.js", name: "decoding", args: [bench.resolve("tfdata-wasm/schema")], passes: 1 };
  const rounds = Array.from(
    { length: bench.rounds },
    () => /** @type {Record<string, number>[]} */ (bench.measure(job).result),
  );
  const rows = TARGETS.map((target, row) => {
    const [size, ours, theirs] = ["size", "ours", "theirs"].map((key) =>
      Math.min(...rounds.map((round) => round[row][key])),
    );
    const microseconds = [ours, theirs].map((seconds) => `${(seconds * 1e6).toFixed(1)} µs`);
    return [`${size.toLocaleString("en")} B`, ...microseconds, times(theirs / ours, target), `${target}×`];
  });
  printTable("Decoding with a loaded schema", ["message", "ours", "protobufjs", "as fast", "target"], rows);
}
