// The linter and formatter for the Python in tests/ and bench/.
import { ScriptError } from "../shell.js";
import { ensurePythonPackage } from "./python.js";

export function ensureRuff() {
  const python = ensurePythonPackage("ruff", "ruff==0.14.*");
  if (python) return [python, "-m", "ruff"];
  throw new ScriptError("Ruff could not be installed. Check that Python can make a virtual environment.");
}
