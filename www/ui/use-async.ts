import { useEffect, useState } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { toProblem } from "../values/problem.js";

interface Outcome<T> {
  value?: T;
  problem?: Problem;
}

/** Returns the outcome of the latest call. The previous outcome stays until then, so that nothing flickers. */
export function useAsync<T>(call: () => Promise<T>, inputs: unknown[]): Outcome<T> & { retry: () => void } {
  const [outcome, setOutcome] = useState<Outcome<T>>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    let isLatest = true;
    call().then(
      (value) => isLatest && setOutcome({ value }),
      (thrown) => isLatest && setOutcome({ problem: toProblem(thrown) }),
    );
    return () => void (isLatest = false);
  }, [...inputs, attempt]);
  return { ...outcome, retry: () => setAttempt(attempt + 1) };
}
