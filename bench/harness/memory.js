import { existsSync, readFileSync } from "node:fs";

/** The most resident memory that this process has had. */
export function peakBytes() {
  // On Linux `maxRSS` starts from the size of the parent.
  if (!existsSync("/proc/self/status")) return process.resourceUsage().maxRSS * 1024;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1]) * 1024;
}
