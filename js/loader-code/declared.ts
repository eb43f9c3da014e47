// Generates the Python that parses declared features, and so also those of TensorFlow Datasets.
import { type Leaf, isByteEncoding, storedKind } from "../features/declarations.js";
import type { Schema } from "../features/schema.js";
import { byCodePoint } from "../objects.js";
import type { Spec } from "../values/types.js";
import { block, pythonDtype, pythonShape, pythonString } from "./python.js";

/** Each is included only if the code calls it. */
const HELPERS = {
  reshape: `def reshape(values, shape):
    known = tf.reduce_prod([tf.cast(size, tf.int32) for size in [1, *shape] if size is not None])
    unknown = tf.size(values) // tf.maximum(known, 1)
    return tf.reshape(values, [unknown if size is None else tf.cast(size, tf.int32) for size in shape])`,
  from_bytes: `def from_bytes(strings, dtype):
    data = tf.io.decode_raw(tf.strings.reduce_join(strings), tf.uint8)
    if dtype == tf.bool:
        return tf.cast(data, dtype)
    return tf.bitcast(data if dtype.size == 1 else tf.reshape(data, [-1, dtype.size]), dtype)`,
  first_sizes: `def first_sizes(sizes, rank):
    return tf.unstack(tf.concat([sizes, tf.zeros(rank, tf.int64)], 0)[:rank], rank)`,
  float_image: `def float_image(png):
    return tf.bitcast(tf.io.decode_png(png, channels=4), tf.float32)[..., None]`,
  ragged_items: `def ragged_items(values, shapes, axes):
    rows = tf.math.cumprod(shapes, axis=1, exclusive=True)
    lengths = [tf.repeat(shapes[:, axis], rows[:, axis]) for axis in range(axes)]
    return tf.RaggedTensor.from_nested_row_lengths(values, lengths)`,
};

export function declaredParser({ leaves, spec, isSequence }: Schema): string[] {
  const stored = (isList: boolean): string[] => {
    const kinds = new Map<string, string>();
    for (const leaf of leaves.filter((leaf) => !!leaf.isList === isList)) {
      kinds.set(leaf.key, storedKind(leaf));
      for (const key of [leaf.shapeKey ?? [], leaf.lengthKeys ?? []].flat()) kinds.set(key, "int64");
    }
    return Array.from(
      kinds,
      ([key, kind]) =>
        `${pythonString(key)}: tf.io.RaggedFeature(tf.${kind}${isList ? ", row_splits_dtype=tf.int64" : ""})`,
    );
  };
  let next = 0;
  const element = (part: Spec): string => {
    if (part.kind !== "dict") return leafCode(leaves[next++]);
    // This is the flat order, in which the leaves are.
    const keys = Object.keys(part.fields).sort(byCodePoint);
    return block(
      "{",
      keys.map((key) => `${pythonString(key)}: ${element(part.fields[key])}`),
      "}",
    );
  };
  const parse = isSequence
    ? "stored, steps = tf.io.parse_single_sequence_example(record, features, lists)"
    : `stored = ${leaves.length > 0 ? "tf.io.parse_single_example(record, features)" : "{}"}`;
  const body = `${parse}\nreturn ${element(spec)}`.replace(/^/gm, "    ");
  const helpers = Object.entries(HELPERS).filter(([name]) => new RegExp(`[ (*]${name}\\(`).test(body));
  return [
    block("features = {", stored(false), "}"),
    ...(isSequence ? [block("lists = {", stored(true), "}")] : []),
    ...[...helpers.map(([, code]) => code), `def parse(record):\n${body}`].map((code) => `\n${code}`),
    "\ndataset = dataset.map(parse)",
  ];
}

const storedList = (key: string): string => `stored[${pythonString(key)}]`;

function leafCode(leaf: Leaf): string {
  const steps = `steps[${pythonString(leaf.key)}]`;
  const list = leaf.isList ? `${steps}.flat_values` : storedList(leaf.key);
  let code = leaf.isList || leaf.repeats !== undefined ? itemsCode(leaf, list, steps) : itemCode(leaf, list);
  for (const key of (leaf.lengthKeys ?? []).toReversed())
    code = `tf.RaggedTensor.from_row_lengths(${code}, ${storedList(key)})`;
  return code;
}

function inflated({ encoding }: Leaf, list: string): string {
  return encoding === "zlib" ? `tf.io.decode_compressed(${list}, "ZLIB")` : list;
}

/** Converts a stored list to a flat tensor of the leaf's dtype. */
function flatValues(leaf: Leaf, list: string): string {
  const dtype = pythonDtype(leaf.dtype);
  if (leaf.encoding === "png") {
    const output = "tf.RaggedTensorSpec([None], tf.float32, 0)";
    return `tf.map_fn(lambda png: tf.reshape(float_image(png), [-1]), ${list}, fn_output_signature=${output}).flat_values`;
  }
  if (isByteEncoding(leaf)) return `from_bytes(${inflated(leaf, list)}, ${dtype})`;
  return leaf.dtype === storedKind(leaf) ? list : `tf.cast(${list}, ${dtype})`;
}

function itemCode(leaf: Leaf, list: string): string {
  const { shape, shapeKey, encoding, default: fallback } = leaf;
  const dtype = pythonDtype(leaf.dtype);
  const ifStored = (code: string, otherwise: string) =>
    `tf.cond(tf.size(${list}) > 0, lambda: ${code}, lambda: ${otherwise})`;
  let code = `${shape.includes(null) ? "reshape" : "tf.reshape"}(${flatValues(leaf, list)}, ${pythonShape(shape)})`;
  if (shapeKey) code = `reshape(${flatValues(leaf, list)}, first_sizes(${storedList(shapeKey)}, ${shape.length}))`;
  if (encoding === "tensor") code = `tf.ensure_shape(tf.io.parse_tensor(${list}[0], ${dtype}), ${pythonShape(shape)})`;
  if (encoding === "png") code = `tf.ensure_shape(float_image(${list}[0]), ${pythonShape(shape)})`;
  if (fallback) {
    const { data } = fallback;
    const values = Array.isArray(data)
      ? `[${data.map(pythonBytes).join(", ")}]`
      : `from_bytes([${pythonBytes(data)}], ${dtype})`;
    return ifStored(code, `tf.reshape(${values}, ${pythonShape(fallback.shape)})`);
  }
  const isEmptyIfAbsent = encoding === "tensor" && shape.includes(null);
  return isEmptyIfAbsent ? ifStored(code, `tf.zeros(${pythonShape(shape.map((size) => size ?? 0))}, ${dtype})`) : code;
}

function itemsCode(leaf: Leaf, list: string, steps: string): string {
  const { shape, shapeKey, raggedAxes = 0, encoding } = leaf;
  const dtype = pythonDtype(leaf.dtype);
  if (encoding === "tensor") {
    const output = raggedAxes
      ? `tf.RaggedTensorSpec(${pythonShape(shape)}, ${dtype}, 0)`
      : `tf.TensorSpec(${pythonShape(shape)}, ${dtype})`;
    const parse = `tf.ensure_shape(tf.io.parse_tensor(item, ${dtype}), ${pythonShape(shape)})`;
    return `tf.map_fn(lambda item: ${parse}, ${list}, fn_output_signature=${output})`;
  }
  const pngShapes = `tf.map_fn(lambda png: tf.shape(float_image(png), tf.int64), ${list}, fn_output_signature=tf.int64)`;
  /** The dimensions of one item after another, where the record states them. */
  const statedSizes =
    encoding === "png" && shape.includes(null) ? `tf.reshape(${pngShapes}, [-1])` : shapeKey && storedList(shapeKey);
  /** Returns the shape of all the items together, in which the items' own sizes start at `axis`. */
  const joinedShape = (first: string, axis: number): string => {
    const sizes = statedSizes
      ? [`*first_sizes(${statedSizes}, ${shape.length})[${axis}:]`]
      : shape.slice(axis).map((size) => size ?? "None");
    return `[${[first, ...sizes].join(", ")}]`;
  };
  const values = flatValues(leaf, list);
  if (!raggedAxes)
    return `reshape(${values}, ${joinedShape(leaf.isList ? `${steps}.nrows()` : `tf.size(${list})`, 0)})`;
  const rowValues = shape.reduce<number>((product, size) => product * (size ?? 1), 1) || 1;
  let lengths = `${steps}.row_lengths() // ${rowValues}`;
  if (encoding && encoding !== "utf8")
    lengths = `tf.cast(tf.strings.length(${inflated(leaf, list)}), tf.int64) // (${rowValues} * ${dtype}.size)`;
  if (statedSizes) lengths = `${statedSizes}[::${shape.length}]`;
  if (raggedAxes === 1)
    return `tf.RaggedTensor.from_row_lengths(reshape(${values}, ${joinedShape("None", 1)}), ${lengths})`;
  const sizes = shape.map((size) =>
    size === null ? lengths : `tf.fill(tf.shape(${list}), tf.cast(${size}, tf.int64))`,
  );
  const shapes = statedSizes
    ? `tf.reshape(${statedSizes}, [-1, ${shape.length}])`
    : `tf.stack([${sizes.join(", ")}], 1)`;
  return `ragged_items(reshape(${values}, ${pythonShape([null, ...shape.slice(raggedAxes)])}), ${shapes}, ${raggedAxes})`;
}

function pythonBytes({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  const digits = Array.from(new Uint8Array(buffer, byteOffset, byteLength), (byte) =>
    byte.toString(16).padStart(2, "0"),
  );
  return `bytes.fromhex("${digits.join("")}")`;
}
