import { testExamples } from "../../support/examples.js";

testExamples("docs/values.md", {
  files: { "examples.tfrecord": "tests/fixtures/datasets/tfrecord-example/data.tfrecord" },
});
