// Where tools are kept, and the package managers that bring them.
import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { attempt, say, which } from "../shell.js";

/**
 * A place in the cache, which is outside the checkout so that every clone shares it.
 * @param {string[]} parts
 */
export function cachePath(...parts) {
  const { TFDATA_WASM_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(TFDATA_WASM_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "tfdata-wasm"), ...parts);
}

/**
 * Installs packages into a folder of the cache, if micromamba, mamba or conda is there.
 * @param {string} name
 * @param {string[]} packages
 */
export function installFromCondaForge(name, packages) {
  const conda = which("micromamba", "mamba", "conda");
  if (!conda) return false;
  const prefix = cachePath(name);
  say(`Installing ${packages.join(", ")} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  return attempt([conda, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
}

/**
 * Installs system packages, which only root may do: nothing here asks for a password.
 * @param {string[]} packages
 */
export function installFromDebian(packages) {
  if (process.getuid?.() !== 0 || !which("apt-get")) return false;
  say(`Installing ${packages.join(", ")} with apt-get`);
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  // One unreachable source fails the update, though the others may have all that is needed.
  attempt(["apt-get", "update", "-qq"], { env });
  return attempt(["apt-get", "install", "-qq", "--no-install-recommends", ...packages], { env });
}
