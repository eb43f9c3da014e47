// The running minimum, maximum, mean and NaN count of one field's values.
import type { FieldSummary } from "./types.js";
import { type DType, type TypedArray, itemsPerValue } from "../values/dtypes.js";
import { numbersOf } from "../values/numbers.js";
import { exactDouble, exactInteger, meanOf } from "./exact-sum.js";

export interface ValueTotals extends Pick<FieldSummary, "min" | "max" | "nan"> {
  /** The number of values that are not NaN, and the exact sum of those that are finite. */
  count: number;
  sum: bigint;
}

export interface Statistics {
  /** Returns the positions in `data` of a new minimum and a new maximum, or -1 for each that has not changed. */
  add(data: TypedArray): [minAt: number, maxAt: number];
  totals(): ValueTotals;
}

export const NO_VALUES: ValueTotals = { min: null, max: null, nan: 0, count: 0, sum: 0n };

export function describeValues({
  min,
  max,
  nan,
  count,
  sum,
}: ValueTotals): Pick<FieldSummary, "min" | "max" | "mean" | "nan"> {
  const isInfinite = min === -Infinity || max === Infinity;
  return { min, max, mean: count === 0 ? null : isInfinite ? Number(min) + Number(max) : meanOf(sum, count), nan };
}

export function createStatistics(dtype: DType): Statistics {
  if (dtype === "int64" || dtype === "uint64") return int64Statistics(dtype === "int64");
  return itemsPerValue(dtype) === 2 ? complexStatistics() : numberStatistics(dtype);
}

/** Values are processed in blocks of this size, which is small enough for a sum of 32-bit words to be exact. */
const BLOCK_SIZE = 4096;
/** Each block is copied here first, so that the inner loop sees only one type of array. */
let doubles: Float64Array | undefined;

/**
 * Two doubles hold the sum exactly for as long as they can: Knuth's TwoSum gives the error of each addition. When the
 * error itself cannot be added exactly, they are moved to a `bigint`, which is much slower.
 */
function numberStatistics(dtype: DType): Statistics {
  let total = { min: NaN, max: NaN, sum: 0, error: 0, nan: 0 };
  let moved = 0n;
  let valueCount = 0;
  return {
    add(data) {
      const block = (doubles ??= new Float64Array(BLOCK_SIZE));
      let { min, max, sum, error, nan } = total;
      let [minAt, maxAt] = [-1, -1];
      for (let start = 0; start < data.length; start += BLOCK_SIZE) {
        const numbers = numbersOf(dtype, data.subarray(start, start + BLOCK_SIZE)) as ArrayLike<number>;
        const { length } = numbers;
        block.set(numbers);
        for (let index = 0; index < length; index++) {
          const value = block[index];
          if (Number.isNaN(value)) {
            nan++;
            continue;
          }
          // The first value is both, since every comparison with NaN is false.
          if (!(value >= min)) [min, minAt] = [value, start + index];
          if (!(value <= max)) [max, maxAt] = [value, start + index];
          const nextSum = sum + value;
          const lost = errorOfSum(sum, value, nextSum);
          const nextError = error + lost;
          if (lost === 0 || errorOfSum(error, lost, nextError) === 0) {
            sum = nextSum;
            error = nextError;
          } else if (Number.isFinite(value)) {
            moved += exactDouble(sum) + exactDouble(error);
            sum = value;
            error = 0;
          }
        }
      }
      total = { min, max, sum, error, nan };
      valueCount += data.length;
      return [minAt, maxAt];
    },
    totals() {
      const { min, max, sum, error, nan } = total;
      if (valueCount === nan) return { ...NO_VALUES, nan };
      return { min, max, nan, count: valueCount - nan, sum: moved + exactDouble(sum) + exactDouble(error) };
    },
  };
}

/** It is NaN if the sum is not finite. */
function errorOfSum(a: number, b: number, sum: number): number {
  const added = sum - a;
  return a - (sum - added) + (b - added);
}

/** Works on the two 32-bit halves of each value, which is exact and avoids creating a `bigint` for every value. */
function int64Statistics(signed: boolean): Statistics {
  const join = (high: number, low: number) => (BigInt(high) << 32n) + BigInt(low);
  let [minHigh, minLow, maxHigh, maxLow] = [Infinity, 0, -Infinity, 0];
  let sum = 0n;
  let count = 0;
  return {
    add(data) {
      const words = new Uint32Array(data.buffer, data.byteOffset, 2 * data.length);
      let [minAt, maxAt] = [-1, -1];
      for (let start = 0; start < words.length; start += BLOCK_SIZE) {
        const end = Math.min(start + BLOCK_SIZE, words.length);
        let [highSum, lowSum] = [0, 0];
        for (let index = start; index < end; index += 2) {
          const low = words[index];
          const high = signed ? words[index + 1] | 0 : words[index + 1];
          if (high < minHigh || (high === minHigh && low < minLow)) [minHigh, minLow, minAt] = [high, low, index / 2];
          if (high > maxHigh || (high === maxHigh && low > maxLow)) [maxHigh, maxLow, maxAt] = [high, low, index / 2];
          highSum += high;
          lowSum += low;
        }
        sum += join(highSum, lowSum);
      }
      count += data.length;
      return [minAt, maxAt];
    },
    totals: () =>
      count === 0
        ? NO_VALUES
        : { min: join(minHigh, minLow), max: join(maxHigh, maxLow), nan: 0, count, sum: exactInteger(sum) },
  };
}

/** Complex numbers have no order, so only their NaNs are counted. */
function complexStatistics(): Statistics {
  let nan = 0;
  return {
    add(data) {
      for (let index = 0; index < data.length; index += 2)
        if (Number.isNaN(data[index]) || Number.isNaN(data[index + 1])) nan++;
      return [-1, -1];
    },
    totals: () => ({ ...NO_VALUES, nan }),
  };
}
