import { useState } from "preact/hooks";
import { formatMean, formatNumber } from "tfdata-wasm";
import { Notice } from "../ui/notice.js";
import { usePage } from "../ui/paged.js";
import { HistogramPlot } from "../ui/plots.js";
import { byLabel } from "../values/fields.js";
import { formatCount, formatSize, formatType, numberLiteral, plural } from "../values/format.js";
import type { Distribution } from "../worker/distribution.js";
import type { Statistics } from "../worker/passes.js";
import { conditionName } from "./filter.js";
import { matching } from "./tools.js";
import { type Pass, PassStatus, useStarted } from "./use-pass.js";

const STD_DIGITS = 6;

/** Shows the elements that match a condition. */
type FilterTo = (condition: string) => void;

interface StatisticsProps {
  pass: Pass<Statistics>;
  isRecord: boolean;
  where: string | undefined;
  filterTo: FilterTo;
}

export function StatisticsView({ pass, isRecord, where, filterTo }: StatisticsProps) {
  useStarted(pass);
  const [filter, setFilter] = useState("");
  const { fields = [], count = 0, moreFields } = pass.result ?? {};
  const labelled = fields.map((field, key) => ({ key, label: field.path || "value", field }));
  const found = matching(isRecord ? labelled.sort(byLabel) : labelled, filter);
  // A field that has values of several kinds is listed once for each.
  const presence = new Map<string, number>();
  for (const { path, present } of fields) presence.set(path, (presence.get(path) ?? 0) + present);
  const [page, pager] = usePage(found.length, 36, "fields");
  return (
    <div class="sheet wide" tabIndex={0}>
      <div class="line spread">
        <PassStatus pass={pass} label="Reading" />
        {pass.status === "done" && (
          <p role="status">
            {plural(fields.length, "field")} over {plural(count, "element")}
          </p>
        )}
        <input
          type="search"
          aria-label="Find a field"
          placeholder="Find a field"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      </div>
      {where && (
        <p>
          The statistics cover every element, and do not follow the filter <code>{where}</code>
        </p>
      )}
      {moreFields && <Notice tone="warning">Only the first {plural(fields.length, "field")} are counted.</Notice>}
      <div class="cards">
        {page.map((at) => (
          <FieldCard
            key={found[at].key}
            label={found[at].label}
            field={found[at].field}
            count={count}
            presentAsAnyKind={presence.get(found[at].field.path) ?? 0}
            filterTo={filterTo}
          />
        ))}
      </div>
      {pager}
    </div>
  );
}

/** Rounds down, so that 100% means all. */
const percent = (part: number, whole: number): string => `${Math.floor((1000 * part) / whole) / 10}%`;

interface FieldCardProps {
  label: string;
  field: Statistics["fields"][number];
  count: number;
  presentAsAnyKind: number;
  filterTo: FilterTo;
}

function FieldCard({ label, field, count, presentAsAnyKind, filterTo }: FieldCardProps) {
  const { dtype, shape, present, min, max, mean, std, nan, content, details, minLength, maxLength } = field;
  const name = conditionName(field.path);
  const missing = Math.max(0, count - presentAsAnyKind);
  const ofOtherKinds = count - present - missing;
  const lengthsVary = minLength !== maxLength;
  const { infinite = 0, lengths, distinct, bins } = details ?? {};
  const measure = dtype === "string" ? " length" : dtype?.startsWith("complex") ? " magnitude" : "";
  const figures: [name: string, text: string | false | undefined, condition?: string | false, isFlagged?: boolean][] = [
    [
      "Present",
      missing > 0 ? `${percent(count - missing, count)}, ${formatCount(missing)} missing` : "100%",
      missing > 0 && `!has(${name})`,
      missing > 0,
    ],
    ["Of another kind", ofOtherKinds > 0 && formatCount(ofOtherKinds), false, true],
    ["Min", min !== null && formatNumber(min, dtype), min !== null && `${name} == ${numberLiteral(min, dtype)}`],
    ["Max", max !== null && formatNumber(max, dtype), max !== null && `${name} == ${numberLiteral(max, dtype)}`],
    ["Mean", mean !== null && formatMean(field)],
    ["Std", std !== null && String(Number(std.toPrecision(STD_DIGITS)))],
    [
      "Fewest values",
      lengthsVary && formatCount(minLength ?? 0),
      `${present < count ? `has(${name}) && ` : ""}size(${name}) == ${minLength}`,
    ],
    ["Most values", lengthsVary && formatCount(maxLength ?? 0), `size(${name}) == ${maxLength}`],
    ["Min length", lengths && formatSize(lengths[0])],
    ["Max length", lengths && formatSize(lengths[1])],
    [
      "NaN",
      /float|complex/.test(dtype ?? "") && formatCount(nan),
      nan > 0 && min !== null && `isnan(${name})`,
      nan > 0,
    ],
    ["Infinite", infinite > 0 && formatCount(infinite), `${name} == 1e999 || ${name} == -1e999`, true],
    ["Content", content],
    ["Distinct", !!distinct && formatCount(distinct)],
  ];
  return (
    <section class="card" aria-label={label}>
      <header>
        <h2 title={label}>{label}</h2>
        <small>{formatType({ name: dtype ?? "", shape })}</small>
      </header>
      <dl class="figures">
        {figures.map(
          ([title, text, condition, isFlagged]) =>
            text && (
              <div key={title} class={isFlagged ? "flagged" : undefined}>
                <dt>{title}</dt>{" "}
                <dd>
                  <Filtering {...{ text, condition, filterTo }} />
                </dd>
              </div>
            ),
        )}
      </dl>
      {details?.mostCommon.length ? (
        <MostCommon {...{ label, name, filterTo }} distribution={details} />
      ) : (
        bins && <HistogramPlot label={`Histogram of ${label}${measure}`} bins={bins} />
      )}
    </section>
  );
}

function Filtering({ text, condition, filterTo }: { text: string; condition?: string | false; filterTo: FilterTo }) {
  if (!condition) return <span title={text}>{text}</span>;
  return (
    <button class="link" title={`Show the elements where ${condition}`} onClick={() => filterTo(condition)}>
      {text}
    </button>
  );
}

interface MostCommonProps {
  label: string;
  /** The field's name in a condition. */
  name: string;
  distribution: Distribution;
  filterTo: FilterTo;
}

function MostCommon({ label, name, distribution, filterTo }: MostCommonProps) {
  const { mostCommon, maxForgottenCount } = distribution;
  return (
    <>
      <ol class="most-common" aria-label={`Most common values of ${label}`}>
        {mostCommon.map(({ value, literal, count, uncertainty }, rank) => (
          <li key={rank} style={{ "--share": `${(100 * count) / mostCommon[0].count}%` }}>
            <Filtering text={value} condition={literal && `${name} == ${literal}`} filterTo={filterTo} />{" "}
            <span>
              {formatCount(count)}
              {uncertainty > 0 && ` to ${formatCount(count + uncertainty)}`}
            </span>
          </li>
        ))}
      </ol>
      {!!maxForgottenCount && (
        <p class="hint">
          There are too many distinct values to count them all. A value that occurs no more than{" "}
          {plural(maxForgottenCount, "time")} may be missing from this list.
        </p>
      )}
    </>
  );
}
