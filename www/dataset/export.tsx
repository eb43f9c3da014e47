// The Export tab.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { Icon } from "../ui/icon.js";
import { Notice } from "../ui/notice.js";
import { listNames } from "../values/format.js";
import { causeOf, isDamage } from "../values/problem.js";
import type { DatasetInfo } from "../worker/browse.js";
import type { ExportRequest } from "../worker/exports.js";
import { conditionName } from "./filter.js";
import { Saved } from "./notices.js";
import { PassStatus } from "./use-pass.js";
import type { Exporting } from "./use-passes.js";

/** A format that has no description is offered all the same. */
const ABOUT: Record<string, string | undefined> = {
  parquet: "For pandas, DuckDB and Hugging Face. It keeps dtypes and nesting.",
  arrow: "An IPC stream, for pyarrow and Arrow JS. It keeps dtypes and nesting.",
  plain: "For jq and other tools. A feature that always has one value is written as that value.",
  jsonl: "One element on each line, with exact numbers and bytes.",
  csv: "One column for each field. Text that a spreadsheet would run as a formula stays text.",
  tfrecord: "One uncompressed file. Records are copied byte for byte.",
  "array-record": "One file with a record in each chunk, for Grain.",
  "saved-dataset": "A ZIP archive of a folder for tf.data.Dataset.load.",
  tfds: "A ZIP archive of a version’s folder, for tfds.builder_from_directory.",
  huggingface: "A ZIP archive of a folder for datasets.load_dataset, with its pictures and class names.",
  npy: "A ZIP archive with one array for each field.",
  pictures: "A ZIP archive with each picture as its file, and the other fields in metadata.jsonl.",
};

type Loss = ExportRequest["accepted"][number];

/** The losses that the page can accept, by the names of the library's options. */
const LOSSES: Record<string, ((loss: Loss) => string | undefined) | undefined> = {
  roundFloats: () => "Round the floats to float32",
  flatten: () => "Drop the shapes",
  drop: ({ key }) => key && `Leave out ${key}`,
  features: ({ key, value }) => key && value && `Take ${key} as ${value}`,
  onDamage: () => "Leave out what cannot be read",
};

const SKIP: Loss = { name: "onDamage" };

const labelOf = (loss: Loss): string | undefined => LOSSES[loss.name]?.(loss);

interface ExportViewProps {
  info: DatasetInfo;
  exporting: Exporting;
  where: string | undefined;
  hasPictures: boolean;
  /** Whether a notice has already said that some of the data cannot be read. */
  isSkipping: boolean;
}

export function ExportView({ info, exporting, where, hasPictures, isSkipping }: ExportViewProps) {
  const [isEverySplit, setEverySplit] = useState(true);
  const { request, status } = exporting;
  const formats = info.outputFormats.filter(({ name }) => name !== "pictures" || hasPictures);
  const cards = formats.flatMap((format) =>
    (format.options.includes("plain") ? [true, false] : [false]).map((plain) => {
      const title = plain ? `plain ${format.title}` : format.title;
      const splits = format.hasSplits && isEverySplit && info.splits.length > 1 ? info.splits : undefined;
      const hasRecords = info.records !== null && info.records !== "scalars";
      const start = () =>
        exporting.run({ format, plain, where, splits, hasRecords, accepted: isSkipping ? [SKIP] : [] });
      return (
        <Card key={title} title={title} about={ABOUT[plain ? "plain" : format.name]} {...{ status, start }}>
          {request?.format.name === format.name && request.plain === plain && (
            <Outcome {...{ exporting, request, where }} />
          )}
        </Card>
      );
    }),
  );
  return (
    <div class="sheet" tabIndex={0}>
      {where && (
        <p>
          Only the elements that match the filter are written: <code>{where}</code>
        </p>
      )}
      {info.splits.length > 1 && (
        <label class="option">
          <input
            type="checkbox"
            checked={isEverySplit}
            onChange={(event) => setEverySplit(event.currentTarget.checked)}
          />
          <span>
            Write every split to {listNames(formats.filter(({ hasSplits }) => hasSplits).map(({ title }) => title))}.
            The other formats get only <code>{info.split}</code>.
          </span>
        </label>
      )}
      {cards}
      <p class="hint">To choose fields, compress, or write shards, use tfdata convert.</p>
      <p class="hint">For one tensor as .npy, or one picture as its file, open an element.</p>
    </div>
  );
}

interface CardProps {
  title: string;
  about?: string;
  status: Exporting["status"];
  start: () => void;
  children: ComponentChildren;
}

function Card({ title, about, status, start, children }: CardProps) {
  const isBusy = status === "running";
  return (
    <section class="card">
      <div class="line spread">
        <div>
          <h2>{title[0].toUpperCase() + title.slice(1)}</h2>
          {about && <p class="muted">{about}</p>}
        </div>
        <button onClick={() => isBusy || start()} aria-disabled={isBusy}>
          <Icon name="download" />
          Download {title}
        </button>
      </div>
      {children}
    </section>
  );
}

interface OutcomeProps {
  exporting: Exporting;
  request: ExportRequest;
  /** The filter that is in the box now, which may be another than the request's. */
  where: string | undefined;
}

function Outcome({ exporting, request, where }: OutcomeProps) {
  const { problem, result } = exporting;
  if (result) {
    const losses = request.accepted.filter(({ name }) => name !== SKIP.name).map((loss) => labelOf(loss) as string);
    return (
      <Saved download={result} scope={request.where ? `where ${request.where}` : where && "with no filter"}>
        {losses.length > 0 && <p>You accepted: {losses.join(". ")}.</p>}
      </Saved>
    );
  }
  if (!problem || problem.code === "io") return <PassStatus pass={exporting} label="Exporting" />;
  if (request.where !== where) return null;
  const accepted = request.accepted.map(labelOf);
  const offers = lossesNamedBy(problem).filter((loss) => labelOf(loss) && !accepted.includes(labelOf(loss)));
  const suggestsFilter = problem.options?.some(({ name }) => name === "filter");
  return (
    <Notice tone="danger" title="Nothing was saved" takesFocus>
      <p>{causeOf(problem)}</p>
      {suggestsFilter && (
        <p>
          To leave such elements out, filter the table, as with <code>has({conditionName(problem.field ?? "")})</code>
        </p>
      )}
      {offers.length === 0 && !suggestsFilter && <p>Choose another format, or use tfdata convert.</p>}
      <div class="line choices">
        {offers.map((loss) => (
          <button key={loss.name} onClick={() => exporting.run({ ...request, accepted: [...request.accepted, loss] })}>
            {labelOf(loss)}
          </button>
        ))}
      </div>
    </Notice>
  );
}

function lossesNamedBy(problem: Problem): Loss[] {
  const named = (problem.options ?? []).map((option) =>
    option.name === "drop" ? { ...option, key: problem.field } : option,
  );
  const isUnreadable = isDamage(problem) || problem.reason === "wrong-record-kind";
  return isUnreadable ? [...named.filter(({ name }) => name !== SKIP.name), SKIP] : named;
}
