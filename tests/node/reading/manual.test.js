import { datasetCase } from "../../support/corpus.js";
import { testExamples } from "../../support/examples.js";

const files = {
  "runs/train": datasetCase("save-gzip").path,
  "data/train.tfrecord.gz": datasetCase("tfrecord-gzip").path,
  "tensorflow_datasets/images": "tests/fixtures/tfds/images",
  "data.array_record": "tests/fixtures/array-record/default/data.array_record",
  "damaged.tfrecord": datasetCase("tfrecord-bad-checksum").path,
};

for (const page of ["README.md", "docs/reading.md", "docs/errors.md", "docs/features.md", "docs/selecting.md"])
  testExamples(page, { files });
