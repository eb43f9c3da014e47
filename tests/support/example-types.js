// Compiles the manual's JavaScript and TypeScript examples under strict TypeScript, as a user's project would.
import assert from "node:assert/strict";
import { join } from "node:path";
import ts from "typescript";
import { examplesOf } from "./examples.js";

const OPTIONS = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  module: "nodenext",
  moduleDetection: "force",
  target: "es2023",
  lib: ["esnext", "dom"],
  types: ["node"],
};

/** What a user's own environment declares: Cloudflare's import of a .wasm file, and Chromium's folder picker. */
const AMBIENT_TYPES = `
  declare module "*.wasm" { const module: WebAssembly.Module; export default module; }
  declare function showDirectoryPicker(options?: { mode: "read" | "readwrite" }): Promise<FileSystemDirectoryHandle>;`;

/**
 * Returns the compiler's errors in the examples of these pages, each as `page:line: message`.
 * The examples' imports are resolved from the folder `project`.
 */
export function typeErrorsIn(pages, project) {
  const examples = new Map();
  for (const page of pages) {
    for (const example of examplesOf(page).filter(({ language }) => ["js", "ts"].includes(language))) {
      examples.set(join(project, `example-${examples.size}.mts`), { page, ...example });
    }
  }
  assert.notEqual(examples.size, 0, "These pages have no examples to compile.");
  examples.set(join(project, "ambient.d.ts"), { page: "AMBIENT_TYPES", line: 0, code: AMBIENT_TYPES });

  const { options } = ts.convertCompilerOptionsFromJson(OPTIONS, project);
  const host = ts.createCompilerHost(options);
  host.getCurrentDirectory = () => project;
  host.readFile = (path) => examples.get(path)?.code ?? ts.sys.readFile(path);
  const program = ts.createProgram([...examples.keys()], options, host);

  return ts.getPreEmitDiagnostics(program).map(({ file, start, messageText }) => {
    const message = ts.flattenDiagnosticMessageText(messageText, "\n");
    const example = examples.get(file?.fileName);
    if (!example) return `${file?.fileName}: ${message}`;
    return `${example.page}:${example.line + 1 + file.getLineAndCharacterOfPosition(start).line}: ${message}`;
  });
}
