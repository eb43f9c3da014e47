// The side panel: the dataset's kind, size, structure and files.
import { useState } from "preact/hooks";
import { redactUrls } from "tfdata-wasm";
import type { Route } from "../navigation/route.js";
import { SpecTree } from "../ui/spec-tree.js";
import { Tree, type TreeNode } from "../ui/tree.js";
import { pathLabel } from "../values/fields.js";
import { formatCount, formatSize, formatType } from "../values/format.js";
import type { Count, DatasetInfo } from "../worker/browse.js";
import { RECORD_KINDS, chosenOptions } from "../worker/input.js";
import { DeclareForm } from "./declare.js";
import type { Column } from "./row-store.js";
import { type Session, hasFeatures } from "./session.js";
import { type Pass, PassStatus, ProgressBar } from "./use-pass.js";

interface AboutProps {
  session: Session;
  columns: Column[];
  count?: number;
  counting: Pass<Count>;
  /** This is absent if the elements read so far have shown every field. */
  featureSearch?: Pass<unknown>;
  navigate: (change: Route) => void;
  openPart: (part?: string) => void;
}

const options = (names: readonly string[]) => names.map((name) => <option key={name}>{name}</option>);

/** Arranges the columns in a tree by their paths. */
function columnNodes(columns: Column[], depth = 0): TreeNode[] {
  const groups = Map.groupBy(columns, ({ path }) => pathLabel(path.slice(depth, depth + 1)));
  return Array.from(groups, ([name, group]) =>
    group.length === 1 && group[0].path.length <= depth + 1
      ? { name, detail: formatType(group[0].type) }
      : { name, detail: "", children: () => columnNodes(group, depth + 1) },
  );
}

export function About({
  session: { input, info },
  columns,
  count,
  counting,
  featureSearch,
  navigate,
  openPart,
}: AboutProps) {
  const { kind, compression, records, spec, files } = info;
  const [isWide] = useState(() => matchMedia("(width >= 900px)").matches);
  const size = files.reduce((total, file) => total + (file.size ?? NaN), 0);
  return (
    <aside class="about" aria-label="About the dataset">
      <dl class="facts">
        <div>
          <dt>Kind</dt> <dd>{kind}</dd>
        </div>
        <div>
          <dt>Compression</dt> <dd>{counting.result?.compressions?.join(", ") ?? compression}</dd>
        </div>
        <div>
          <dt>Size</dt> <dd>{Number.isNaN(size) ? "unknown" : formatSize(size)}</dd>
        </div>
        <div>
          <dt>Elements</dt> <dd>{count === undefined ? <Counting pass={counting} /> : formatCount(count)}</dd>
        </div>
        {info.split !== undefined && (
          <div>
            <dt>Split</dt>
            <dd>
              <select
                id="split"
                aria-label="Split"
                value={info.split}
                onChange={(event) => navigate({ split: event.currentTarget.value, element: undefined })}
              >
                {options([...new Set([...info.splits, info.split])])}
              </select>
            </dd>
          </div>
        )}
        {records && !info.tfds && (
          <div>
            <dt>Records</dt>
            <dd>
              <select
                id="records"
                aria-label="Read records as"
                value={records}
                onChange={(event) =>
                  navigate({ records: event.currentTarget.value, declared: undefined, where: undefined })
                }
              >
                {info.fittingTypes.length > 0 && (
                  <optgroup label="Types that fit, best first">{options(info.fittingTypes)}</optgroup>
                )}
                <optgroup label="Kinds of record">{options(RECORD_KINDS)}</optgroup>
                <optgroup label="Other types">{options(info.otherTypes)}</optgroup>
              </select>
            </dd>
          </div>
        )}
      </dl>
      {info.tfds?.description && (
        <p class="description" tabIndex={0}>
          {info.tfds.description.trim()}
        </p>
      )}
      {info.canReadAsMessage && (
        <button class="quiet" onClick={() => navigate({ readAs: "message", tab: undefined, element: undefined })}>
          Read as a message
        </button>
      )}
      {input.part && (
        <button class="quiet" onClick={() => openPart()}>
          Choose another dataset
        </button>
      )}
      <details class="part" open={isWide}>
        <summary>{spec ? "Spec" : records ? "Features" : "Fields"}</summary>
        {spec ? <SpecTree spec={spec} /> : <Tree nodes={columnNodes(columns)} />}
        {!spec && featureSearch?.status !== "done" && <p class="hint">Inferred from the elements read so far.</p>}
        {featureSearch?.status === "idle" && (
          <button class="quiet" onClick={featureSearch.start}>
            Look for more features
          </button>
        )}
        {featureSearch && <PassStatus pass={featureSearch} label="Looking for more" />}
      </details>
      {hasFeatures(info) && !info.tfds && (
        <DeclareForm
          columns={columns}
          declared={chosenOptions(input).features ?? {}}
          onChange={(declared) =>
            navigate({ declared: declared && JSON.stringify(declared), records: records as string })
          }
        />
      )}
      <details class="part files" open={isWide}>
        <summary>
          Files <span class="muted">{formatCount(files.length)}</span>
        </summary>
        <Files files={files.map(({ path, size }) => ({ path: redactUrls(path), size }))} />
      </details>
    </aside>
  );
}

/** The folder that all the files share is named only once. */
function Files({ files }: Pick<DatasetInfo, "files">) {
  let folder = files[0]?.path.replace(/[^/]*$/, "") ?? "";
  while (!files.every(({ path }) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  const nodes = files.map(({ path, size }) => ({
    name: path.slice(folder.length),
    detail: size === null ? "" : formatSize(size),
  }));
  return (
    <>
      {folder && <small>{folder}</small>}
      <Tree nodes={nodes} />
    </>
  );
}

function Counting({ pass }: { pass: Pass<Count> }) {
  const isStopped = pass.status === "cancelled" || pass.status === "failed";
  return (
    <span class="counting">
      <span>{pass.result?.count ? `${formatCount(pass.result.count)}+` : isStopped ? "unknown" : "counting…"}</span>
      <button
        class="quiet"
        aria-label={isStopped ? "Count again" : "Stop counting"}
        onClick={isStopped ? pass.start : pass.cancel}
      >
        {isStopped ? "Count" : "Stop"}
      </button>
      {!isStopped && <ProgressBar label="Counting" progress={pass.progress} />}
    </span>
  );
}
