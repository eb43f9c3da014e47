// Generates the Python that reads TFRecord or ArrayRecord files and parses their features.
import type { Compression, Dataset, FieldSummary, Summary } from "../dataset/types.js";
import type { Leaf } from "../features/declarations.js";
import { type Schema, createSchema } from "../features/schema.js";
import { neededCopy } from "./copy.js";
import { declaredParser } from "./declared.js";
import { localPaths } from "./paths.js";
import { block, pythonCompression, pythonDtype, pythonPaths, pythonString } from "./python.js";
import type { Storage } from "./storage.js";

const ARRAY_RECORD_IMPORT = "from array_record.python.array_record_data_source import ArrayRecordDataSource";

export function recordLoader(dataset: Dataset<unknown>, storage: Storage, summary?: Summary): string[] {
  const { schema } = storage;
  const reading = readingLines(dataset, storage);
  const imports = reading.some((line) => line.startsWith("source =")) ? [ARRAY_RECORD_IMPORT] : [];
  if (schema) return [...imports, "", ...reading, ...declaredParser(withOthers(schema, summary))];
  const hasFeatures = dataset.records === "example" || dataset.records === "sequence-example";
  return [...imports, "", ...reading, ...(hasFeatures && summary ? parsingLines(dataset, summary) : [])];
}

/** Adds the features that are kept although they are not declared, as flat lists. */
function withOthers(schema: Schema, summary?: Summary): Schema {
  if (!schema.keepsOthers) return schema;
  const declared = new Set(schema.leaves.map(({ path }) => path.join(".")));
  const others = (summary?.fields ?? []).flatMap(({ path: name, dtype }): Leaf[] => {
    const path = schema.isSequence ? name.split(/\.(.*)/s, 2) : [name];
    const isList = schema.isSequence && path[0] === "featureLists";
    return dtype && !declared.has(name)
      ? [{ path, key: path[path.length - 1], dtype, shape: [null], isList, raggedAxes: isList ? 1 : 0 }]
      : [];
  });
  return createSchema([...schema.leaves, ...others], schema);
}

function readingLines(dataset: Dataset<unknown>, storage: Storage): string[] {
  const copy = neededCopy(dataset, storage);
  const { paths, remark } = copy
    ? { paths: [copy.path], remark: copy.comment }
    : localPaths(dataset.files, "data.tfrecord");
  const lines = [...remark, `files = ${pythonPaths(paths)}`];
  if (storage.format === "array-record" && !copy) return [...lines, ...arrayRecordLines(storage)];
  const compressions = (copy ? [copy] : storage.files).map(
    ({ compression }) => compression ?? (dataset.compression as Compression),
  );
  if (new Set(compressions).size > 1) {
    return [
      ...lines,
      `compressions = [${compressions.map(pythonCompression).join(", ")}]`,
      "dataset = tf.data.Dataset.from_tensor_slices((files, compressions)).flat_map(tf.data.TFRecordDataset)",
    ];
  }
  const [compression = "none"] = compressions;
  const argument = compression === "none" ? "" : `, compression_type=${pythonCompression(compression)}`;
  const ranges = copy ? [] : storage.files.map(({ elements = [0, 0, 0] }) => elements);
  if (dataset.kind === "tfds" && ranges.some(([count, start, end]) => end - start < count)) {
    return [
      ...lines,
      `ranges = tf.constant([${ranges.map(([, start, end]) => `[${start}, ${end}]`).join(", ")}], tf.int64)`,
      "dataset = tf.data.Dataset.from_tensor_slices((files, ranges))",
      `dataset = dataset.flat_map(lambda file, bounds: tf.data.TFRecordDataset(file${argument}).take(bounds[1]).skip(bounds[0]))`,
    ];
  }
  return [...lines, `dataset = tf.data.TFRecordDataset(files${argument})`];
}

/** TensorFlow has no reader of its own for these files. `source` is also what Grain takes. */
function arrayRecordLines({ files }: Storage): string[] {
  let before = 0;
  const ranges = files.map(({ elements: [count, start, end] = [0, 0, 0] }) => {
    before += count;
    return { text: `(${before - count + start}, ${before - count + end})`, isWhole: end - start === count };
  });
  const positions = ranges.every(({ isWhole }) => isWhole)
    ? "for i in range(len(source))"
    : `for bounds in [${ranges.map(({ text }) => text).join(", ")}] for i in range(*bounds)`;
  return [
    "source = ArrayRecordDataSource(files)",
    block(
      "dataset = tf.data.Dataset.from_generator(",
      [`lambda: (source[i] ${positions})`, "output_signature=tf.TensorSpec([], tf.string)"],
      ")",
    ),
  ];
}

function parsingLines(dataset: Dataset<unknown>, { count, fields, moreFields }: Summary): string[] {
  const context = (field: FieldSummary): string => {
    const [size = null] = field.shape ?? [];
    // TensorFlow refuses a FixedLenFeature of length 0.
    if (!size || field.present < count) return raggedFeature(field);
    return `tf.io.FixedLenFeature([${size === 1 ? "" : size}], ${pythonDtype(field.dtype ?? "string")})`;
  };
  const dictionaries: Record<string, string[]> =
    dataset.records === "example"
      ? { features: entries(fields, "", context) }
      : { context: entries(fields, "context.", context), lists: entries(fields, "featureLists.", raggedFeature) };
  const parse = dataset.records === "example" ? "parse_single_example" : "parse_single_sequence_example";
  if (Object.values(dictionaries).every((items) => items.every((item) => item.startsWith("#")))) return [];
  return [
    ...(moreFields
      ? [`# The records have more features than these ${fields.length}, which are all that is parsed.`]
      : []),
    ...Object.entries(dictionaries).map(([name, items]) => block(`${name} = {`, items, "}")),
    `dataset = dataset.map(lambda record: tf.io.${parse}(record, ${Object.keys(dictionaries).join(", ")}))`,
  ];
}

function raggedFeature({ dtype }: FieldSummary): string {
  return `tf.io.RaggedFeature(${pythonDtype(dtype ?? "string")})`;
}

/** A summary has a field for each kind that a name takes, and one with no dtype where it has none. */
function entries(fields: FieldSummary[], prefix: string, feature: (field: FieldSummary) => string): string[] {
  const kindsByName = new Map<string, FieldSummary[]>();
  for (const field of fields.filter(({ path }) => path.startsWith(prefix))) {
    const name = pythonString(field.path.slice(prefix.length));
    kindsByName.set(name, [...(kindsByName.get(name) ?? []), ...(field.dtype ? [field] : [])]);
  }
  return Array.from(kindsByName, ([name, kinds]) =>
    kinds.length === 1 ? `${name}: ${feature(kinds[0])}` : `# ${name} has no single kind, so it cannot be parsed.`,
  );
}
