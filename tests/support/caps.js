// Runs code in a new process, under a cap on memory and processor time.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

const MAX_MEMORY_BYTES = 1.5e9;
/** A release build takes a few seconds. This cap only stops a call that would run away. */
const MAX_CPU_SECONDS = 60;

/** Returns the value of `expression`, or the reason of its `limit` error. `setUp` is the code that comes before it. */
export function evaluateWithCaps(t, setUp, expression) {
  const program = `${setUp}
    let outcome;
    try {
      outcome = ${expression};
    } catch (error) {
      outcome = error.code === "limit" ? (error.reason ?? "limit") : String(error);
    }
    const { maxRSS, userCPUTime } = process.resourceUsage();
    console.log(JSON.stringify({ outcome, bytes: maxRSS * 1024, seconds: userCPUTime / 1e6 }));`;
  const command = [process.execPath, "--max-old-space-size=1400", "--input-type=module", "--eval", program];
  const shell = ["-c", `ulimit -t ${MAX_CPU_SECONDS} && exec "$@"`, "sh", ...command];
  const { outcome, bytes, seconds } = JSON.parse(execFileSync("sh", shell, { cwd: import.meta.dirname }));
  t.diagnostic(`${Math.round(bytes / 1e6)} MB, ${seconds.toFixed(1)} s`);
  assert.ok(bytes < MAX_MEMORY_BYTES, `the call took ${bytes} bytes`);
  return outcome;
}
