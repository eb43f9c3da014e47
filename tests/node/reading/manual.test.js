import { datasetCase } from "../../support/corpus.js";
import { testExamples } from "../../support/examples.js";

const files = {
  "runs/train": datasetCase("save-gzip").path,
  "data/train.tfrecord.gz": datasetCase("tfrecord-gzip").path,
  "damaged.tfrecord": datasetCase("tfrecord-bad-checksum").path,
};

for (const page of ["README.md", "docs/reading.md", "docs/errors.md"]) testExamples(page, { files });
