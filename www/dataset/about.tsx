// What the dataset is: its facts, its structure and its files.
import { useState } from "preact/hooks";
import type { RecordKind } from "tfdata-wasm";
import { SpecTree } from "../ui/spec-tree.js";
import { Tree, type TreeNode } from "../ui/tree.js";
import { pathLabel } from "../values/fields.js";
import { formatCount, formatSize, formatType } from "../values/format.js";
import type { Count, Facts } from "../worker/browse.js";
import type { Column } from "./row-store.js";
import { type Pass, ProgressBar } from "./use-pass.js";

interface AboutProps {
  facts: Facts;
  columns: Column[];
  count?: number;
  counting: Pass<Count>;
  readAs: (records: RecordKind) => void;
}

const RECORD_KINDS: RecordKind[] = ["example", "sequence-example", "bytes"];

/** The tree that the columns' paths make. */
function columnNodes(columns: Column[], depth = 0): TreeNode[] {
  const groups = Map.groupBy(columns, ({ path }) => pathLabel(path.slice(depth, depth + 1)));
  return Array.from(groups, ([name, group]) =>
    group.length === 1 && group[0].path.length <= depth + 1
      ? { name, detail: formatType(group[0].type) }
      : { name, detail: "", children: () => columnNodes(group, depth + 1) },
  );
}

export function About({ facts, columns, count, counting, readAs }: AboutProps) {
  const { kind, compression, records, spec, files } = facts;
  const [isWide] = useState(() => matchMedia("(width >= 900px)").matches);
  const size = files.reduce((total, file) => total + (file.size ?? NaN), 0);
  return (
    <aside class="about" aria-label="About the dataset">
      <dl class="facts">
        <div>
          <dt>Kind</dt> <dd>{kind}</dd>
        </div>
        <div>
          <dt>Compression</dt> <dd>{compression}</dd>
        </div>
        <div>
          <dt>Size</dt> <dd>{Number.isNaN(size) ? "unknown" : formatSize(size)}</dd>
        </div>
        <div>
          <dt>Elements</dt> <dd>{count === undefined ? <Counting pass={counting} /> : formatCount(count)}</dd>
        </div>
        {records && (
          <div>
            <dt>Records</dt>
            <dd>
              <select
                aria-label="Read records as"
                value={records}
                onChange={(event) => readAs(event.currentTarget.value as RecordKind)}
              >
                {RECORD_KINDS.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            </dd>
          </div>
        )}
      </dl>
      <details class="part" open={isWide}>
        <summary>{spec ? "Spec" : records ? "Features" : "Components"}</summary>
        {spec ? <SpecTree spec={spec} /> : <Tree nodes={columnNodes(columns)} />}
        {!spec && <p class="hint">Inferred from the elements read so far.</p>}
      </details>
      <details class="part files" open={isWide}>
        <summary>
          Files <span class="muted">{formatCount(files.length)}</span>
        </summary>
        <Files files={files} />
      </details>
    </aside>
  );
}

/** The folder that all share is named once. */
function Files({ files }: Pick<Facts, "files">) {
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
