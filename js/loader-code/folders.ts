// Generates the Python that loads saved datasets, snapshots and a single CompressedElement.
import type { Compression, Dataset } from "../dataset/types.js";
import { type DType, type Spec, type Value, isLeaf } from "../values/types.js";
import { neededCopy } from "./copy.js";
import { localPaths } from "./paths.js";
import { block, pythonCompression, pythonPaths, pythonSpec, pythonString } from "./python.js";
import type { Storage } from "./storage.js";

const UNCOMPRESS = `# TensorFlow 2.9 gave each size in a field that is now unknown, and serialized string tensors whole.
serialized = set()
for index, part in enumerate(message.component_metadata):
    for size in UnknownFieldSet(part):
        part.uncompressed_bytes.append(size.data)
        if part.dtype == tf.string.as_datatype_enum:
            part.ClearField("tensor_shape")
            serialized.add(index)
variant = tensor_pb2.TensorProto(dtype="DT_VARIANT")
variant.variant_val.add(type_name="tensorflow.data.CompressedElement", metadata=message.SerializeToString())
parts = uncompress(tf.io.parse_tensor(variant.SerializeToString(), tf.variant), spec)
parts = [tf.io.parse_tensor(p, tf.string) if i in serialized else p for i, p in enumerate(tf.nest.flatten(parts))]
dataset = tf.data.Dataset.from_tensors(tf.nest.pack_sequence_as(spec, parts))`;

export async function folderLoader(dataset: Dataset, storage: Storage): Promise<string[]> {
  // This is empty if TensorFlow can take the spec from the files.
  const spec = storage.spec || !dataset.spec ? await specLines(dataset, storage) : [];
  const copy = neededCopy(dataset, storage);
  const obstacle = whyLoadFails(dataset, storage);
  let lines: string[];
  if (copy) lines = ["", ...copy.comment, ...spec, loadCall(copy.path, spec, copy.compression)];
  else if (obstacle) lines = readFileByFile(dataset, spec, obstacle);
  else {
    const isDistributed = dataset.kind === "distributed-snapshot";
    const join = isDistributed ? "flat_map(lambda s: s)" : `interleave(lambda s: s, ${dataset.files.length})`;
    const compression = isDistributed ? "none" : dataset.compression;
    lines = ["", ...spec, loadCall(dataset.location || ".", spec, compression, dataset.files.length > 1 && join)];
  }
  return [...imports(lines), ...lines, ...selectionLines(dataset, storage)];
}

function loadCall(path: string, spec: string[], compression: Compression, joinShards?: string | false): string {
  const args = [pythonString(path)];
  if (spec.length > 0) args.push("element_spec=spec");
  if (compression !== "none") args.push(`compression=${pythonCompression(compression)}`);
  if (!joinShards) return `dataset = tf.data.Dataset.load(${args.join(", ")})`;
  args.push(
    "# Without this, the order depends on the number of CPUs.",
    `reader_func=lambda shards: shards.${joinShards}`,
  );
  return block("dataset = tf.data.Dataset.load(", args, ")");
}

function readFileByFile(dataset: Dataset, spec: string[], obstacle: string): string[] {
  const path = pythonString(dataset.location || ".");
  const storedSpec =
    dataset.kind === "distributed-snapshot"
      ? `load_op._parse_element_spec(load_op._load_distributed_snapshot_metadata(${path}).element_spec)`
      : `tf.data.Dataset.load(${path}).element_spec`;
  const readFile = `load_op._SnapshotChunkDataset(file, spec, ${pythonCompression(dataset.compression)})`;
  return [
    "from tensorflow.python.data.ops import load_op",
    "",
    `# Dataset.load ${obstacle}, so the files are read one by one.`,
    `files = ${pythonPaths(localPaths(dataset.files, "").paths)}`,
    ...(spec.length > 0 ? spec : [`spec = ${storedSpec}`]),
    "dataset = tf.data.Dataset.from_tensor_slices(tf.constant(files, tf.string))",
    `dataset = dataset.flat_map(lambda file: ${readFile})`,
  ];
}

function imports(lines: string[]): string[] {
  return lines.some((line) => line.includes('namedtuple("')) ? ["from collections import namedtuple"] : [];
}

function selectionLines({ spec }: Dataset, { select }: Storage): string[] {
  if (!select || spec?.kind !== "dict") return [];
  const keys = Object.keys(spec.fields).map(pythonString).join(", ");
  const value = spec.name === undefined ? "element[key]" : "getattr(element, key)";
  return [`dataset = dataset.map(lambda element: {key: ${value} for key in [${keys}]})`];
}

export async function elementLoader(dataset: Dataset, storage: Storage): Promise<string[]> {
  const { paths, remark } = localPaths(dataset.files, "element.bin");
  const spec = await specLines(dataset, storage);
  return [
    ...imports(spec),
    "from google.protobuf.unknown_fields import UnknownFieldSet",
    "from tensorflow.core.framework import dataset_pb2, tensor_pb2",
    "from tensorflow.python.data.experimental.ops.compression_ops import uncompress",
    "",
    ...remark,
    `message = dataset_pb2.CompressedElement.FromString(tf.io.read_file(${pythonString(paths[0])}).numpy())`,
    ...spec,
    UNCOMPRESS,
    ...selectionLines(dataset, storage),
  ];
}

/** Defines `spec` as the user gave it, or else as a flat tuple. The first element shows what each variant holds. */
async function specLines(dataset: Dataset, { spec }: Storage): Promise<string[]> {
  if (spec) return [`spec = ${pythonSpec(spec)}`];
  const dtypes = dataset.dtypes ?? [];
  const first = dtypes.includes("variant") && !dataset.isStream ? await dataset.get(0).catch(() => []) : [];
  const specs = dtypes.map((dtype, index) => pythonSpec(componentSpec(dtype, (first as Value[])[index] ?? null)));
  return [block("spec = (", specs, ")")];
}

function componentSpec(dtype: DType, value: Value): Spec {
  if (dtype === "variant" && isLeaf(value) && value.kind !== "optional") {
    if (value.kind === "sparse") return { kind: "sparse", dtype: value.values.dtype, shape: null };
    const [values, splits] = value.kind === "ragged" ? [value.values, value.rowSplits] : [value, []];
    const rowSplitsDtype = splits[0]?.dtype ?? "int64";
    return { kind: "ragged", dtype: values.dtype, shape: null, raggedRank: splits.length, rowSplitsDtype };
  }
  return { kind: "tensor", dtype, shape: null };
}

function whyLoadFails(dataset: Dataset, { spec, files }: Storage): string | undefined {
  const reasons = dataset.warningDetails.map(({ reason }) => reason);
  if (dataset.kind === "distributed-snapshot") {
    if (reasons.includes("unfinished-write") || reasons.includes("snapshot-failed")) return "needs a finished snapshot";
    return spec || !dataset.spec ? "ignores element_spec for a distributed snapshot" : undefined;
  }
  if (files.some(({ path }) => !/(^|[/\\])0+\.snapshot$/.test(path))) {
    return "refuses the shards of a save with checkpoints";
  }
  // A backslash is an escape only where it is not the separator.
  if (files.some(({ path }) => /[*?[]/.test(path) || (path.includes("\\") && path.endsWith("/00000000.snapshot")))) {
    return "would take this path for a pattern, and find nothing";
  }
  if (files.some(({ largeSnappyBlock }) => largeSnappyBlock)) {
    return "refuses the snappy blocks that TensorFlow writes for large tensors";
  }
  return undefined;
}
