/** The array that holds each dtype's values, in the order of `tensorflow.DataType`'s numbers from 1. */
export const ARRAY_TYPES = {
  float32: Float32Array,
  float64: Float64Array,
  int32: Int32Array,
  uint8: Uint8Array,
  int16: Int16Array,
  int8: Int8Array,
  string: null,
  complex64: Float32Array,
  int64: BigInt64Array,
  bool: Uint8Array,
  qint8: Int8Array,
  quint8: Uint8Array,
  qint32: Int32Array,
  bfloat16: Uint16Array,
  qint16: Int16Array,
  quint16: Uint16Array,
  uint16: Uint16Array,
  complex128: Float64Array,
  float16: Uint16Array,
  resource: null,
  variant: null,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float8_e5m2: Uint8Array,
  float8_e4m3fn: Uint8Array,
  float8_e4m3fnuz: Uint8Array,
  float8_e4m3b11fnuz: Uint8Array,
  float8_e5m2fnuz: Uint8Array,
  int4: Uint8Array,
  uint4: Uint8Array,
  int2: Uint8Array,
  uint2: Uint8Array,
  float4_e2m1fn: Uint8Array,
} as const;

/** TensorFlow's Python name for a data type. */
export type DType = keyof typeof ARRAY_TYPES;

/** A dtype's number is its index here plus one. */
export const DTYPES = Object.keys(ARRAY_TYPES) as DType[];

/** How many array items one value takes: complex numbers are interleaved. */
export function itemsPerValue(dtype: DType): number {
  return dtype === "complex64" || dtype === "complex128" ? 2 : 1;
}

export interface TypedArrayConstructor {
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
}

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;
