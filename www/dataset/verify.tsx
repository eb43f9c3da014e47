import { type Problem, type Verification, redactUrls } from "tfdata-wasm";
import { Notice, ProblemText } from "../ui/notice.js";
import { usePage } from "../ui/paged.js";
import { formatCount, plural } from "../values/format.js";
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
          <p>Every byte was read and every checksum matches: {plural(count, "element")} intact.</p>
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
    path && redactUrls(path),
    record !== undefined && `record ${formatCount(record)}`,
    offset !== undefined && `offset ${formatCount(offset)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
