// A pass over the whole dataset, with its progress and a way to cancel it.
import { proxy } from "comlink";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Problem, Progress } from "tfdata-wasm";
import { Failure } from "../ui/notice.js";
import { formatSize, plural } from "../values/format.js";
import { toProblem } from "../values/problem.js";
import type { Report } from "../worker/report.js";

interface PassState<Result> {
  status: "idle" | "running" | "done" | "cancelled" | "failed";
  progress?: Progress;
  /** While the pass runs, this is its partial result. */
  result?: Result;
  problem?: Problem;
}

export interface Pass<Result> extends PassState<Result> {
  start: () => void;
  cancel: () => void;
}

export function usePass<Result>(
  run: (signal: AbortSignal, report: Report<Result>) => Promise<Result>,
  onDone?: (result: Result) => void,
): Pass<Result> {
  const [state, setState] = useState<PassState<Result>>({ status: "idle" });
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  const start = async (): Promise<void> => {
    running.current?.abort();
    const stop = (running.current = new AbortController());
    const update = (change: Partial<PassState<Result>>): void => {
      if (!stop.signal.aborted) setState((state) => ({ ...state, ...change }));
    };
    setState({ status: "running" });
    try {
      const report: Report<Result> = (progress, result) => update({ progress, result });
      const result = await run(stop.signal, proxy(report));
      update({ status: "done", result });
      onDone?.(result);
    } catch (thrown) {
      update({ status: "failed", problem: toProblem(thrown) });
    }
    stop.abort();
  };
  const cancel = (): void => {
    running.current?.abort();
    setState((state) => ({ ...state, status: "cancelled" }));
  };
  return { ...state, start: () => void start(), cancel };
}

/** Starts a pass the first time that its view is shown. */
export function useStarted(pass: Pass<unknown>): void {
  useEffect(() => void (pass.status === "idle" && pass.start()), []);
}

export function ProgressBar({ label, progress }: { label: string; progress?: Progress }) {
  return progress?.totalBytes ? (
    <progress aria-label={label} value={progress.bytes} max={progress.totalBytes} />
  ) : (
    <progress aria-label={label} />
  );
}

/** Shows a pass that is under way, or why it stopped short. */
export function PassStatus({ pass, label }: { pass: Pass<unknown>; label: string }) {
  const { status, progress, problem } = pass;
  if (problem)
    return (
      <Failure problem={problem} title={`${label} stopped`} retry={problem.code === "io" ? pass.start : undefined} />
    );
  if (status === "idle" || status === "done") return null;
  const read = progress ? `${plural(progress.elements, "element")}, ${formatSize(progress.bytes)}` : "";
  const isRunning = status === "running";
  return (
    <div class="pass">
      {isRunning && <ProgressBar label={label} progress={progress} />}
      <span>{isRunning ? `${label}… ${read}` : `Cancelled${read && ` after ${read}`}`}</span>
      <button onClick={isRunning ? pass.cancel : pass.start}>{isRunning ? "Cancel" : "Start again"}</button>
    </div>
  );
}
