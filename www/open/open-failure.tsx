import type { Compression, Problem } from "tfdata-wasm";
import type { Route } from "../navigation/route.js";
import type { Router } from "../navigation/use-router.js";
import { Notice, ProblemText } from "../ui/notice.js";
import type { Input } from "../worker/input.js";

interface OpenFailureProps {
  input?: Input;
  problem: Problem;
  canReadAsMessage?: boolean;
  router: Router;
  reopen: () => void;
}

const COMPRESSIONS: Compression[] = ["none", "gzip", "zlib", "snappy"];

/** Says why something did not open, and offers what is left to try. */
export function OpenFailure({ input, problem, canReadAsMessage, router, reopen }: OpenFailureProps) {
  const { route } = router;
  const choose = (choices: Route): void => router.push({ ...route, ...choices });
  if (input && problem.reason === "several-datasets" && problem.choices) {
    return (
      <Notice tone="warning" title={`${input.name} holds several datasets. Choose the one to open.`} takesFocus>
        <div class="line choices">
          {problem.choices.map((part) => (
            <button key={part} onClick={() => choose({ part })}>
              {part}
            </button>
          ))}
        </div>
      </Notice>
    );
  }
  const mayHoldRecords =
    problem.code === "unknown-format" && problem.reason !== "empty-file" && input?.layout === "shards";
  const mayBeTemporary = problem.code === "io" && (input || (route.local ?? route.url) === undefined);
  return (
    <Notice tone="danger" title={input ? `Could not open ${input.name}` : "Nothing was opened"} takesFocus>
      <ProblemText problem={problem} />
      <div class="line">
        {mayBeTemporary && <button onClick={reopen}>Try again</button>}
        {canReadAsMessage && <button onClick={() => choose({ readAs: "message" })}>Read as a message</button>}
        {mayHoldRecords && (
          <select
            aria-label="Search it for intact records"
            onChange={(event) => choose({ readAs: "dataset", compression: event.currentTarget.value as Compression })}
          >
            <option hidden>Search it for intact records…</option>
            {COMPRESSIONS.map((name) => (
              <option key={name} value={name}>
                {name === "none" ? "not compressed" : name}
              </option>
            ))}
          </select>
        )}
      </div>
    </Notice>
  );
}
