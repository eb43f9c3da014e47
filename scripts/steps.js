import { ScriptError, say } from "./shell.js";

/**
 * Runs the steps that the command line names, or else the usual ones. A step that fails does not hide the later ones.
 * @param {Record<string, () => unknown>} steps
 * @param {{ usual?: string[], before?: () => unknown }} [options]
 */
export async function runSteps(steps, { usual = Object.keys(steps), before } = {}) {
  const named = process.argv.slice(2);
  const unknown = named.find((name) => !Object.hasOwn(steps, name));
  if (unknown) throw new ScriptError(`There is no "${unknown}". Choose from: ${Object.keys(steps).join(", ")}.`);

  await before?.();
  const failures = [];
  for (const name of named.length > 0 ? named : usual) {
    const started = performance.now();
    say(name);
    try {
      await steps[name]();
      say(`${name}: passed in ${Math.round((performance.now() - started) / 1000)} s`);
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      failures.push(`${name}: ${error.message}`);
    }
  }
  if (failures.length > 0) throw new ScriptError(failures.join("\n"));
}
