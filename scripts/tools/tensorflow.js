// Real TensorFlow, for the oracle tests and the benchmark. Building or using the package never needs it.
import { ScriptError, attempt } from "../shell.js";
import { ensurePythonPackage } from "./python.js";

const REQUIREMENT = `${process.platform === "darwin" ? "tensorflow" : "tensorflow-cpu"}==2.22.*`;

/** The path of a Python that has TensorFlow: TF_PYTHON if it is set, else one that is installed into the cache. */
export function ensureTensorFlow() {
  const python = process.env.TF_PYTHON || ensurePythonPackage("tensorflow", REQUIREMENT);
  if (python) return python;
  throw new ScriptError(
    `TensorFlow could not be installed. Run "pip install '${REQUIREMENT}'" and set TF_PYTHON to that Python.`,
  );
}

/** Returns the same Python, after adding TensorFlow Datasets, ArrayRecord, Grain and pyarrow to it. */
export function ensureTensorFlowDatasets() {
  const python = ensureTensorFlow();
  const packages = ["tensorflow-datasets==4.9.*", "array-record", "grain", "importlib_resources", "pillow", "pyarrow"];
  if (attempt([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...packages])) return python;
  throw new ScriptError(`These packages could not be installed for ${python}: ${packages.join(", ")}.`);
}
