// The Python that reads TFRecord files, and parses their features.
import type { Dataset, FieldSummary, Summary } from "../dataset/types.js";
import { block, localPaths, pythonCompression, pythonDtype, pythonPaths, pythonString } from "./python.js";

export async function recordLoader(dataset: Dataset<unknown>, summarize: () => Promise<Summary>): Promise<string[]> {
  const { paths, remark } = localPaths(dataset.files, "data.tfrecord");
  const compression = dataset.compression === "none" ? "" : `, compression_type=${pythonCompression(dataset)}`;
  const lines = [
    "",
    ...remark,
    `files = ${pythonPaths(paths)}`,
    `dataset = tf.data.TFRecordDataset(files${compression})`,
  ];
  if (dataset.records !== "example" && dataset.records !== "sequence-example") return lines;

  const { count, fields } = await summarize();
  const context = (field: FieldSummary): string => {
    const [size = null] = field.shape ?? [];
    if (size === null || field.present < count) return raggedFeature(field);
    return `tf.io.FixedLenFeature([${size === 1 ? "" : size}], ${pythonDtype(field.dtype ?? "string")})`;
  };
  const dictionaries: Record<string, string[]> =
    dataset.records === "example"
      ? { features: entries(fields, "", context) }
      : { context: entries(fields, "context.", context), lists: entries(fields, "featureLists.", raggedFeature) };
  const parse = dataset.records === "example" ? "parse_single_example" : "parse_single_sequence_example";
  if (Object.values(dictionaries).every((items) => items.every((item) => item.startsWith("#")))) return lines;
  return [
    ...lines,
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
