import type { Compression, Problem } from "tfdata-wasm";
import { type Route, withPart } from "../navigation/route.js";
import type { Router } from "../navigation/use-router.js";
import { Notice, ProblemText } from "../ui/notice.js";
import type { Input } from "../worker/input.js";

interface OpenFailureProps {
  input?: Input;
  problem: Problem;
  canReadAsMessage?: boolean;
  splits?: string[];
  router: Router;
  retry: () => void;
}

const COMPRESSIONS: Compression[] = ["none", "gzip", "zlib", "snappy"];

/** Says why something did not open, and offers what is left to try. */
export function OpenFailure({ input, problem, canReadAsMessage, splits, router, retry }: OpenFailureProps) {
  const { route } = router;
  const choose = (choices: Route): void => router.push({ ...route, ...choices });
  const goBack = input?.part && <button onClick={() => router.push(withPart(route))}>Choose another dataset</button>;
  if (input && problem.reason === "several-datasets" && problem.choices) {
    const hasLogs = input.files.some(({ path }) => path.includes("tfevents"));
    return (
      <Notice
        tone="warning"
        title={`${input.part ?? input.name} holds several datasets. Choose the one to open.`}
        takesFocus
      >
        <ProblemText problem={problem} />
        <div class="line choices">
          {problem.choices.map((part) => (
            <button key={part} onClick={() => router.push(withPart(route, part))}>
              {part}
            </button>
          ))}
          {hasLogs && <button onClick={() => choose({ records: "scalars" })}>Read the scalars of all the runs</button>}
          {goBack}
        </div>
      </Notice>
    );
  }
  const mayHoldRecords =
    problem.code === "unknown-format" && problem.reason !== "empty-file" && input && input.folder === undefined;
  // Picked files stay unreadable once they have changed.
  const mayBeTemporary = problem.code === "io" && route.local === undefined && (input || route.url === undefined);
  return (
    <Notice tone="danger" title={input ? `Could not open ${input.name}` : "Nothing was opened"} takesFocus>
      <ProblemText problem={problem} />
      <div class="line choices">
        {mayBeTemporary && <button onClick={retry}>Try again</button>}
        {splits?.map((split) => (
          <button key={split} onClick={() => choose({ split })}>
            Open the split {split}
          </button>
        ))}
        {goBack}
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
