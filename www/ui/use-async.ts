import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { toProblem } from "../values/problem.js";

interface Outcome<T> {
  value?: T;
  problem?: Problem;
}

interface Async<T> extends Outcome<T> {
  /** Whether the outcome is missing, or is that of earlier inputs. */
  isPending: boolean;
  retry: () => void;
}

/** Returns the outcome of the latest call. The previous outcome stays until then, so that nothing flickers. */
export function useAsync<T>(call: (isLatest: () => boolean) => Promise<T>, inputs: unknown[]): Async<T> {
  const [attempt, setAttempt] = useState(0);
  const request = useMemo(() => ({}), [...inputs, attempt]);
  const [{ answers, ...outcome }, setOutcome] = useState<Outcome<T> & { answers?: object }>({});
  useEffect(() => {
    let isLatest = true;
    call(() => isLatest).then(
      (value) => isLatest && setOutcome({ value, answers: request }),
      (thrown) => isLatest && setOutcome({ problem: toProblem(thrown), answers: request }),
    );
    return () => void (isLatest = false);
  }, [request]);
  return { ...outcome, isPending: answers !== request, retry: () => setAttempt(attempt + 1) };
}

/** Makes one call at a time and skips those that are out of date, so that a held key or a drag leaves no queue. */
export function useQueued<T>(call: () => Promise<T>, inputs: unknown[]): Async<T | undefined> {
  const last = useRef<Promise<unknown>>(Promise.resolve());
  return useAsync((isLatest) => {
    const result = last.current.then(() => (isLatest() ? call() : undefined));
    last.current = result.catch(() => {});
    return result;
  }, inputs);
}
