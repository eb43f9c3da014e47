// Runs the examples of README.md and docs/*.md, so that the manual cannot go stale.
//
//   testExamples("docs/editing.md");
//
// A page's examples run in order, in one scratch folder that has the package, `tfdata` and the files of manual-inputs.js:
//
//   js, ts    a Node module. Each `// => text` comment must match a part of what it prints, in order.
//   sh        a bash script, which must succeed. `# => text` is matched in the same way.
//   console   each `$ command`, whose output (both streams) must match the lines below it.
//
// Matching ignores the amount of white space, and `…` stands for any text. Fences of data (see DATA) are not run.
// Any other fence fails, unless `runners` has its language or the line above it is `<!-- tested in PATH -->`.
//
// The js and ts examples must also compile under strict TypeScript: see example-types.js.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { root } from "../../scripts/shell.js";
import { writeManualInputs } from "./manual-inputs.js";

const DATA = new Set(["", "text", "json", "jsonl", "csv", "proto", "textproto", "mermaid"]);
const FENCE = /^(?:<!-- tested in (?<testedIn>\S+) -->\n+)?(?<indent> *)```(?<info>.*)\n(?<code>[^]*?)^ *```$/gm;
const TIMEOUT_MS = 300_000;

/** Every page of the manual, as a path from the root of the checkout. */
export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

/**
 * Returns a page's code fences, each as `{ language, tags, code, line, heading, testedIn }`.
 * The tags are the words after the language.
 */
export function examplesOf(page) {
  const text = readFileSync(resolve(root, page), "utf8");
  return [...text.matchAll(FENCE)].map(({ groups: { testedIn, indent, info, code }, index }) => {
    const above = text.slice(0, index);
    const [language, ...tags] = info.trim().split(/\s+/);
    const heading = [...above.replace(FENCE, "").matchAll(/^#+ (.*)/gm)].at(-1)?.[1];
    const line = above.split("\n").length;
    return { language, tags, code: code.replace(new RegExp(`^${indent}`, "gm"), ""), line, heading, testedIn };
  });
}

export const isCode = ({ language }) => !DATA.has(language);

const normalizeSpace = (text) => text.replace(/\s+/g, " ").trim();

function patternOf(expected) {
  const literal = (text) => text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return normalizeSpace(expected).split("…").map(literal).join(".*?");
}

/** Checks what an example printed against its `=>` comments. */
export function assertPrinted(code, output) {
  const claims = [...code.matchAll(/(?:\/\/|#) => (.*)/g)].map(([, claim]) => `(?<!\\w)${patternOf(claim)}(?!\\w)`);
  assert.match(normalizeSpace(output), new RegExp(claims.join(".*?")));
}

async function execute(program, args, { folder, env }) {
  const PATH = join(folder, "node_modules/.bin") + delimiter + process.env.PATH;
  const options = { cwd: folder, env: { ...process.env, PATH, NO_COLOR: "1", ...env }, timeout: TIMEOUT_MS };
  const running = promisify(execFile)(program, args, { ...options, maxBuffer: Infinity });
  running.child.stdin.end();
  return (await running).stdout;
}

async function runModule({ language, code, line }, context) {
  const source = language === "ts" ? transformSync(code, { loader: "ts" }).code : code;
  const file = join(context.folder, `.example-${line}.mjs`);
  writeFileSync(file, source);
  assertPrinted(code, await execute(process.execPath, [file], context));
}

async function runScript({ code }, context) {
  assertPrinted(code, await execute("bash", ["-eo", "pipefail", "-c", code], context));
}

async function runTranscript({ code }, context) {
  for (const exchange of code.split(/^\$ /m).slice(1)) {
    const [command, ...shown] = exchange.split(/(?<!\\)\n/);
    // An example may show a failure, so it is the output that counts.
    const output = await execute("bash", ["-c", `exec 2>&1\n${command}\nexit 0`], context);
    assert.match(normalizeSpace(output), new RegExp(`^${patternOf(shown.join("\n"))}$`));
  }
}

/** Returns a runner for Python examples. `variable` is the environment variable that names the interpreter. */
export function inPython(variable) {
  return async ({ code }, { folder }) => {
    assert.ok(process.env[variable], `${variable} must name a Python`);
    const env = { HF_HUB_OFFLINE: "1", HF_DATASETS_OFFLINE: "1", HF_HOME: join(folder, "cache") };
    assertPrinted(code, await execute(process.env[variable], ["-c", code], { folder, env }));
  };
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/**
 * Declares a test for each example of a page.
 *
 * - `testFile`: the path of the calling file. The examples that are marked as tested in it are run too.
 * - `setUp(folder)`: makes anything else that the examples need.
 * - `packages`: more installed packages, as names mapped to folders.
 * - `env`: more environment variables.
 * - `runners`: `{ [language or tag]: (example, { folder }) => … }`, for what runs elsewhere, such as `js browser`.
 */
export function testExamples(page, { testFile, setUp, packages = {}, env, runners = {} } = {}) {
  const byKind = { js: runModule, ts: runModule, sh: runScript, console: runTranscript, ...runners };
  const examples = examplesOf(page).filter((example) => example.language in runners || isCode(example));
  assert.notEqual(examples.length, 0, `${page} has no examples`);

  describe(`the examples of ${page}`, () => {
    let folder;
    before(async () => {
      folder = mkdtempSync(join(tmpdir(), "tfdata-examples-"));
      for (const [name, path] of Object.entries({ "tfdata-wasm": root, ...packages })) {
        link(path, join(folder, "node_modules", name));
      }
      link(join(root, "dist/cli.js"), join(folder, "node_modules/.bin/tfdata"));
      await writeManualInputs(folder);
      await setUp?.(folder);
    });
    after(() => rmSync(folder, { recursive: true, force: true }));

    for (const example of examples) {
      test(`line ${example.line}: ${example.heading}`, async () => {
        if (example.testedIn && example.testedIn !== testFile)
          return assert.ok(existsSync(join(root, example.testedIn)), `no ${example.testedIn}`);
        const runner = byKind[example.tags.find((tag) => tag in byKind) ?? example.language];
        assert.ok(runner, `nothing runs a "${example.language}" example`);
        await runner(example, { folder, env });
      });
    }
  });
}
