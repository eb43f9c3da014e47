import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ScriptError, attempt, root, run, say } from "../shell.js";

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, "utf8")).packages : {};
}

/** Runs `npm ci` in a folder, unless it already has what its lock file lists. */
export function ensurePackages(folder = root) {
  const installed = packagesIn(join(folder, "node_modules/.package-lock.json"));
  const wanted = Object.entries(packagesIn(join(folder, "package-lock.json")));
  if (wanted.every(([path, { version, optional }]) => !path || optional || installed[path]?.version === version))
    return;

  say(`Installing the npm packages of ${folder}`);
  // Under `npm install --global` or `npm pack --dry-run`, the outer npm's settings are inherited.
  const flags = ["--global=false", "--dry-run=false", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  if (!attempt(["npm", "ci", ...flags], { cwd: folder })) {
    throw new ScriptError(
      `The npm packages could not be installed. Check the network, then run "npm ci" in ${folder}.`,
    );
  }
}

/**
 * Runs a program of one of the npm packages.
 * @param {string[]} command
 */
export function runPackage(...command) {
  run(["npm", "exec", "--no", "--", ...command]);
}
