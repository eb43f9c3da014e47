// Generates the Python with which TensorFlow Datasets loads a folder that it prepared.
import type { TfdsInfo } from "../tfds/metadata.js";
import { pythonString } from "./python.js";

export function tfdsLoader({ location, fileFormat, splits }: TfdsInfo): string[] {
  const names = splits.map(({ name }) => name);
  const isOnServer = /^https?:/i.test(location);
  return [
    "import tensorflow_datasets as tfds",
    "",
    ...(isOnServer ? ["# Give the path of a copy on disk."] : []),
    `builder = tfds.builder_from_directory(${pythonString(isOnServer ? "." : location || ".")})`,
    // TensorFlow Datasets gives a tf.data.Dataset only of TFRecord files.
    `dataset = builder.${fileFormat === "tfrecord" ? "as_dataset" : "as_data_source"}(split=${pythonString(
      names.includes("train") ? "train" : (names[0] ?? "train"),
    )})`,
  ];
}
