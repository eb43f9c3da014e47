import { inPython, testExamples } from "../support/examples.js";

testExamples("docs/exporting.md", {
  testFile: "tests/oracle/manual.test.js",
  runners: { python: inPython("TF_PYTHON") },
});
