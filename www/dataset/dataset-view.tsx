import { useEffect, useReducer, useState } from "preact/hooks";
import type { Problem, Verification } from "tfdata-wasm";
import { Inspector } from "../inspect/inspector.js";
import type { Open } from "../open/use-drop.js";
import { Failure, Notice } from "../ui/notice.js";
import { Tabs } from "../ui/tabs.js";
import { download } from "../ui/download.js";
import type { Count, Facts } from "../worker/browse.js";
import { type Reader, startReader } from "../worker/connect.js";
import type { Input } from "../worker/input.js";
import type { Download, Statistics } from "../worker/passes.js";
import type { Report } from "../worker/report.js";
import { About } from "./about.js";
import type { Browsing, Cursor } from "./browsing.js";
import { Gallery } from "./gallery.js";
import { RowStore } from "./row-store.js";
import { StatisticsView } from "./statistics.js";
import { Table } from "./table.js";
import { CodeView, ExportView } from "./take-away.js";
import { type ColumnChoices, ColumnPicker, JumpToIndex, shownColumns } from "./tools.js";
import { usePass } from "./use-pass.js";
import { DamageNotice, VerifyView } from "./verify.js";

export interface Session {
  input: Input;
  reader: Reader;
  facts: Facts;
}

const TABS = ["Elements", "Gallery", "Statistics", "Verify", "Code", "Export"] as const;

/** Until the count is known, the table offers this many rows past the last one read. */
const LOOK_AHEAD = 64;

function useOwnWorker<Result>(
  run: (reader: Reader, report: Report<Result>) => Promise<Result>,
  onDone?: (result: Result) => void,
) {
  return usePass<Result>(async (signal, report) => run(await startReader(signal), report), onDone);
}

/** They live here rather than in their tabs, and so go on while the person looks at another. */
function usePasses({ input, reader: browser }: Session) {
  const save = ({ name, blob }: Download): void => download(name, blob);
  return {
    counting: usePass<Count>((signal, report) => {
      signal.onabort = () => browser.stopCounting();
      return browser.count(report);
    }),
    statistics: useOwnWorker<Statistics>((reader, report) => reader.statistics(input, report)),
    verifying: useOwnWorker<Verification>((reader, report) => reader.verify(input, report)),
    python: useOwnWorker<string>((reader, report) => reader.pythonCode(input, report)),
    repair: useOwnWorker<Download>((reader, report) => reader.repair(input, report), save),
    jsonl: useOwnWorker<Download>((reader, report) => reader.exportAs(input, "jsonl", report), save),
    csv: useOwnWorker<Download>((reader, report) => reader.exportAs(input, "csv", report), save),
  };
}

export function DatasetView({ session, open }: { session: Session; open: Open }) {
  const { input, reader, facts } = session;
  const [, redraw] = useReducer<number, void>((turn) => turn + 1, 0);
  const [store] = useState(() => new RowStore(reader, redraw));
  const [tab, setTab] = useState<(typeof TABS)[number]>("Elements");
  const [cursor, move] = useState<Cursor>({ index: 0 });
  const [isInspecting, setInspecting] = useState(false);
  const [choices, setChoices] = useState<ColumnChoices>(new Map());
  const [pictureKey, setPictureKey] = useState("");
  const { counting, statistics, verifying, python, repair, jsonl, csv } = usePasses(session);
  // The first rows go first.
  const hasAnswered = store.seen > 0 || store.limit === 0;
  useEffect(() => void (hasAnswered && counting.start()), [hasAnswered]);

  const counted = counting.status === "done" ? counting.result?.count : undefined;
  const count = store.count ?? counted;
  const length = Math.min(
    store.limit,
    count ?? Math.max(counting.result?.count ?? 0, store.seen + LOOK_AHEAD, cursor.index + 1),
  );
  // A jump made before the count was known may have gone past the end.
  useEffect(() => void (length > 0 && cursor.index >= length && move({ index: length - 1 })), [cursor, length]);

  const columns = [...store.columns.values()];
  const pictures = columns.filter((column) => column.hasPictures);
  const picture = pictures.find(({ key }) => key === pictureKey) ?? pictures[0];
  const browsing: Browsing = {
    ...{ store, length, cursor, move },
    columns: shownColumns(columns, choices),
    isCounted: count !== undefined,
    inspect(cursor) {
      move(cursor);
      setInspecting(true);
    },
  };

  const found: Problem[][] = [store.problems, counting.result?.problems ?? [], verifying.result?.problems ?? []];
  const problems = found.reduce((most, some) => (some.length > most.length ? some : most));
  const failure = store.failure ?? counting.problem;
  const warnings = new Set([...facts.warnings, ...store.warnings, ...(counting.result?.warnings ?? [])]);
  const isBrowsing = tab === "Elements" || tab === "Gallery";
  const tools = isBrowsing && (
    <>
      <JumpToIndex count={count} jump={(index) => move({ index })} />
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

  return (
    <main class="dataset">
      <About {...{ facts, columns, count, counting }} readAs={(records) => open(() => ({ ...input, records }))} />
      <div class="work">
        <div class="notices">
          {failure && <Failure problem={failure} title="Reading stopped" />}
          {problems.length > 0 && (
            <DamageNotice
              problems={problems}
              repair={repair}
              showAll={tab === "Verify" ? undefined : () => setTab("Verify")}
            />
          )}
          {Array.from(warnings, (warning) => (
            <Notice key={warning} tone="warning">
              {warning}
            </Notice>
          ))}
        </div>
        <Tabs
          label="Views"
          names={TABS.filter((name) => name !== "Gallery" || picture)}
          selected={tab}
          onSelect={setTab}
          tools={tools}
        >
          {isBrowsing && length === 0 && (
            <p class="placeholder">
              {failure || problems.length ? "No element could be read." : "This dataset has no elements."}
            </p>
          )}
          {tab === "Elements" && length > 0 && <Table {...browsing} />}
          {tab === "Gallery" && <Gallery {...browsing} picture={picture} />}
          {isBrowsing && isInspecting && (
            <Inspector {...{ session, cursor, length, move }} close={() => setInspecting(false)} />
          )}
          {tab === "Statistics" && <StatisticsView pass={statistics} isRecord={facts.records !== null} />}
          {tab === "Verify" && <VerifyView pass={verifying} />}
          {tab === "Code" && <CodeView session={session} python={python} />}
          {tab === "Export" && <ExportView jsonl={jsonl} csv={csv} />}
        </Tabs>
      </div>
    </main>
  );
}
