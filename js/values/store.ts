// Turns one JavaScript value into what a dtype's array holds. Only a float is ever rounded.
import { describe, withArticle } from "./describe.js";
import { ARRAY_TYPES } from "./dtypes.js";
import { valuesByBits } from "./numbers.js";
import type { DType } from "./types.js";

/** Gives `undefined` for a value that does not fit. A `bigint` counts as an integer, and so does a number if `exact`. */
export type Store = (value: unknown, exact?: boolean) => number | bigint | undefined;

const stores = new Map<DType, Store>();

/** For any dtype but `string`; for a complex one, it stores one part. */
export function storeFor(dtype: DType): Store {
  let store = stores.get(dtype);
  if (!store) stores.set(dtype, (store = holdsFloats(dtype) ? floatStore(dtype) : integerStore(dtype)));
  return store;
}

export function holdsFloats(dtype: DType): boolean {
  return dtype.includes("float") || dtype.startsWith("complex");
}

/** Why `storeFor(dtype)` refused `value`. */
export function whyRefused(value: unknown, dtype: DType): string {
  if (typeof value !== "number" && typeof value !== "bigint") {
    return `${describe(value)} cannot be ${withArticle(dtype)} value`;
  }
  if (holdsFloats(dtype)) return `${dtype} cannot hold ${value} exactly`;
  if (typeof value === "number" && !Number.isInteger(value)) return `${value} is not an integer, as ${dtype} needs`;
  const [least, most] = rangeOf(dtype);
  if (value < least || value > most) return `${value} does not fit ${dtype}, which runs from ${least} to ${most}`;
  return `${value} is past the integers that a number holds exactly. Give it as a bigint`;
}

function bitsOf(dtype: DType): number {
  return dtype === "bool" ? 1 : Number(/\d+/.exec(dtype)?.[0]);
}

function rangeOf(dtype: DType): [bigint, bigint] {
  const span = 1n << BigInt(bitsOf(dtype));
  return /^q?int/.test(dtype) ? [-span / 2n, span / 2n - 1n] : [0n, span - 1n];
}

function integerStore(dtype: DType): Store {
  const bits = bitsOf(dtype);
  const [least, most] = rangeOf(dtype);
  if (bits === 64) {
    return (value) => {
      const integer = Number.isSafeInteger(value) ? BigInt(value as number) : value;
      return typeof integer === "bigint" && integer >= least && integer <= most ? integer : undefined;
    };
  }
  const [low, high, mask] = [Number(least), Number(most), bits < 8 ? 2 ** bits - 1 : -1];
  return (value) => {
    const integer = typeof value === "bigint" || (bits === 1 && typeof value === "boolean") ? Number(value) : value;
    if (typeof integer !== "number" || !Number.isInteger(integer)) return undefined;
    return integer >= low && integer <= high ? integer & mask : undefined;
  };
}

function floatStore(dtype: DType): Store {
  const table = valuesByBits(dtype);
  const nearest = table ? nearestBits(table) : ARRAY_TYPES[dtype] === Float32Array ? Math.fround : Number;
  return (value, exact) => {
    if (typeof value === "number" && !exact) return nearest(value);
    if (typeof value !== "number" && typeof value !== "bigint") return undefined;
    const stored = nearest(Number(value));
    const held = table && stored !== undefined ? table[stored] : (stored ?? NaN);
    // Unlike `===`, these compare a number and a bigint by their exact values.
    return held >= value && held <= value ? stored : undefined;
  };
}

/** Rounds to the nearest value of a narrow float, ties to even. Its positive values rise with their bits. */
function nearestBits(table: Float32Array): (value: number) => number | undefined {
  const signBit = table.length / 2;
  const largest = table.subarray(0, signBit).findLastIndex(Number.isFinite);
  const hasInfinity = table[largest + 1] === Infinity;
  // A quiet NaN has the top bit of the mantissa set, as 1.5 has.
  const nan = hasInfinity ? largest + 1 + table.indexOf(1.5) - table.indexOf(1) : table.findIndex(Number.isNaN);
  return (value) => {
    if (Number.isNaN(value)) return nan < 0 ? undefined : nan;
    const magnitude = Math.abs(value);
    let bits = 0;
    for (let step = signBit >> 1; step > 0; step >>= 1) {
      if (bits + step <= largest && table[bits + step] <= magnitude) bits += step;
    }
    const gap = bits < largest ? table[bits + 1] - table[bits] : table[bits] - table[bits - 1];
    const midpoint = table[bits] + gap / 2;
    if (magnitude > midpoint || (magnitude === midpoint && bits % 2 === 1)) bits++;
    if (bits > largest && !hasInfinity) return undefined;
    const isNegative = value < 0 || Object.is(value, -0);
    // Some formats have NaN in the place of negative zero.
    return isNegative && bits + signBit !== nan ? bits + signBit : bits;
  };
}
