// The Export tab.
import { Icon } from "../ui/icon.js";
import { formatSize, plural } from "../values/format.js";
import type { Download } from "../worker/passes.js";
import { type Pass, PassStatus } from "./use-pass.js";

export function ExportView({ jsonl, csv }: { jsonl: Pass<Download>; csv: Pass<Download> }) {
  return (
    <div class="sheet" tabIndex={0}>
      <Export
        pass={jsonl}
        format="JSON lines"
        about="One element on each line, with exact integers. Bytes that are not text become base64."
      />
      <Export
        pass={csv}
        format="CSV"
        about="One column for each field. Text that a spreadsheet would run as a formula stays text."
      />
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
          <h2>{format}</h2>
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
