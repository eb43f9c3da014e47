// The progress bar.
import prettyBytes from "pretty-bytes";
import type { Progress } from "tfdata-wasm";
import { pluralize } from "./display.js";
import { isTerminal, showStatus } from "./terminal.js";

const QUIET_MS = 500;
const REDRAW_MS = 100;
const BAR_WIDTH = 20;

/** An `onProgress` that draws once the work has proved long. There is none unless a terminal would show it. */
export function progressBar(): ((progress: Progress) => void) | undefined {
  if (!isTerminal(process.stderr)) return undefined;
  let passStart = performance.now();
  let nextDraw = passStart + QUIET_MS;
  let lastBytes = 0;
  return (progress) => {
    const now = performance.now();
    if (progress.bytes < lastBytes) passStart = now;
    lastBytes = progress.bytes;
    if (now < nextDraw || now === passStart) return;
    nextDraw = now + REDRAW_MS;
    showStatus(describe(progress, (now - passStart) / 1000).slice(0, (process.stderr.columns || 80) - 1));
  };
}

function describe({ bytes, totalBytes, elements }: Progress, seconds: number): string {
  const rate = `${prettyBytes(bytes / seconds)}/s`;
  if (!totalBytes || !bytes) return [prettyBytes(bytes), rate, pluralize(elements, "element")].join("  ");
  const share = Math.min(bytes / totalBytes, 1);
  const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  const left = `${clock(seconds / share - seconds)} left`;
  return [`${bar} ${Math.floor(share * 100)}%`, rate, left, pluralize(elements, "element")].join("  ");
}

function clock(seconds: number): string {
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
