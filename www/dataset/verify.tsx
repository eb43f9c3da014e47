import type { Problem, Verification } from "tfdata-wasm";
import { Icon } from "../ui/icon.js";
import { Notice, ProblemText } from "../ui/notice.js";
import { usePage } from "../ui/paged.js";
import { formatCount, plural } from "../values/format.js";
import type { Download } from "../worker/passes.js";
import { type Pass, PassStatus, useStarted } from "./use-pass.js";

export function VerifyView({ pass }: { pass: Pass<Verification> }) {
  useStarted(pass);
  const { problems = [], count = 0, ok } = pass.result ?? {};
  const [page, pager] = usePage(problems.length, 50, "problems");
  return (
    <div class="sheet" tabIndex={0}>
      <PassStatus pass={pass} label="Verifying" />
      {ok && (
        <Notice tone="good" title="No problems found">
          <p>Every byte was read and every checksum holds: {plural(count, "element")} intact.</p>
        </Notice>
      )}
      {ok === false && (
        <h2>
          {plural(problems.length, "problem")}, {plural(count, "element")} intact
        </h2>
      )}
      {ok === false && (
        <ol class="problems" aria-label="Problems">
          {page.map((at) => (
            <li key={at}>
              <ProblemText problem={problems[at]} />
              <small>{placeOf(problems[at])}</small>
            </li>
          ))}
        </ol>
      )}
      {pager}
    </div>
  );
}

function placeOf({ path, record, offset }: Problem): string {
  const parts = [
    path,
    record !== undefined && `record ${formatCount(record)}`,
    offset !== undefined && `offset ${formatCount(offset)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

interface DamageProps {
  problems: Problem[];
  repair: Pass<Download>;
  /** Absent where the list is already in view. */
  showAll?: () => void;
}

export function DamageNotice({ problems, repair, showAll }: DamageProps) {
  return (
    <Notice tone="danger" title="This dataset is damaged. All that is intact is shown.">
      {showAll && <ProblemText problem={problems[0]} />}
      <div class="line">
        <button onClick={repair.start} disabled={repair.status === "running"}>
          <Icon name="download" />
          Download a repaired copy
        </button>
        {showAll && (
          <button class="quiet" onClick={showAll}>
            {problems.length > 1 ? "See every problem" : "See the details"}
          </button>
        )}
        <PassStatus pass={repair} label="Repairing" />
      </div>
    </Notice>
  );
}
