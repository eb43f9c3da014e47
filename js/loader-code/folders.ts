// The Python that loads saved datasets, snapshots and a lone CompressedElement.
import type { Dataset, PassOptions } from "../dataset/types.js";
import { type DType, type Spec, type Value, isLeaf } from "../values/types.js";
import { block, localPaths, pythonCompression, pythonDtype, pythonPaths, pythonString } from "./python.js";

/** TensorFlow's writer puts a record above 256 KiB in one snappy block, which `Dataset.load` refuses. */
const SAFE_SNAPPY_RECORD = 255 * 1024;
/** The most that a value takes inside a variant, as a varint. */
const VARINT_BYTES = 10;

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
element = tuple(tf.io.parse_tensor(p, tf.string) if i in serialized else p for i, p in enumerate(parts))
dataset = tf.data.Dataset.from_tensors(element)`;

export async function folderLoader(dataset: Dataset, pass: PassOptions): Promise<string[]> {
  const path = pythonString(dataset.location || ".");
  const spec = dataset.spec ? [] : await flatSpec(dataset);
  const obstacle = await whyLoadFails(dataset, pass);
  if (obstacle) {
    return [
      "from tensorflow.python.data.ops.load_op import _SnapshotChunkDataset",
      "",
      `# Dataset.load ${obstacle}, so the files are read one by one.`,
      `files = ${pythonPaths(localPaths(dataset.files, "").paths)}`,
      ...(dataset.spec ? [`spec = tf.data.Dataset.load(${path}).element_spec`] : spec),
      "dataset = tf.data.Dataset.from_tensor_slices(tf.constant(files, tf.string))",
      `dataset = dataset.flat_map(lambda file: _SnapshotChunkDataset(file, spec, ${pythonCompression(dataset)}))`,
    ];
  }
  const isDistributed = dataset.kind === "distributed-snapshot";
  const args = [path];
  if (!dataset.spec) args.push("element_spec=spec");
  if (dataset.compression !== "none" && !isDistributed) args.push(`compression=${pythonCompression(dataset)}`);
  if (dataset.files.length <= 1) return ["", ...spec, `dataset = tf.data.Dataset.load(${args.join(", ")})`];
  const join = isDistributed ? "flat_map(lambda s: s)" : `interleave(lambda s: s, ${dataset.files.length})`;
  args.push("# Without this, the order depends on the number of CPUs.", `reader_func=lambda shards: shards.${join}`);
  return ["", ...spec, block("dataset = tf.data.Dataset.load(", args, ")")];
}

export async function elementLoader(dataset: Dataset): Promise<string[]> {
  const { paths, remark } = localPaths(dataset.files, "element.bin");
  return [
    "from google.protobuf.unknown_fields import UnknownFieldSet",
    "from tensorflow.core.framework import dataset_pb2, tensor_pb2",
    "from tensorflow.python.data.experimental.ops.compression_ops import uncompress",
    "",
    ...remark,
    `message = dataset_pb2.CompressedElement.FromString(tf.io.read_file(${pythonString(paths[0])}).numpy())`,
    ...(await flatSpec(dataset)),
    UNCOMPRESS,
  ];
}

/** For files that hold no spec. The first element shows what each variant holds, unless a stream would be spent on it. */
async function flatSpec(dataset: Dataset): Promise<string[]> {
  const dtypes = dataset.dtypes ?? [];
  let components: Value[] = [];
  if (dtypes.includes("variant") && dataset.files.every(({ size }) => size !== null)) {
    for await (const element of dataset) {
      components = element as Value[];
      break;
    }
  }
  const specs = dtypes.map((dtype, index) => componentSpec(dtype, components[index] ?? null));
  return [block("spec = (", specs, ")")];
}

function componentSpec(dtype: DType, value: Value): string {
  if (dtype === "variant" && isLeaf(value)) {
    if (value.kind === "sparse") return `tf.SparseTensorSpec(None, ${pythonDtype(value.values.dtype)})`;
    if (value.kind === "tensor") return `tf.RaggedTensorSpec(None, ${pythonDtype(value.dtype)}, 0)`;
    if (value.kind === "ragged") {
      const [values, splits] = [value.values, value.rowSplits[0]].map((part) => pythonDtype(part.dtype));
      return `tf.RaggedTensorSpec(None, ${values}, ${value.rowSplits.length}, ${splits})`;
    }
  }
  return `tf.TensorSpec(None, ${pythonDtype(dtype)})`;
}

async function whyLoadFails(dataset: Dataset, pass: PassOptions): Promise<string | undefined> {
  if (dataset.kind === "distributed-snapshot") {
    return dataset.warnings.some((warning) => /DONE|failed/.test(warning)) ? "needs a finished snapshot" : undefined;
  }
  if (dataset.files.some(({ path }) => !/(^|[/\\])0+\.snapshot$/.test(path))) {
    return "refuses the shards of a save with checkpoints";
  }
  // A backslash is an escape only where it is not the separator.
  if (
    dataset.files.some(({ path }) => /[*?[]/.test(path) || (path.includes("\\") && path.endsWith("/00000000.snapshot")))
  ) {
    return "would take this path for a pattern, and find nothing";
  }
  if (dataset.compression === "snappy" && (await hasLargeRecord(dataset, pass))) {
    return "refuses the snappy blocks that TensorFlow writes for large tensors";
  }
  return undefined;
}

async function hasLargeRecord(dataset: Dataset, { signal }: PassOptions): Promise<boolean> {
  for await (const element of dataset) {
    signal?.throwIfAborted();
    if (largestRecord(element) > SAFE_SNAPPY_RECORD) return true;
    if (dataset.spec && hasFixedSize(dataset.spec)) break;
  }
  return false;
}

function hasFixedSize(spec: Spec): boolean {
  if (spec.kind === "tuple") return spec.items.every(hasFixedSize);
  if (spec.kind === "dict") return Object.values(spec.fields).every(hasFixedSize);
  if (spec.kind !== "tensor") return spec.kind === "none";
  return spec.dtype !== "string" && spec.dtype !== "variant" && spec.shape?.includes(null) === false;
}

/** In bytes, never too few. */
function largestRecord(value: Value): number {
  if (value === null) return 0;
  if (!isLeaf(value))
    return Object.values(value).reduce<number>((most, part) => Math.max(most, largestRecord(part)), 0);
  return value.kind === "tensor" && !Array.isArray(value.data) ? value.data.byteLength : variantBytes(value);
}

function variantBytes(part: unknown): number {
  if (typeof part !== "object" || part === null) return 0;
  if (part instanceof Uint8Array) return part.length * 2 + VARINT_BYTES;
  if (ArrayBuffer.isView(part)) return (part as Int32Array).length * VARINT_BYTES;
  return Object.values(part).reduce<number>((sum, inner) => sum + variantBytes(inner), 0);
}
