// The Code tab.
import { type RecordKind, redactUrls } from "tfdata-wasm";
import { CopyButton } from "../ui/download.js";
import { Notice } from "../ui/notice.js";
import { RECORD_KINDS, chosenOptions } from "../worker/input.js";
import type { Session } from "./session.js";
import { type Pass, PassStatus, useStarted } from "./use-pass.js";

/** Returns the paths that open this dataset outside the page. */
function sourcePaths({ input, info }: Session): string[] {
  if (input.part) return [input.commandPaths ? input.commandPaths[0] + input.part.replace(/^[^/]*/, "") : input.part];
  if (input.commandPaths) return input.commandPaths;
  if (input.files[0].path === input.files[0].content) return [redactUrls(input.files[0].path)];
  if ((input.layout === "folder" || info.tfds) && info.location) return [redactUrls(info.location)];
  return (info.records && !info.tfds) || input.layout === "shards"
    ? info.files.map(({ path }) => redactUrls(path))
    : ["dataset"];
}

function javascriptCode(session: Session, where: string | undefined): string {
  const { input, info } = session;
  const paths = sourcePaths(session);
  const isArrayRecord = info.kind === "array-record" || info.files.some(({ path }) => path.includes(".array_record"));
  const isTable = info.kind === "parquet" || info.kind === "arrow";
  const [plugIn, entry] = isTable ? [info.kind, "parquet"] : isArrayRecord ? ["arrayRecord", "array-record"] : [];
  const typeName = RECORD_KINDS.includes(info.records as RecordKind) ? null : info.records;
  const isOwnType = info.ownTypes.includes(typeName ?? "");
  const chosen = Object.entries(chosenOptions(input)).filter(([, value]) => value !== undefined);
  const options = [
    ...(plugIn ? [`formats: [${plugIn}]`] : []),
    ...(typeName ? [`records: ${isOwnType ? "schema." : ""}messageType(${JSON.stringify(typeName)})`] : []),
    ...(input.token ? ["headers: { Authorization: `Bearer ${process.env.TOKEN}` }"] : []),
    ...chosen.map(([name, value]) => `${name}: ${JSON.stringify(value)}`),
  ];
  const protos = JSON.stringify(input.protos?.map(({ path }) => path));
  return [
    `import { ${typeName && !isOwnType ? "messageType, " : ""}open, toPlain } from "tfdata-wasm";`,
    ...(plugIn ? [`import { ${plugIn} } from "tfdata-wasm/${entry}";`] : []),
    ...(isOwnType ? ['import { loadSchema } from "tfdata-wasm/schema";'] : []),
    "",
    ...(isOwnType ? [`const schema = await loadSchema(${protos});`] : []),
    `const dataset = await open(${JSON.stringify(paths.length === 1 ? paths[0] : paths)}${options.length > 0 ? `, { ${options.join(", ")} }` : ""});`,
    `for await (const element of dataset${where ? `.filter(${JSON.stringify(where)})` : ""}) console.log(toPlain(element));`,
    "",
  ].join("\n");
}

export function CodeView({ session, where, python }: { session: Session; where?: string; python: Pass<string> }) {
  return (
    <div class="sheet" tabIndex={0}>
      {where ? (
        <Notice tone="warning" title="There is no Python for a filter">
          <p>
            Clear the filter to get the Python that loads every element. To load only the matches, write them to new
            files in the Export tab or with <code>tfdata convert --where</code>, and open those.
          </p>
        </Notice>
      ) : (
        <PythonCode python={python} />
      )}
      <Code language="JavaScript" code={javascriptCode(session, where)} />
      <p class="hint">A browser tells a page only a file’s name, so put the path in front where it needs one.</p>
    </div>
  );
}

function PythonCode({ python }: { python: Pass<string> }) {
  useStarted(python);
  return (
    <>
      <PassStatus pass={python} label="Checking the Python against every element" />
      {python.result && <Code language="Python" code={python.result} />}
    </>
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
