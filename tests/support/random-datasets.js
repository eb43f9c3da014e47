// Seeded datasets of every dtype and kind of component, made from random bytes with no help from the package.

/** Not `float8_e5m2`: the graph optimiser of TensorFlow 2.22 fails on most datasets that have it. */
const NARROW = ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e5m2fnuz"];
/** Each dtype's array, and the bits of a byte that it may set. */
const ARRAYS = {
  float32: [Float32Array],
  float64: [Float64Array],
  float16: [Uint16Array],
  bfloat16: [Uint16Array],
  complex64: [Float32Array],
  complex128: [Float64Array],
  int8: [Int8Array],
  int16: [Int16Array],
  int32: [Int32Array],
  int64: [BigInt64Array],
  uint8: [Uint8Array],
  uint16: [Uint16Array],
  uint32: [Uint32Array],
  uint64: [BigUint64Array],
  bool: [Uint8Array, 1],
  string: [Uint8Array],
  qint8: [Int8Array],
  quint8: [Uint8Array],
  qint16: [Int16Array],
  quint16: [Uint16Array],
  qint32: [Int32Array],
  int4: [Uint8Array, 15],
  uint4: [Uint8Array, 15],
  int2: [Uint8Array, 3],
  uint2: [Uint8Array, 3],
  float4_e2m1fn: [Uint8Array, 15],
  ...Object.fromEntries(NARROW.map((dtype) => [dtype, [Uint8Array]])),
};
const DTYPES = Object.keys(ARRAYS);
/** TensorFlow has kernels for ragged and sparse tensors of these only. */
const COMPOSITE_DTYPES = DTYPES.slice(0, DTYPES.indexOf("string") + 1);
const KEYS = ["a", "b", "B", "10", "9", "", "kind", "__proto__", "é", "～", "😀", "a/b.c"];

export const COMPRESSIONS = ["none", "gzip", "zlib", "snappy"];

export class Random {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  /** From 0 to `limit - 1`. */
  below(limit) {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 8) % limit;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  list(length, make) {
    return Array.from({ length }, (_, index) => make(index));
  }

  someOf(items) {
    return items.filter(() => this.below(items.length) < 2);
  }

  bytes(length, mask = 255) {
    return new Uint8Array(length).map(() => this.below(256) & mask);
  }

  tensor(dtype, shape) {
    const count = shape.reduce((product, size) => product * size, dtype.startsWith("complex") ? 2 : 1);
    const [type, mask] = ARRAYS[dtype];
    const data =
      dtype === "string"
        ? this.list(count, () => this.bytes(this.pick([0, 1, 5, 127, 128, 300])))
        : new type(this.bytes(count * type.BYTES_PER_ELEMENT, mask).buffer);
    return { kind: "tensor", dtype, shape, data };
  }

  spec(depth = 0) {
    const sizes = (rank) => this.list(rank, () => this.pick([null, null, 0, 1, 2, 3]));
    const inner = () => this.spec(depth + 1);
    const fields = (keys) => Object.fromEntries(keys.map((key) => [key, inner()]));
    switch (this.below(depth < 3 ? 9 : 5)) {
      case 0: {
        const raggedRank = 1 + this.below(3);
        const shape = [...sizes(1), ...this.list(raggedRank, () => null), ...this.list(this.below(2), () => 2)];
        const rowSplitsDtype = this.pick(["int32", "int64"]);
        return { kind: "ragged", dtype: this.pick(COMPOSITE_DTYPES), shape, raggedRank, rowSplitsDtype };
      }
      case 1:
        return { kind: "sparse", dtype: this.pick(COMPOSITE_DTYPES), shape: sizes(1 + this.below(3)) };
      case 5:
        return { kind: "tuple", items: this.list(this.below(4), () => (this.below(5) ? inner() : { kind: "none" })) };
      case 6:
        return { kind: "dict", fields: fields(this.someOf(KEYS)) };
      case 7:
        return { kind: "dict", name: "Point", fields: fields(["y", "x"]) };
      case 8:
        return { kind: "optional", value: this.specWithTensor(depth + 1) };
      default:
        return { kind: "tensor", dtype: this.pick(DTYPES), shape: this.below(8) ? sizes(this.below(4)) : null };
    }
  }

  /** TensorFlow takes neither an element nor an optional with no tensor in it. */
  specWithTensor(depth = 0) {
    const spec = this.spec(depth);
    return JSON.stringify(spec).includes('"dtype"') ? spec : this.specWithTensor(depth);
  }

  value(spec) {
    const shape = () => (spec.shape ?? this.list(this.below(3), () => null)).map((size) => size ?? this.below(4));
    switch (spec.kind) {
      case "none":
        return null;
      case "tuple":
        return spec.items.map((item) => this.value(item));
      case "dict":
        return Object.fromEntries(Object.entries(spec.fields).map(([key, field]) => [key, this.value(field)]));
      case "optional":
        return { kind: "optional", value: this.below(3) ? this.value(spec.value) : null };
      case "ragged":
        return this.#ragged(spec, shape());
      case "sparse":
        return this.#sparse(spec.dtype, shape());
      default:
        return this.tensor(spec.dtype, shape());
    }
  }

  #ragged({ dtype, raggedRank, rowSplitsDtype }, shape) {
    let rows = shape[0];
    const rowSplits = this.list(raggedRank, () => {
      let total = 0;
      const splits = [0, ...this.list(rows, () => (total += this.below(3)))];
      rows = total;
      return integers(rowSplitsDtype, splits);
    });
    return { kind: "ragged", values: this.tensor(dtype, [rows, ...shape.slice(raggedRank + 1)]), rowSplits };
  }

  #sparse(dtype, shape) {
    const places = shape.reduce((all, size) => all.flatMap((index) => this.list(size, (at) => [...index, at])), [[]]);
    const taken = places.filter(() => this.below(3) === 0);
    const indices = integers("int64", taken.flat(), [taken.length, shape.length]);
    return {
      kind: "sparse",
      indices,
      values: this.tensor(dtype, [taken.length]),
      denseShape: integers("int64", shape),
    };
  }

  /** An Example's features, as they are read. */
  features() {
    return Object.fromEntries(this.someOf(KEYS).map((key) => [key, this.feature()]));
  }

  feature() {
    const dtype = this.pick(["int64", "float32", "string", null]);
    const feature = dtype && this.tensor(dtype, [this.pick([0, 1, 1, 2, 40])]);
    // Python reads a feature's floats as doubles, which changes the bits of a signalling NaN.
    return dtype === "float32" ? { ...feature, data: feature.data.map((number) => number || 0) } : feature;
  }
}

function integers(dtype, values, shape = [values.length]) {
  return { kind: "tensor", dtype, shape, data: ARRAYS[dtype][0].from(values, dtype === "int64" ? BigInt : Number) };
}

export function randomDataset(seed) {
  const random = new Random(seed);
  const spec = random.specWithTensor();
  const elements = random.list(random.below(7), () => random.value(spec));
  return { elements, options: { spec, compression: COMPRESSIONS[seed % 4], shards: 1 + random.below(4) } };
}

export function randomRows(seed) {
  const random = new Random(seed);
  const lists = () => random.someOf(KEYS).map((key) => [key, random.list(random.below(4), () => random.feature())]);
  const [records, row] = random.pick([
    ["bytes", () => random.tensor("string", [])],
    ["example", () => random.features()],
    ["sequence-example", () => ({ context: random.features(), featureLists: Object.fromEntries(lists()) })],
  ]);
  return { elements: random.list(random.below(7), row), options: { records, compression: COMPRESSIONS[seed % 4] } };
}
