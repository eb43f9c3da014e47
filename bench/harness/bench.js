// What a suite is given: the package, the workloads, and a fair way to compare jobs.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ScriptError, attempt, outputOf, root, say } from "../../scripts/shell.js";
import { WORKLOADS, workloadAt } from "./workloads.js";

/**
 * A function for a process of its own. It is the export `name` of `module` (a path from bench/), and is called as
 * `name(tfdata, ...args)` with the package's exports. The arguments and the result cross as JSON.
 * @typedef {{ module: string, name: string, args?: unknown[], passes?: number }} Job
 */

/**
 * The best of a job's passes (two unless it says otherwise), and the peak resident memory of its process.
 * @typedef {{ seconds: number, cpuSeconds: number, peakBytes: number, result?: unknown }} Measurement
 */

export class Bench {
  /** A folder that is removed at the end. */
  scratch = mkdtempSync(join(tmpdir(), "tfdata-bench-"));
  #options;
  /** @type {string | undefined} */
  #project;

  /** @param {{ rounds: number, filters: string[], without: string[], dist: boolean }} options */
  constructor(options) {
    this.#options = options;
    this.rounds = options.rounds;
  }

  /** A folder in which `import "tfdata-wasm"` gives the package under test. */
  get project() {
    return (this.#project ??= this.#options.dist ? root : installTarball(join(this.scratch, "project")));
  }

  /** The folder of the package under test. */
  get packageFolder() {
    return dirname(this.resolve("tfdata-wasm/package.json"));
  }

  /** @param {string} specifier */
  resolve(specifier = "tfdata-wasm") {
    return createRequire(join(this.project, "package.json")).resolve(specifier);
  }

  /**
   * Whether `--without` leaves this contestant in.
   * @param {string} contestant
   */
  includes(contestant) {
    return !this.#options.without.includes(contestant);
  }

  /** The workloads that `--only` leaves in. Their files are made on first use. */
  workloads() {
    const { filters } = this.#options;
    const unknown = filters.find((part) => !WORKLOADS.some((name) => name.includes(part)));
    if (unknown) throw new ScriptError(`"${unknown}" is no suite, and no part of: ${WORKLOADS.join(", ")}`);
    return WORKLOADS.filter((name) => filters.length === 0 || filters.some((part) => name.includes(part))).map(
      workloadAt,
    );
  }

  /**
   * @param {Job} job
   * @returns {Measurement}
   */
  measure(job) {
    const order = JSON.stringify({ entry: this.resolve(), ...job });
    const output = execFileSync(process.execPath, [join(import.meta.dirname, "child.js"), order], {
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
    });
    return JSON.parse(output);
  }

  /**
   * Runs the jobs in turn, round after round, so that a slow spell of the machine falls on all alike. Gives each
   * one's least time and greatest memory.
   * @param {Record<string, Job>} jobs
   * @param {{ rounds?: number, afterRound?: () => void }} [options]
   */
  compare(jobs, { rounds = this.rounds, afterRound } = {}) {
    /** @type {Record<string, Measurement>} */
    const best = {};
    for (let round = 0; round < rounds; round++) {
      for (const [label, job] of Object.entries(jobs)) {
        const now = this.measure(job);
        const before = best[label] ?? now;
        best[label] = {
          seconds: Math.min(before.seconds, now.seconds),
          cpuSeconds: Math.min(before.cpuSeconds, now.cpuSeconds),
          peakBytes: Math.max(before.peakBytes, now.peakBytes),
          result: now.result,
        };
      }
      afterRound?.();
    }
    return best;
  }

  cleanUp() {
    rmSync(this.scratch, { recursive: true, force: true });
  }
}

/** @param {string} project */
function installTarball(project) {
  say("Packing and installing the tarball");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  const packed = outputOf(["npm", "pack", "--json", "--ignore-scripts", "--pack-destination", project]);
  const tarball = packed && `./${JSON.parse(packed)[0].filename}`;
  if (!tarball || !attempt(["npm", "install", "--silent", "--no-audit", tarball], { cwd: project })) {
    throw new ScriptError("the package could not be packed and installed");
  }
  return project;
}
