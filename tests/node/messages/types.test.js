import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";

const usage = join(import.meta.dirname, "usage.ts");
const options = { strict: true, skipLibCheck: true, types: [], target: "es2022", module: "nodenext" };
const program = ts.createProgram([usage], ts.convertCompilerOptionsFromJson(options, ".").options);
const source = program.getSourceFile(usage);

test("right uses compile, and a wrong field or enum name does not", () => {
  const problems = program.getSemanticDiagnostics(source).map(({ start, messageText }) => {
    const { line } = source.getLineAndCharacterOfPosition(start);
    return `line ${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
  });
  assert.deepEqual(problems, []);
});

test("a field's hover text is its comment in proto/", () => {
  const checker = program.getTypeChecker();
  const declared = source.statements.flatMap((statement) => statement.declarationList?.declarations ?? []);
  const spec = checker.getTypeAtLocation(declared.find(({ name }) => name.text === "spec"));
  const hover = ts.displayPartsToString(spec.getProperty("shape").getDocumentationComment(checker));
  const proto = readFileSync(join(import.meta.dirname, "../../../proto/tensorflow/core/protobuf/struct.proto"), "utf8");
  assert.equal(hover, /\/\/ (.*)\n *TensorShapeProto shape = 2;/.exec(proto)[1]);
});
