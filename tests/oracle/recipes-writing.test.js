import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { transformSync } from "esbuild";
import { root } from "../../scripts/shell.js";
import { assertPrinted, examplesOf } from "../support/examples.js";
import { scratchFolder } from "../support/writing.js";

const scratch = scratchFolder();

test("the Python in docs/writing.md reads what the recipes beside it write", () => {
  assert.ok(process.env.TF_PYTHON, "TF_PYTHON must name a Python with TensorFlow");
  mkdirSync(scratch("node_modules"));
  symlinkSync(root, scratch("node_modules", "tfdata-wasm"));
  const run = (program, ...args) => execFileSync(program, args, { cwd: scratch(), encoding: "utf8", stdio: "pipe" });
  const examples = examplesOf("docs/writing.md");
  const readers = examples.filter(({ language }) => language === "python");
  assert.notEqual(readers.length, 0);
  for (const reader of readers) {
    run(
      process.execPath,
      "--input-type=module",
      "--eval",
      transformSync(examples[examples.indexOf(reader) - 1].code, { loader: "ts" }).code,
    );
  }
  const python = readers.map(({ code }) => code).join("\n");
  assertPrinted(python, run(process.env.TF_PYTHON, "-c", python));
});
