import { useState } from "preact/hooks";
import { Notice } from "../ui/notice.js";
import { usePage } from "../ui/paged.js";
import { HistogramPlot } from "../ui/plots.js";
import { formatCount, formatNumber, formatRounded, formatSize, formatType, plural } from "../values/format.js";
import type { FieldStatistics, Statistics } from "../worker/statistics.js";
import { matching } from "./tools.js";
import { type Pass, PassStatus, useStarted } from "./use-pass.js";

export function StatisticsView({ pass }: { pass: Pass<Statistics> }) {
  useStarted(pass);
  const [filter, setFilter] = useState("");
  const { fields = [], count = 0, partial = false } = pass.result ?? {};
  const found = matching(fields, filter);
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
      {partial && <Notice tone="warning">Only the first {plural(fields.length, "field")} are counted.</Notice>}
      <div class="cards">
        {page.map((at) => (
          <FieldCard key={found[at].key} field={found[at]} count={count} />
        ))}
      </div>
      {pager}
    </div>
  );
}

/** Rounds down, so that 100% means all. */
const percent = (part: number, whole: number): string => `${Math.floor((1000 * part) / whole) / 10}%`;

function FieldCard({ field, count }: { field: FieldStatistics; count: number }) {
  const { label, dtype, present, min, max, mean, nan, infinite, distinct, contents, commonest, bins } = field;
  const isString = dtype === "string";
  const bound = (value: number | bigint): string => (isString ? formatSize(Number(value)) : formatNumber(value, dtype));
  const measure = isString ? " length" : dtype?.startsWith("complex") ? " magnitude" : "";
  const figures: [name: string, text: string | false, isFlagged?: boolean][] = [
    [
      "Present",
      present < count ? `${percent(present, count)}, ${formatCount(count - present)} missing` : "100%",
      present < count,
    ],
    [`Min${measure}`, min !== null && bound(min)],
    [`Max${measure}`, max !== null && bound(max)],
    [`Mean${measure}`, mean !== null && !isString && formatRounded(mean)],
    ["NaN", /float|complex/.test(dtype ?? "") && formatCount(nan), nan > 0],
    ["Infinite", infinite > 0 && formatCount(infinite), true],
    ["Holds", isString && contents.map(([name]) => name).join(", ")],
    ["Distinct", !!distinct && formatCount(distinct)],
  ];
  return (
    <section class="card" aria-label={label}>
      <header>
        <h2 title={label}>{label}</h2>
        <small>{formatType(field.type)}</small>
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
      {commonest.length > 0 ? (
        <Commonest field={field} />
      ) : (
        bins && <HistogramPlot label={`Histogram of ${label}${measure}`} bins={bins} />
      )}
    </section>
  );
}

function Commonest({ field: { label, commonest, distinct } }: { field: FieldStatistics }) {
  return (
    <ol class="commonest" aria-label={`Commonest values of ${label}`}>
      {commonest.map(([text, count], at) => (
        <li key={at} style={{ "--share": `${(100 * count) / commonest[0][1]}%` }}>
          <span title={text}>{text}</span>{" "}
          <span>
            {distinct === null && "≥ "}
            {formatCount(count)}
          </span>
        </li>
      ))}
    </ol>
  );
}
