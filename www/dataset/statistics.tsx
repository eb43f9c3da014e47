import { useState } from "preact/hooks";
import { formatMean, formatNumber } from "tfdata-wasm";
import { Notice } from "../ui/notice.js";
import { usePage } from "../ui/paged.js";
import { HistogramPlot } from "../ui/plots.js";
import { byLabel } from "../values/fields.js";
import { formatCount, formatSize, formatType, plural } from "../values/format.js";
import type { Distribution } from "../worker/distribution.js";
import type { Statistics } from "../worker/passes.js";
import { matching } from "./tools.js";
import { type Pass, PassStatus, useStarted } from "./use-pass.js";

export function StatisticsView({ pass, isRecord }: { pass: Pass<Statistics>; isRecord: boolean }) {
  useStarted(pass);
  const [filter, setFilter] = useState("");
  const { fields = [], count = 0, moreFields } = pass.result ?? {};
  const labelled = fields.map((field, key) => ({ key, label: field.path || "value", field }));
  const found = matching(isRecord ? labelled.sort(byLabel) : labelled, filter);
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
      {moreFields && <Notice tone="warning">Only the first {plural(fields.length, "field")} are counted.</Notice>}
      <div class="cards">
        {page.map((at) => (
          <FieldCard key={found[at].key} label={found[at].label} field={found[at].field} count={count} />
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
}

function FieldCard({ label, field, count }: FieldCardProps) {
  const { dtype, shape, present, min, max, mean, nan, content, details } = field;
  const { infinite = 0, lengths, distinct, bins } = details ?? {};
  const measure = dtype === "string" ? " length" : dtype?.startsWith("complex") ? " magnitude" : "";
  const figures: [name: string, text: string | false | undefined, isFlagged?: boolean][] = [
    [
      "Present",
      present < count ? `${percent(present, count)}, ${formatCount(count - present)} missing` : "100%",
      present < count,
    ],
    ["Min", min !== null && formatNumber(min, dtype)],
    ["Max", max !== null && formatNumber(max, dtype)],
    ["Mean", mean !== null && formatMean(field)],
    ["Min length", lengths && formatSize(lengths[0])],
    ["Max length", lengths && formatSize(lengths[1])],
    ["NaN", /float|complex/.test(dtype ?? "") && formatCount(nan), nan > 0],
    ["Infinite", infinite > 0 && formatCount(infinite), true],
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
          ([name, text, isFlagged]) =>
            text && (
              <div key={name} class={isFlagged ? "flagged" : undefined}>
                <dt>{name}</dt> <dd>{text}</dd>
              </div>
            ),
        )}
      </dl>
      {details?.mostCommon.length ? (
        <MostCommon label={label} distribution={details} />
      ) : (
        bins && <HistogramPlot label={`Histogram of ${label}${measure}`} bins={bins} />
      )}
    </section>
  );
}

function MostCommon({ label, distribution }: { label: string; distribution: Distribution }) {
  const { mostCommon, maxForgottenCount } = distribution;
  return (
    <>
      <ol class="most-common" aria-label={`Most common values of ${label}`}>
        {mostCommon.map(({ value, count, uncertainty }, rank) => (
          <li key={rank} style={{ "--share": `${(100 * count) / mostCommon[0].count}%` }}>
            <span title={value}>{value}</span>{" "}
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
