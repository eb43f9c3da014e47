// The Code and Export tabs.
import { Icon } from "../ui/icon.js";
import { CopyButton } from "../ui/download.js";
import { formatSize, plural } from "../values/format.js";
import type { Facts } from "../worker/browse.js";
import type { Input } from "../worker/input.js";
import type { Download } from "../worker/passes.js";
import type { Session } from "./dataset-view.js";
import { type Pass, PassStatus, useStarted } from "./use-pass.js";

function javascriptCode({ name, source, records, compression }: Input, { location: folder }: Facts): string {
  const isElsewhere = typeof source === "string" && new URL(source).origin !== location.origin;
  const where = isElsewhere ? source : source instanceof Map ? folder || "." : name;
  const options = JSON.stringify({ records, compression });
  return [
    'import { open, toPlain } from "tfdata-wasm";',
    "",
    `const dataset = await open(${JSON.stringify(where)}${options === "{}" ? "" : `, ${options}`});`,
    "for await (const element of dataset) console.log(toPlain(element));",
    "",
  ].join("\n");
}

export function CodeView({ session: { input, facts }, python }: { session: Session; python: Pass<string> }) {
  useStarted(python);
  return (
    <div class="sheet" tabIndex={0}>
      <PassStatus pass={python} label="Checking the Python against every element" />
      {python.result && <Code language="Python" code={python.result} />}
      <Code language="JavaScript" code={javascriptCode(input, facts)} />
      <p class="hint">A browser tells a page only a file’s name, so put the path in front where it needs one.</p>
    </div>
  );
}

function Code({ language, code }: { language: string; code: string }) {
  return (
    <section class="code" aria-label={language}>
      <header>
        <h2>{language}</h2>
        <CopyButton what={language} text={code} />
      </header>
      <pre tabIndex={0}>{code}</pre>
    </section>
  );
}

export function ExportView({ jsonl, csv }: { jsonl: Pass<Download>; csv: Pass<Download> }) {
  return (
    <div class="sheet" tabIndex={0}>
      <Export
        pass={jsonl}
        format="JSON lines"
        about="One element to a line, with exact integers. Bytes that are not text become base64."
      />
      <Export
        pass={csv}
        format="CSV"
        about="One column to a field. Text that a spreadsheet would run as a formula stays text."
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
          {result.skipped > 0 && `, leaving out ${plural(result.skipped, "damaged place")}`}.
        </p>
      )}
    </section>
  );
}
