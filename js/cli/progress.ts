// The progress bar.
import prettyBytes from "pretty-bytes";
import type { Progress } from "tfdata-wasm";
import { pluralize } from "./display.js";
import { isTerminal, showStatus } from "./terminal.js";

const INITIAL_DELAY_MS = 500;
const REDRAW_MS = 100;
const BAR_WIDTH = 20;

/** Returns an `onProgress` callback that draws a bar after a short delay, if standard error is a terminal. */
export function progressBar(): ((progress: Progress) => void) | undefined {
  if (!isTerminal(process.stderr)) return undefined;
  let passStart = performance.now();
  let nextDraw = passStart + INITIAL_DELAY_MS;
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
  const fraction = Math.min(bytes / totalBytes, 1);
  const bar = "█".repeat(Math.round(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  const left = `${formatDuration(seconds / fraction - seconds)} left`;
  return [`${bar} ${Math.floor(fraction * 100)}%`, rate, left, pluralize(elements, "element")].join("  ");
}

function formatDuration(seconds: number): string {
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
