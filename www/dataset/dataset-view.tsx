import { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";
import { Inspector } from "../inspect/inspector.js";
import { type Route, withPart } from "../navigation/route.js";
import type { Router } from "../navigation/use-router.js";
import { Failure, Notice } from "../ui/notice.js";
import { Tabs } from "../ui/tabs.js";
import { isDamage } from "../values/problem.js";
import { About } from "./about.js";
import type { Browsing } from "./browsing.js";
import { CodeView } from "./code.js";
import { ExportView } from "./export.js";
import { FilterBox, conditionName } from "./filter.js";
import { Gallery } from "./gallery.js";
import { LateFeatures, SkippedNotice, Warnings } from "./notices.js";
import { type Column, RowStore } from "./row-store.js";
import { type Session, hasFeatures } from "./session.js";
import { StatisticsView } from "./statistics.js";
import { Table } from "./table.js";
import { ColumnPicker, JumpToIndex, shownColumns } from "./tools.js";
import { useCursor } from "./use-cursor.js";
import { usePasses } from "./use-passes.js";
import { handOver, useViewState } from "./use-view-state.js";
import { VerifyView } from "./verify.js";

const TABS = ["Elements", "Gallery", "Statistics", "Verify", "Code", "Export"] as const;

/** Until the count is known, the table offers this many rows past the last one read. */
const LOOK_AHEAD = 64;
/** A larger dataset at a URL is not downloaded a second time unless the person asks. */
const MAX_SEARCHED_DOWNLOAD_BYTES = 64e6;

function isCheapToReadAgain({ input, info }: Session): boolean {
  const isLocal = input.commandPaths || input.files.every(({ content }) => typeof content !== "string");
  return !!isLocal || info.files.reduce((sum, { size }) => sum + (size ?? Infinity), 0) <= MAX_SEARCHED_DOWNLOAD_BYTES;
}

function exampleCondition(columns: Column[]): string {
  const column = columns.find(({ isNumber, label }) => isNumber && !/^\d/.test(label));
  return column ? `${conditionName(column.label)} > 0` : "$index < 100";
}

export function DatasetView({ session, router, reopen }: { session: Session; router: Router; reopen: () => void }) {
  const { reader, info } = session;
  const [, redraw] = useReducer<number, void>((turn) => turn + 1, 0);
  const { where } = router.route;
  const initial = useViewState(router.route);
  const isFirstRender = useRef(true);
  useEffect(() => void (isFirstRender.current = false), []);
  const store = useMemo(() => new RowStore(reader, redraw, initial.columns, where), [where]);
  useLayoutEffect(() => () => store.close(), [store]);
  const places = useMemo(() => (isFirstRender.current ? initial.places : { table: {}, gallery: {} }), [where]);
  const { cursor, isInspecting, move, inspect, close } = useCursor(router, initial.cursor);
  const [choices, setChoices] = useState(initial.choices);
  const [leadingColumns, setLeadingColumns] = useState(initial.leadingColumns);
  const [pictureKey, setPictureKey] = useState("");
  const passes = usePasses(session, where, (fields) => {
    if (hasFeatures(info)) store.addFeatures(fields, info.records === "sequence-example");
    store.markPictures(fields);
  });
  const { counting, featureSearch, statistics, verifying, python, repair, copyReadable, matching, exporting } = passes;
  const navigate = (change: Route): void => {
    const route = { ...router.route, ...change };
    const onlyDeclares = "declared" in change && change.records === info.records;
    if (onlyDeclares)
      handOver({ columns: store.columns, choices, leadingColumns, places, cursor }, router.route, route);
    router.push(route);
  };
  // Counting waits for the first rows, so that it does not delay them.
  const hasAnswered = store.seen > 0 || store.limit === 0;
  useEffect(() => void (hasAnswered && counting.start()), [hasAnswered]);

  const counted = counting.status === "done" ? counting.result?.count : undefined;
  const total = where ? counted : (store.count ?? counted);
  const count = where ? (store.count ?? (matching.status === "done" ? matching.result : undefined)) : total;
  useLayoutEffect(() => {
    if (where) matching.start();
    else matching.cancel();
    if (!isInspecting && !isFirstRender.current) move({ index: 0 });
  }, [where]);
  const visited = Math.ceil(Math.max(places.table.firstElement ?? 0, places.gallery.firstElement ?? 0));
  const length = Math.min(
    store.limit,
    count ??
      (where
        ? Math.max(matching.result ?? 0, store.seen + 1, visited && visited + LOOK_AHEAD)
        : Math.max(counting.result?.count ?? 0, Math.max(store.seen, visited) + LOOK_AHEAD, cursor.index + 1)),
  );
  // A jump made before the count was known may have gone past the end.
  useEffect(() => void (count && cursor.index >= count && move({ index: count - 1 })), [cursor, count]);
  // A field that has been empty so far may hold pictures further on.
  const hasEmptyColumn = [...store.columns.values()].some((column) => column.isEmpty);
  const mayHaveMoreFeatures = (hasFeatures(info) || hasEmptyColumn) && total !== undefined && store.rows.size < total;
  useEffect(() => {
    if (mayHaveMoreFeatures && featureSearch.status === "idle" && isCheapToReadAgain(session)) featureSearch.start();
  }, [mayHaveMoreFeatures]);

  const columns = [...new Set([...leadingColumns, ...store.columns.values()])];
  const pictures = columns.filter((column) => column.hasPictures);
  const picture = pictures.find(({ key }) => key === pictureKey) ?? pictures[0];
  const tabs = TABS.filter((name) => name !== "Gallery" || picture);
  const tab = tabs.find((name) => name === router.route.tab) ?? "Elements";
  const browsing: Omit<Browsing, "place"> = {
    ...{ store, length, cursor, move, inspect },
    columns: shownColumns(columns, choices),
    isCounted: count !== undefined,
  };

  const found = [counting, featureSearch, statistics, verifying].map(({ result }) => result?.problems ?? []);
  const problems = found.reduce((most, some) => (some.length > most.length ? some : most), store.problems);
  // The filter box shows a fault in the condition.
  const failure = (where && matching.problem ? undefined : store.failure) ?? counting.problem;
  const retry = (): void => {
    if (failure?.reason === "file-changed") return reopen();
    store.retry();
    if (counting.problem) counting.start();
  };
  // Picked files stay unreadable once they have changed.
  const canRetry = failure?.reason !== "file-changed" || router.route.local === undefined;
  const filterBy = (condition: string | undefined): void => {
    navigate({ where: condition, tab: isBrowsing ? router.route.tab : undefined, element: undefined });
    if (condition !== where || !matching.problem) return;
    store.retry();
    matching.start();
  };
  const openPart = (part?: string): void => router.push(withPart(router.route, part));
  const warnings = [...info.warnings, ...store.warnings, ...(counting.result?.warnings ?? [])];
  const isBrowsing = tab === "Elements" || tab === "Gallery";
  // The other tabs need the first rows too, which show the fields and start the counting.
  useEffect(() => void (!isBrowsing && store.seen === 0 && store.want(0, 0)), [store]);
  const tools = isBrowsing && (
    <>
      {!where && <JumpToIndex count={count} jump={(index) => move({ index })} />}
      {tab === "Elements" && <ColumnPicker columns={columns} choices={choices} onChange={setChoices} />}
      {tab === "Gallery" && pictures.length > 1 && (
        <select
          aria-label="Picture field"
          value={picture.key}
          onChange={(event) => setPictureKey(event.currentTarget.value)}
        >
          {pictures.map(({ key, label }) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </select>
      )}
    </>
  );
  // The table then shows fields by number, which the library does not know.
  const lacksSchema = info.records === "bytes" && columns.some(({ path }) => path.length > 0);
  const filter = isBrowsing && (
    <FilterBox {...{ where, matching }} example={exampleCondition(lacksSchema ? [] : columns)} onChange={filterBy} />
  );

  return (
    <main class="dataset" tabIndex={-1}>
      <About
        {...{ session, columns, counting, navigate, openPart }}
        count={total}
        featureSearch={mayHaveMoreFeatures ? featureSearch : undefined}
      />
      <div class="work">
        <div class="notices">
          {failure && <Failure problem={failure} title="Reading stopped" retry={canRetry ? retry : undefined} />}
          {problems.length > 0 && (
            <SkippedNotice
              problems={problems}
              repair={problems.some(isDamage) ? repair : copyReadable}
              showAll={tab === "Verify" ? undefined : () => navigate({ tab: "Verify" })}
            />
          )}
          <Warnings {...{ session, warnings, openPart }} />
          {lacksSchema && (where || tab === "Statistics" || tab === "Export") && (
            <Notice tone="warning">
              <p>
                Filters, statistics and exports take each record as one value. Drop its .proto files here to work on its
                fields.
              </p>
            </Notice>
          )}
          {tab === "Elements" && leadingColumns.length === 0 && (
            <LateFeatures columns={columns} show={setLeadingColumns} />
          )}
        </div>
        <Tabs label="Views" names={tabs} selected={tab} onSelect={(tab) => navigate({ tab })} {...{ tools, filter }}>
          {isBrowsing && length === 0 && (
            <p class="placeholder">
              {where
                ? !matching.problem && "No element matches the filter."
                : failure || problems.length
                  ? "No element could be read."
                  : "This dataset has no elements."}
            </p>
          )}
          {tab === "Elements" && length > 0 && <Table key={where} {...browsing} place={places.table} />}
          {tab === "Gallery" && <Gallery key={where} {...browsing} place={places.gallery} picture={picture} />}
          {isBrowsing && isInspecting && <Inspector {...{ session, cursor, length, where, move }} close={close} />}
          {tab === "Statistics" && (
            <StatisticsView pass={statistics} isRecord={info.records !== null} where={where} filterTo={filterBy} />
          )}
          {tab === "Verify" && <VerifyView pass={verifying} />}
          {tab === "Code" && <CodeView {...{ session, where, python }} isSkipping={problems.length > 0} />}
          {tab === "Export" && (
            <ExportView
              {...{ info, exporting, where }}
              hasPictures={!!picture && !lacksSchema}
              isSkipping={problems.length > 0}
            />
          )}
        </Tabs>
      </div>
    </main>
  );
}
