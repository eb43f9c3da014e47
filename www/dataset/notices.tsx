// The notices above the tabs: skipped data, warnings, and features that are easy to miss.
import type { ComponentChildren } from "preact";
import type { Problem, Warning } from "tfdata-wasm";
import { Icon } from "../ui/icon.js";
import { Notice, ProblemText } from "../ui/notice.js";
import { formatSize, listNames, plural } from "../values/format.js";
import { describeProblem, isDamage, worstFirst } from "../values/problem.js";
import type { Download } from "../worker/exports.js";
import type { Column } from "./row-store.js";
import type { Session } from "./session.js";
import { type Pass, PassStatus } from "./use-pass.js";

const MAX_WARNINGS = 20;
const MAX_LISTED_PROBLEMS = 3;

interface SkippedProps {
  problems: Problem[];
  repair: Pass<Download>;
  /** This is absent if the list of problems is already in view. */
  showAll?: () => void;
}

export function SkippedNotice({ problems, repair, showAll }: SkippedProps) {
  const [worst] = worstFirst(problems);
  const damage = isDamage(worst) ? worst : undefined;
  const isWrongKind = problems.some(({ reason }) => reason === "wrong-record-kind");
  const isBusy = repair.status === "running";
  const isMismatch = problems.some(({ code }) => code === "mismatch");
  const cause = isWrongKind
    ? "are not of the chosen kind"
    : isMismatch
      ? "do not fit the declared features"
      : "cannot be shown";
  const shown =
    worst.reason === "rest-left-out"
      ? "The rest of the file is left out, from the damage on"
      : "What can be read is shown";
  const title = damage
    ? `This dataset is ${damage.reason === "missing-data" ? "incomplete" : "damaged"}. ${shown}.`
    : `Some records are intact, but ${cause}.`;
  return (
    <Notice tone={damage ? "danger" : "warning"} title={title}>
      {showAll && <ProblemText problem={worst} />}
      <div class="line">
        {(damage || isWrongKind) && (
          <button onClick={() => isBusy || repair.start()} aria-disabled={isBusy}>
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
      {repair.result && <Saved download={{ ...repair.result, problems: [] }} />}
    </Notice>
  );
}

/** Says what a download holds, and what it lacks. `scope` tells which elements those are. */
export function Saved({
  download,
  scope,
  children,
}: {
  download: Download;
  scope?: string;
  children?: ComponentChildren;
}) {
  const { name, blob, count, splits, notes = [], problems } = download;
  const parts = [plural(count, "element"), splits && `in ${listNames(Object.keys(splits))}`, scope];
  return (
    <div class="saved" role="status">
      <p>
        Saved {name}, {formatSize(blob.size)}: {parts.filter(Boolean).join(" ")}.
      </p>
      {children}
      {notes.map((note) => (
        <p key={note}>{note.replace(/^./, (letter) => letter.toUpperCase()).replace(/\.?$/, ".")}</p>
      ))}
      {problems.length > 0 && (
        <p>It leaves out what could not be read, because of {plural(problems.length, "problem")}:</p>
      )}
      {worstFirst(problems)
        .slice(0, MAX_LISTED_PROBLEMS)
        .map((problem) => (
          <ProblemText key={problem.message} problem={problem} />
        ))}
    </div>
  );
}

interface WarningsProps {
  session: Session;
  warnings: Warning[];
  openPart: (part: string) => void;
}

export function Warnings({ session: { input, info }, warnings, openPart }: WarningsProps) {
  const missingLabels = info.tfds?.missingLabels ?? [];
  if (missingLabels.length > 0) {
    const message = `Some classes are shown by number only, because the folder has no ${listNames(missingLabels)}.`;
    warnings = [{ reason: "missing-metadata", message }, ...warnings];
  }
  const distinct = [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
  return distinct.slice(0, MAX_WARNINGS).map((warning) => (
    <Notice key={warning.message} tone="warning">
      <p>{describeProblem(warning)}</p>
      {warning.reason === "mixed-names" && input.folder !== undefined && (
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
