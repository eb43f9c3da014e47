// The notices above the tabs: skipped data, warnings, and features that are easy to miss.
import type { Problem, Warning } from "tfdata-wasm";
import { Icon } from "../ui/icon.js";
import { Notice, ProblemText } from "../ui/notice.js";
import { listNames, plural } from "../values/format.js";
import { describeProblem, isDamage } from "../values/problem.js";
import type { Download } from "../worker/exports.js";
import type { Column } from "./row-store.js";
import type { Session } from "./session.js";
import { type Pass, PassStatus } from "./use-pass.js";

const MAX_WARNINGS = 20;

interface SkippedProps {
  problems: Problem[];
  repair: Pass<Download>;
  /** This is absent if the list of problems is already in view. */
  showAll?: () => void;
}

export function SkippedNotice({ problems, repair, showAll }: SkippedProps) {
  const damage = problems.find(isDamage);
  const isWrongKind = problems.some(({ reason }) => reason === "wrong-record-kind");
  const isMismatch = problems.some(({ code }) => code === "mismatch");
  const cause = isWrongKind
    ? "are not of the chosen kind"
    : isMismatch
      ? "do not fit the declared features"
      : "cannot be shown";
  const title = damage
    ? `This dataset is ${damage.reason === "missing-data" ? "incomplete" : "damaged"}. All that is intact is shown.`
    : `Some records are intact, but ${cause}.`;
  return (
    <Notice tone={damage ? "danger" : "warning"} title={title}>
      {showAll && <ProblemText problem={damage ?? problems[0]} />}
      <div class="line">
        {(damage || isWrongKind) && (
          <button onClick={repair.start} disabled={repair.status === "running"}>
            <Icon name="download" />
            {damage ? "Download a repaired copy" : "Download a copy without them"}
          </button>
        )}
        {showAll && (
          <button class="quiet" onClick={showAll}>
            {problems.length > 1 ? "See every problem" : "See the details"}
          </button>
        )}
      </div>
      <PassStatus pass={repair} label="Repairing" />
    </Notice>
  );
}

interface WarningsProps {
  session: Session;
  warnings: Warning[];
  openPart: (part: string) => void;
}

export function Warnings({ session: { input, info }, warnings, openPart }: WarningsProps) {
  const distinct = [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
  return distinct.slice(0, MAX_WARNINGS).map((warning) => (
    <Notice key={warning.message} tone="warning">
      <p>{describeProblem(warning)}</p>
      {warning.reason === "mixed-names" && input.layout === "folder" && (
        <select aria-label="Open only one file" onChange={(event) => openPart(event.currentTarget.value)}>
          <option hidden>Open only one file…</option>
          {info.files.map(({ path }) => (
            <option key={path}>{path}</option>
          ))}
        </select>
      )}
    </Notice>
  ));
}

export function LateFeatures({ columns, show }: { columns: Column[]; show: (columns: Column[]) => void }) {
  const late = columns.filter((column) => column.isLate);
  if (late.length === 0) return null;
  return (
    <Notice tone="warning">
      <div class="line">
        <p>
          The first rows lack {plural(late.length, "feature")} that later ones have:{" "}
          {listNames(late.map(({ label }) => label))}.
        </p>
        <button class="quiet" onClick={() => show(late)}>
          Show first
        </button>
      </div>
    </Notice>
  );
}
