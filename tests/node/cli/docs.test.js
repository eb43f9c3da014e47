import { testExamples } from "../../support/examples.js";

const files = {
  "runs/train": "tests/fixtures/datasets/save-gzip/dataset",
  "train.tfrecord": "tests/fixtures/datasets/tfrecord-zlib-no-extension/train-00000-of-00001",
  "damaged.tfrecord": "tests/fixtures/datasets/tfrecord-bad-checksum/data.tfrecord",
};

testExamples("docs/getting-started.md", { files });
testExamples("docs/command.md", { files });
testExamples("docs/interchange.md", { files });
