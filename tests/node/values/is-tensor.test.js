import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { isTensor, tensor } from "tfdata-wasm";
import ts from "typescript";

test("isTensor accepts dense tensors, and checks the dtype if one is given", () => {
  assert.equal(isTensor(tensor([1])), true);
  assert.equal(isTensor(tensor([1]), "float32"), true);
  assert.equal(isTensor(structuredClone(tensor("text")), "string"), true);
  assert.equal(isTensor(tensor([true]), "uint8"), false);
});

test("isTensor rejects every other value", () => {
  const ragged = { kind: "ragged", values: tensor([1]), rowSplits: [tensor([0n, 1n])] };
  const spec = { kind: "tensor", dtype: "float32", shape: [] };
  for (const value of [null, undefined, 1, "tensor", [tensor(1)], { kind: tensor(1) }, ragged, spec]) {
    assert.equal(isTensor(value), false);
  }
});

test("isTensor narrows data to the dtype's array type", () => {
  const usage = join(import.meta.dirname, "usage.ts");
  const options = { strict: true, skipLibCheck: true, types: [], target: "es2022", module: "nodenext" };
  const program = ts.createProgram([usage], ts.convertCompilerOptionsFromJson(options, ".").options);
  const errors = program.getSemanticDiagnostics(program.getSourceFile(usage));
  assert.equal(ts.formatDiagnostics(errors, ts.createCompilerHost({})), "");
});
