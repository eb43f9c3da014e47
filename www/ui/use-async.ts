import { useEffect, useState } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { toProblem } from "../values/problem.js";

/** The latest call's outcome. The one before it stays until then, so that nothing flickers. */
export function useAsync<T>(call: () => Promise<T>, inputs: unknown[]): { value?: T; problem?: Problem } {
  const [outcome, setOutcome] = useState<{ value?: T; problem?: Problem }>({});
  useEffect(() => {
    let latest = true;
    call().then(
      (value) => latest && setOutcome({ value }),
      (thrown) => latest && setOutcome({ problem: toProblem(thrown) }),
    );
    return () => void (latest = false);
  }, inputs);
  return outcome;
}
