// Real TensorFlow, for the oracle tests and the benchmark. Building or using the package never needs it.
import { ScriptError, attempt, outputOf, say, which } from "../shell.js";
import { cachePath } from "./install.js";

const REQUIREMENT = `${process.platform === "darwin" ? "tensorflow" : "tensorflow-cpu"}==2.22.*`;

/** The path of a Python that has TensorFlow: TF_PYTHON if it is set, else one that is installed into the cache. */
export function ensureTensorFlow() {
  if (process.env.TF_PYTHON) return process.env.TF_PYTHON;
  const folder = cachePath("tensorflow");
  const python = cachePath("tensorflow", process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  // Importing it would take seconds.
  if (outputOf([python, "-c", "import importlib.util as u; print(u.find_spec('tensorflow').origin)"])) return python;

  say(`Installing ${REQUIREMENT} into ${folder}`);
  const system = which("python3", "python");
  if (system && attempt([system, "-m", "venv", "--clear", folder])) {
    if (attempt([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", REQUIREMENT])) return python;
  }
  throw new ScriptError(
    `TensorFlow could not be installed. Run "pip install '${REQUIREMENT}'" and set TF_PYTHON to that Python.`,
  );
}
