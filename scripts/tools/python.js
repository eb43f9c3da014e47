import { attempt, outputOf, say, which } from "../shell.js";
import { cachePath } from "./install.js";

/**
 * Installs a package into a virtual environment of its own in the cache, unless it is there already.
 * Returns that environment's Python, or `undefined` if the installation failed.
 * @param {string} module
 * @param {string} requirement
 * @param {string[]} [more] Further arguments for pip.
 */
export function ensurePythonPackage(module, requirement, more = []) {
  const folder = cachePath(module);
  const python = cachePath(module, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  // Importing TensorFlow would take seconds.
  if (outputOf([python, "-c", `import importlib.util as u; print(u.find_spec('${module}').origin)`])) return python;

  say(`Installing ${requirement} into ${folder}`);
  const system = which("python3", "python");
  if (!system || !attempt([system, "-m", "venv", "--clear", folder])) return undefined;
  return attempt([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement, ...more])
    ? python
    : undefined;
}
