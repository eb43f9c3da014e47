import type { Progress } from "tfdata-wasm";

/** Tells the page how far a pass is, and what it has so far. */
export type Report<Result> = (progress: Progress, soFar?: Result) => void;

const REPORT_MS = 200;

export function throttled<Result>(report: Report<Result>, soFar?: (progress: Progress) => Result | undefined) {
  let due = 0;
  return (progress: Progress): void => {
    if (performance.now() < due) return;
    report(progress, soFar?.(progress));
    due = performance.now() + REPORT_MS;
  };
}
