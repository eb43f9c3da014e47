// The Code tab.
import { redactUrls } from "tfdata-wasm";
import { CopyButton } from "../ui/download.js";
import { Notice } from "../ui/notice.js";
import { RECORD_KINDS, addressOf, chosenOptions } from "../worker/input.js";
import type { Session } from "./session.js";
import { type Pass, PassStatus, useStarted } from "./use-pass.js";

interface CodeProps {
  session: Session;
  where?: string;
  /** Whether the page has skipped anything, at which the code would otherwise stop. */
  isSkipping: boolean;
}

/** Returns the paths that open this dataset outside the page. */
function sourcePaths({ input, info }: Session): string[] {
  const { part, folder, commandPaths } = input;
  const given = part ?? addressOf(input);
  if (given !== undefined) return [redactUrls(given)];
  if (info.split !== undefined) return [folder || "."];
  if (commandPaths || folder) return commandPaths ?? [folder as string];
  // Files that were picked without their folder can be listed, unless they need the metadata beside them.
  return info.files.length < input.files.length ? ["."] : info.files.map(({ path }) => path);
}

function javascriptCode({ session, where, isSkipping }: CodeProps): string {
  const { input, info } = session;
  const paths = sourcePaths(session);
  const typeName = RECORD_KINDS.some((kind) => kind === info.records) ? null : info.records;
  const isOwnType = info.ownTypes.includes(typeName ?? "");
  const chosen = Object.entries({ ...chosenOptions(input), onDamage: isSkipping ? "skip" : undefined });
  const options = [
    ...(info.plugIns.length > 0 ? [`formats: [${info.plugIns.map(({ name }) => name).join(", ")}]`] : []),
    ...(typeName ? [`records: ${isOwnType ? "schema." : ""}messageType(${JSON.stringify(typeName)})`] : []),
    ...(input.token ? ["headers: { Authorization: `Bearer ${process.env.TOKEN}` }"] : []),
    ...chosen.flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${JSON.stringify(value)}`)),
  ];
  const protos = JSON.stringify(input.protos?.map(({ path }) => path));
  return [
    `import { ${typeName && !isOwnType ? "messageType, " : ""}open, toPlain } from "tfdata-wasm";`,
    ...info.plugIns.map(({ name, entry }) => `import { ${name} } from "${entry}";`),
    ...(isOwnType ? ['import { loadSchema } from "tfdata-wasm/schema";'] : []),
    "",
    ...(isOwnType ? [`const schema = await loadSchema(${protos});`] : []),
    `const dataset = await open(${JSON.stringify(paths.length === 1 ? paths[0] : paths)}${options.length > 0 ? `, { ${options.join(", ")} }` : ""});`,
    `for await (const element of dataset${where ? `.filter(${JSON.stringify(where)})` : ""}) console.log(toPlain(element));`,
    "",
  ].join("\n");
}

export function CodeView({ python, ...props }: CodeProps & { python: Pass<string> }) {
  const { session, where } = props;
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
      <Code language="JavaScript" code={javascriptCode(props)} />
      {!session.input.commandPaths && (
        <p class="hint">A browser tells a page only a file’s name, so put the path in front where it needs one.</p>
      )}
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
