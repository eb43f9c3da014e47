// The Code tab.
import { redactUrls } from "tfdata-wasm";
import { CopyButton } from "../ui/download.js";
import { chosenOptions } from "../worker/input.js";
import type { Session } from "./session.js";
import { type Pass, PassStatus, useStarted } from "./use-pass.js";

/** Returns the paths that open this dataset outside the page. */
function sourcePaths({ input, info }: Session): string[] {
  if (input.part) return [input.commandPaths ? input.commandPaths[0] + input.part.replace(/^[^/]*/, "") : input.part];
  if (input.commandPaths) return input.commandPaths;
  if ((input.layout === "folder" || info.tfds) && info.location) return [redactUrls(info.location)];
  return (info.records && !info.tfds) || input.layout === "shards"
    ? info.files.map(({ path }) => redactUrls(path))
    : ["dataset"];
}

function javascriptCode(session: Session): string {
  const paths = sourcePaths(session);
  const needsFormat =
    session.info.kind === "array-record" || session.info.files.some(({ path }) => path.includes(".array_record"));
  const chosen = JSON.stringify(chosenOptions(session.input));
  const options = needsFormat
    ? chosen.replace(/^\{(.)/, (_, next) => `{formats: [arrayRecord]${next === "}" ? "" : ", "}${next}`)
    : chosen;
  return [
    'import { open, toPlain } from "tfdata-wasm";',
    ...(needsFormat ? ['import { arrayRecord } from "tfdata-wasm/array-record";'] : []),
    "",
    `const dataset = await open(${JSON.stringify(paths.length === 1 ? paths[0] : paths)}${options === "{}" ? "" : `, ${options}`});`,
    "for await (const element of dataset) console.log(toPlain(element));",
    "",
  ].join("\n");
}

export function CodeView({ session, python }: { session: Session; python: Pass<string> }) {
  useStarted(python);
  return (
    <div class="sheet" tabIndex={0}>
      <PassStatus pass={python} label="Checking the Python against every element" />
      {python.result && <Code language="Python" code={python.result} />}
      <Code language="JavaScript" code={javascriptCode(session)} />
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
