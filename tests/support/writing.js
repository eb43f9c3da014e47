// What the writers' tests share.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { open, tensor, toPlain } from "tfdata-wasm";
import { collect } from "./corpus.js";

/** Gives a function from names to paths in a folder that is removed after the tests. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tfdata-writing-"));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return (...names) => join(folder, ...names);
}

export async function readPlain(source, options) {
  return (await collect(await open(source, options))).map((element) => toPlain(element));
}

export const dense = (dtype, shape = []) => ({ kind: "tensor", dtype, shape });

export function ragged(values, ...splits) {
  return { kind: "ragged", values, rowSplits: splits.map((level) => tensor(level, { dtype: "int64" })) };
}

export function sparse(indices, values, denseShape) {
  const int64 = (integers) => tensor(integers, { dtype: "int64" });
  return { kind: "sparse", indices: int64(indices), values, denseShape: int64(denseShape) };
}

/** What `assert.throws` and `assert.rejects` expect of an `invalid-argument` error. */
export function invalidArgument(message, more) {
  return { name: "TfDataError", code: "invalid-argument", message, ...more };
}

/** Runs a script under TensorFlow's Python, with JSON in and out. For tests/oracle only. */
export function askPython(scriptUrl, request) {
  assert.ok(process.env.TF_PYTHON, "TF_PYTHON must be set");
  const options = { input: JSON.stringify(request), maxBuffer: 2 ** 28, stdio: "pipe" };
  return JSON.parse(execFileSync(process.env.TF_PYTHON, [fileURLToPath(scriptUrl)], options));
}
