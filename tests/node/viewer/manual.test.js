import { testExamples } from "../../support/examples.js";

testExamples("docs/viewer.md");
