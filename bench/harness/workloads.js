// The files that TensorFlow writes for the benchmark, and its own time on them.
import { existsSync, renameSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { ScriptError, attempt, outputOf, root, say } from "../../scripts/shell.js";
import { cachePath } from "../../scripts/tools/install.js";
import { ensureTensorFlow } from "../../scripts/tools/tensorflow.js";

/** @typedef {{ name: string, path: string, batchSize: number }} Workload */

export const WORKLOADS = [
  ...["rows", "tokens", "images"].flatMap((data) => ["none", "snappy", "gzip"].map((packing) => `${data}-${packing}`)),
  "examples-none",
  "examples-gzip",
];

const FOLDER = cachePath("workloads");

/** @param {string} script A path relative to bench/. */
const tensorFlowTool = (script) => [ensureTensorFlow(), resolve(root, "bench", script)];

/**
 * Has `write` make a folder of the cache, unless it is there already.
 * @param {string} folder
 * @param {(unfinished: string) => boolean} write Returns whether it succeeded.
 */
export function writeOnce(folder, write) {
  if (existsSync(folder)) return;
  say(`Writing the workloads into ${folder}`);
  const unfinished = `${folder}.partial`;
  rmSync(unfinished, { recursive: true, force: true });
  if (!write(unfinished)) throw new ScriptError("writing them failed");
  renameSync(unfinished, folder);
}

/**
 * @param {string} name
 * @returns {Workload}
 */
export function workloadAt(name) {
  writeOnce(FOLDER, (unfinished) => attempt([...tensorFlowTool("harness/make_workloads.py"), unfinished]));
  return { name, path: resolve(FOLDER, name), batchSize: name.startsWith("images") ? 32 : 1024 };
}

/**
 * The best of two passes of TensorFlow's tuned pipeline, in seconds by workload.
 * @param {Workload[]} workloads
 * @returns {Record<string, number>}
 */
export function timeTensorFlow(workloads) {
  const command = [...tensorFlowTool("jobs/tf_reading.py"), FOLDER, ...workloads.map(({ name }) => name)];
  const output = outputOf(command);
  if (!output) throw new ScriptError(`failed: ${command.join(" ")}`);
  return JSON.parse(output);
}
