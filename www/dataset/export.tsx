// The Export tab.
import { Icon } from "../ui/icon.js";
import { formatSize, plural } from "../values/format.js";
import type { Download, ExportChoice } from "../worker/exports.js";
import { type Pass, PassStatus } from "./use-pass.js";

/** A format that has no description is offered all the same. */
const ABOUT: Record<string, string | undefined> = {
  parquet: "For pandas, DuckDB and Hugging Face. It keeps dtypes and nesting.",
  arrow: "An IPC stream, for pyarrow and Arrow JS. It keeps dtypes and nesting.",
  plain: "For jq and other tools. A feature that always has one value is written as that value.",
  jsonl: "One element on each line, with exact numbers and bytes.",
  csv: "One column for each field. Text that a spreadsheet would run as a formula stays text.",
  tfrecord: "One uncompressed file. Records are copied byte for byte.",
  "saved-dataset": "A ZIP archive of a folder for tf.data.Dataset.load.",
  npy: "A ZIP archive with one array for each field.",
  pictures: "A ZIP archive with each picture as its file, and the other fields in metadata.jsonl.",
};

interface ExportViewProps {
  exports: (ExportChoice & { pass: Pass<Download> })[];
  where: string | undefined;
  hasPictures: boolean;
}

export function ExportView({ exports, where, hasPictures }: ExportViewProps) {
  const offered = exports.filter(({ format }) => format.name !== "pictures" || hasPictures);
  return (
    <div class="sheet" tabIndex={0}>
      {where && (
        <p>
          Only the elements that match the filter are written: <code>{where}</code>
        </p>
      )}
      {offered.map(({ format: { name, title }, plain, pass }) => (
        <Export
          key={`${name} ${plain}`}
          pass={pass}
          format={plain ? `plain ${title}` : title}
          about={ABOUT[plain ? "plain" : name]}
        />
      ))}
      <p class="hint">To leave out a field, compress, or allow rounding, use tfdata convert.</p>
      <p class="hint">For one tensor as .npy, or one picture as its file, open an element.</p>
    </div>
  );
}

function Export({ pass, format, about }: { pass: Pass<Download>; format: string; about?: string }) {
  const { result, status } = pass;
  return (
    <section class="card">
      <div class="line spread">
        <div>
          <h2>{format[0].toUpperCase() + format.slice(1)}</h2>
          {about && <p class="muted">{about}</p>}
        </div>
        <button onClick={pass.start} disabled={status === "running"}>
          <Icon name="download" />
          Download {format}
        </button>
      </div>
      <PassStatus pass={pass} label="Exporting" />
      {result && (
        <p role="status">
          Saved {result.name}, {formatSize(result.blob.size)}
          {result.skipped > 0 && `, leaving out ${plural(result.skipped, "part")} that could not be read`}.
        </p>
      )}
    </section>
  );
}
