import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";

assert.ok(process.env.TOOLS_PYTHON, "TOOLS_PYTHON must name a Python with the packages of requirements.txt");

/** Runs a script of this folder, with JSON in and out. */
export function askPython(script, request, env) {
  const options = {
    input: JSON.stringify(request),
    maxBuffer: 2 ** 29,
    stdio: "pipe",
    env: { ...process.env, ...env },
  };
  return JSON.parse(execFileSync(process.env.TOOLS_PYTHON, ["-B", join(import.meta.dirname, script)], options));
}
