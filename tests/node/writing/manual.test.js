import { testExamples } from "../../support/examples.js";

testExamples("docs/writing.md");
