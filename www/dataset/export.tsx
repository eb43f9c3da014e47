// The Export tab.
import { Icon } from "../ui/icon.js";
import { formatSize, plural } from "../values/format.js";
import type { Download, ExportFormat } from "../worker/exports.js";
import { type Pass, PassStatus } from "./use-pass.js";

const FORMATS: [ExportFormat, name: string, about: string][] = [
  ["parquet", "Parquet", "For pandas, DuckDB and Hugging Face. It keeps dtypes and nesting."],
  [
    "plain",
    "plain JSON lines",
    "For jq and other tools. A feature that always has one value is written as that value.",
  ],
  ["jsonl", "JSON lines", "One element on each line, with exact numbers and bytes."],
  ["csv", "CSV", "One column for each field. Text that a spreadsheet would run as a formula stays text."],
  ["tfrecord", "TFRecord", "One uncompressed file. The records are copied byte for byte."],
  ["pictures", "pictures", "A ZIP archive with each picture as its file, and the other fields in metadata.jsonl."],
];

interface ExportViewProps {
  exports: Record<ExportFormat, Pass<Download>>;
  where: string | undefined;
  hasPictures: boolean;
  hasRecords: boolean;
}

export function ExportView({ exports, where, hasPictures, hasRecords }: ExportViewProps) {
  const offered = FORMATS.filter(([key]) => (key !== "pictures" || hasPictures) && (key !== "tfrecord" || hasRecords));
  return (
    <div class="sheet" tabIndex={0}>
      {where && (
        <p>
          Only the elements that match the filter are written: <code>{where}</code>
        </p>
      )}
      {offered.map(([key, name, about]) => (
        <Export key={key} pass={exports[key]} format={name} about={about} />
      ))}
      <p class="hint">For one tensor as .npy, or one picture as its file, open an element.</p>
    </div>
  );
}

function Export({ pass, format, about }: { pass: Pass<Download>; format: string; about: string }) {
  const { result, status } = pass;
  return (
    <section class="card">
      <div class="line spread">
        <div>
          <h2>{format[0].toUpperCase() + format.slice(1)}</h2>
          <p class="muted">{about}</p>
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
