// The command as a shell runs it: `cat` against the usual Python loop, and `head` and a slow pipe on a huge file.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { ensureTensorFlow } from "../../scripts/tools/tensorflow.js";
import { milliseconds, peak, printTable, times } from "../harness/report.js";
import { workloadAt } from "../harness/workloads.js";

const JOBS = join(import.meta.dirname, "../jobs");
/** The loop's rate is steady, and the whole file would take it minutes. */
const PYTHON_EXAMPLES = 20_000;
const HUGE_BYTES = 5e9;
const SLOW_PIPE_SECONDS = 10;
const PAUSE_MS = 20;

/** @param {import("../harness/bench.js").Bench} bench */
export async function run(bench) {
  const command = join(bench.packageFolder, "dist/cli.js");
  const examples = workloadAt("examples-none").path;
  if (bench.includes("tensorflow")) await compareCat(command, examples, bench.rounds);

  const huge = join(bench.scratch, "huge");
  const records = readFileSync(examples);
  for (let bytes = 0; bytes < HUGE_BYTES; bytes += records.length) appendFileSync(huge, records);
  const runs = {
    head: await measure(command, ["head", huge]),
    [`cat into a slow pipe, closed after ${SLOW_PIPE_SECONDS} s`]: await measure(command, ["cat", huge], true),
  };
  rmSync(huge);
  const rows = Object.entries(runs).map(([label, { seconds, lines, peakBytes }]) => [
    label,
    milliseconds(seconds),
    lines.toLocaleString("en"),
    peak(peakBytes),
  ]);
  printTable("The command on a 5 GB file", ["", "time", "lines", "memory"], rows);
}

/**
 * Ours is timed with its start-up, and Python without importing TensorFlow.
 * @param {string} command
 * @param {string} path
 * @param {number} rounds
 */
async function compareCat(command, path, rounds) {
  let [ours, python] = [0, 0];
  for (let round = 0; round < rounds; round++) {
    const { seconds, lines } = await measure(command, ["cat", path]);
    const args = [join(JOBS, "json_loop.py"), path, String(PYTHON_EXAMPLES)];
    const peer = JSON.parse(execFileSync(ensureTensorFlow(), args, { encoding: "utf8", stdio: "pipe" }));
    [ours, python] = [Math.max(ours, lines / seconds), Math.max(python, peer.count / peer.seconds)];
  }
  const row = [
    "examples-none",
    ...[ours, python].map((rate) => Math.round(rate).toLocaleString("en")),
    times(ours / python, 5),
  ];
  printTable(
    "Examples to JSON lines, a second",
    ["workload", "tfdata cat", "Python with MessageToJson", "ratio"],
    [row],
  );
}

/**
 * @param {string} command
 * @param {string[]} args
 */
async function measure(command, args, slowly = false) {
  const started = performance.now();
  const seconds = () => (performance.now() - started) / 1e3;
  const reporter = pathToFileURL(join(JOBS, "report-peak.js")).href;
  const child = spawn(process.execPath, ["--import", reporter, command, ...args], {
    stdio: ["ignore", "pipe", "pipe"],
  });
  const ending = Promise.all([text(child.stderr), once(child, "exit")]);
  let lines = 0;
  for await (const chunk of child.stdout) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
    if (slowly && seconds() > SLOW_PIPE_SECONDS) break;
    if (slowly) await delay(PAUSE_MS);
  }
  const [stderr, [status]] = await ending;
  if (status !== 0) throw new Error(`tfdata ${args.join(" ")}: ${stderr}`);
  return { seconds: seconds(), lines, peakBytes: Number(stderr) };
}
