// Runs programs for the scripts. Only Node's own modules are used here: it must work before `npm ci`.
import { execFile, spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { promisify } from "node:util";

export const root = resolve(import.meta.dirname, "..");

/** A failure that the message explains in full, so no stack trace is shown. */
export class ScriptError extends Error {}

/** @typedef {{ cwd?: string, env?: Record<string, string | undefined>, timeout?: number }} RunOptions */

/** @param {string} message */
export function say(message) {
  console.error(`> ${message}`);
}

/**
 * @param {string[]} command
 * @param {RunOptions} options
 * @param {import("node:child_process").StdioOptions} stdio
 */
function spawn([program, ...args], { cwd = root, env, timeout }, stdio) {
  return spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    timeout,
    stdio,
    encoding: "utf8",
    maxBuffer: Infinity,
    // On Windows npm is a batch file, which only a shell starts.
    shell: process.platform === "win32" && program === "npm",
  });
}

/**
 * Runs a command and tells whether it succeeded. Its output goes to standard error, since `npm pack --json` runs
 * the build too.
 * @param {string[]} command
 * @param {RunOptions} [options]
 */
export function attempt(command, options = {}) {
  return spawn(command, options, ["ignore", 2, 2]).status === 0;
}

/**
 * Runs a command that must succeed. With `capture`, its standard output is returned instead of shown.
 * @param {string[]} command
 * @param {RunOptions & { capture?: boolean }} [options]
 */
export function run(command, options = {}) {
  const { status, error, stdout } = spawn(command, options, [
    "ignore",
    options.capture ? "pipe" : "inherit",
    "inherit",
  ]);
  if (status !== 0) throw new ScriptError(`failed: ${command.join(" ")}${error ? ` (${error.message})` : ""}`);
  return stdout;
}

/**
 * Starts a command that must succeed, and lets the script go on meanwhile. Its output is shown only if it fails.
 * @param {string[]} command
 */
export async function runInBackground([program, ...args]) {
  await promisify(execFile)(program, args, { cwd: root }).catch((error) => {
    throw new ScriptError(error.message);
  });
}

/**
 * What a command prints, or `undefined` if it is missing or fails.
 * @param {string[]} command
 * @param {RunOptions} [options]
 */
export function outputOf(command, options = {}) {
  const { status, stdout } = spawn(command, options, ["ignore", "pipe", "ignore"]);
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * The path of the first of these programs that is on PATH.
 * @param {string[]} names
 */
export function which(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name + suffix)))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** @param {string} folder */
export function putOnPath(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}

/**
 * The body of a script.
 * @param {() => unknown} body
 */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}
