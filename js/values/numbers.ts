// The numbers behind the dtypes that have no typed array of their own, and are kept as bits.
import type { DType, TypedArray } from "./dtypes.js";

/**
 * Exponent bits, mantissa bits, the exponent's bias, and where NaN is: beside the infinities as in IEEE 754, or,
 * in formats with no infinity, at all ones, in place of negative zero, or nowhere.
 */
type FloatFormat = [number, number, number, "ieee" | "all-ones" | "negative-zero" | "none"];

const FLOAT_FORMATS: Partial<Record<DType, FloatFormat>> = {
  float16: [5, 10, 15, "ieee"],
  bfloat16: [8, 7, 127, "ieee"],
  float8_e5m2: [5, 2, 15, "ieee"],
  float8_e4m3fn: [4, 3, 7, "all-ones"],
  float8_e4m3fnuz: [4, 3, 8, "negative-zero"],
  float8_e4m3b11fnuz: [4, 3, 11, "negative-zero"],
  float8_e5m2fnuz: [5, 2, 16, "negative-zero"],
  float4_e2m1fn: [2, 1, 1, "none"],
};

const INTEGER_BITS: Partial<Record<DType, number>> = { int4: 4, uint4: 4, int2: 2, uint2: 2 };

function floatFromBits(bits: number, [exponentBits, mantissaBits, bias, nan]: FloatFormat): number {
  const signBit = 1 << (exponentBits + mantissaBits);
  const sign = bits & signBit ? -1 : 1;
  const magnitude = bits & (signBit - 1);
  const exponent = magnitude >> mantissaBits;
  const fraction = (magnitude % 2 ** mantissaBits) / 2 ** mantissaBits;
  if (nan === "ieee" && exponent === 2 ** exponentBits - 1) return fraction === 0 ? sign * Infinity : NaN;
  if ((nan === "all-ones" && magnitude === signBit - 1) || (nan === "negative-zero" && bits === signBit)) return NaN;
  return sign * (exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias));
}

const tables = new Map<DType, Float32Array | undefined>();

function buildTable(dtype: DType): Float32Array | undefined {
  const format = FLOAT_FORMATS[dtype];
  const width = format ? 1 + format[0] + format[1] : INTEGER_BITS[dtype];
  if (width === undefined) return undefined;
  return new Float32Array(2 ** width).map((_, bits) => {
    if (format) return floatFromBits(bits, format);
    return dtype.startsWith("int") && bits >= 2 ** (width - 1) ? bits - 2 ** width : bits;
  });
}

/** The value of every bit pattern, for a dtype that is kept as bits; else `undefined`. */
export function valuesByBits(dtype: DType): Float32Array | undefined {
  if (!tables.has(dtype)) tables.set(dtype, buildTable(dtype));
  return tables.get(dtype);
}

/** A tensor's data as the numbers that it stands for: `data` itself, unless the dtype is kept as bits. */
export function numbersOf(dtype: DType, data: TypedArray): TypedArray {
  // Every such dtype has one or two bytes. A condition calls this for each row, so the others skip the lookup.
  const table = data.BYTES_PER_ELEMENT <= 2 && valuesByBits(dtype);
  if (!table) return data;
  const lowBits = table.length - 1;
  const numbers = new Float32Array(data.length);
  for (let index = 0; index < data.length; index++) numbers[index] = table[(data[index] as number) & lowBits];
  return numbers;
}
