// Runs the command as a user does: the one that TFDATA_COMMAND names, or else the one in dist/.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { after } from "node:test";
import { root } from "../../scripts/shell.js";

export const COMMAND = process.env.TFDATA_COMMAND ?? join(root, "dist/cli.js");

const { NO_COLOR, ...inherited } = process.env;
const TIMEOUT_MS = 120_000;

/** A path below tests/fixtures/datasets. */
export const fixture = (path) => join(root, "tests/fixtures/datasets", path);

/** A new folder, which is removed after the file's tests. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tfdata-command-"));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function launch(program, args, { cwd, env } = {}) {
  const child = spawn(program, args, { cwd, env: { ...inherited, TERM: "xterm", ...env }, timeout: TIMEOUT_MS });
  // A command may end before it has read all its input.
  child.stdin.on("error", () => {});
  return child;
}

export const start = (args, options) => launch(COMMAND, args, options);

/** Gives `{ status, signal, stdout, bytes, stderr }`. */
export async function ending(child) {
  const [bytes, stderr, [status, signal]] = await Promise.all([
    buffer(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  return { status, signal, stdout: bytes.toString(), bytes, stderr };
}

export function tfdata(args, { input, ...options } = {}) {
  const child = start(args, options);
  child.stdin.end(input);
  return ending(child);
}

/** Gives the standard output of a command that must succeed. */
export async function output(args, options) {
  const { status, stdout, stderr } = await tfdata(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** The command must end with `status` and one line that matches `message`. */
export async function assertFails(args, status, message, options) {
  const result = await tfdata(args, options);
  assert.match(result.stderr, /^error: .*\n$/);
  assert.match(result.stderr, message);
  assert.equal(result.status, status);
  return result;
}

/** Runs a shell line on a pseudo-terminal, with the command as `$TFDATA`. What is written to its input is typed. */
export function startOnTerminal(line, { env, ...options } = {}) {
  const args = process.platform === "linux" ? ["-qec", line, "/dev/null"] : ["-q", "/dev/null", "sh", "-c", line];
  return launch("script", args, { ...options, env: { SHELL: "/bin/sh", TFDATA: COMMAND, ...env } });
}

export const jsonLines = (lines) => lines.split("\n").filter(Boolean).map(JSON.parse);
