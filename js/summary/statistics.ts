// The running minimum, maximum, mean and NaN count of one field's values.
import type { FieldSummary } from "./types.js";
import { type DType, type TypedArray, itemsPerValue } from "../values/dtypes.js";
import { numbersOf } from "../values/numbers.js";

export interface Statistics {
  /** Returns the positions in `data` of a new minimum and a new maximum, or -1 for each that has not changed. */
  add(data: TypedArray): [minAt: number, maxAt: number];
  result(): Pick<FieldSummary, "min" | "max" | "mean" | "nan">;
}

export const NO_STATISTICS = { min: null, max: null, mean: null, nan: 0 };

export function createStatistics(dtype: DType): Statistics {
  if (dtype === "int64" || dtype === "uint64") return int64Statistics(dtype === "int64");
  return itemsPerValue(dtype) === 2 ? complexStatistics() : numberStatistics(dtype);
}

/** Values are processed in blocks of this size, which is small enough for a sum of 32-bit words to be exact. */
const BLOCK_SIZE = 4096;
/** Each block is copied here first, so that the inner loop sees only one type of array. */
let doubles: Float64Array | undefined;
/** A second sum is kept at this scale, and is used if the first one overflows. */
const OVERFLOW_SCALE = 2 ** -64;

/** The sum is compensated (Knuth's TwoSum), so large and nearly equal values keep an accurate mean. */
function numberStatistics(dtype: DType): Statistics {
  let total = { min: NaN, max: NaN, sum: 0, roundingError: 0, scaledSum: 0, nan: 0 };
  let valueCount = 0;
  return {
    add(data) {
      const block = (doubles ??= new Float64Array(BLOCK_SIZE));
      let { min, max, sum, roundingError, scaledSum, nan } = total;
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
          const added = nextSum - sum;
          roundingError += sum - (nextSum - added) + (value - added);
          sum = nextSum;
          scaledSum += value * OVERFLOW_SCALE;
        }
      }
      total = { min, max, sum, roundingError, scaledSum, nan };
      valueCount += data.length;
      return [minAt, maxAt];
    },
    result() {
      const { min, max, sum, roundingError, scaledSum, nan } = total;
      const count = valueCount - nan;
      if (count === 0) return { ...NO_STATISTICS, nan };
      const mean = Number.isFinite(sum) ? (sum + roundingError) / count : scaledSum / count / OVERFLOW_SCALE;
      // The division rounds, and could leave the mean of equal values just outside their range.
      return { min, max, mean: mean < min ? min : mean > max ? max : mean, nan };
    },
  };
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
    result() {
      if (count === 0) return NO_STATISTICS;
      // A fixed-point division avoids rounding the sum, which can be far larger than any value.
      const mean = Number((sum << 128n) / BigInt(count)) / 2 ** 128;
      return { min: join(minHigh, minLow), max: join(maxHigh, maxLow), mean, nan: 0 };
    },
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
    result: () => ({ ...NO_STATISTICS, nan }),
  };
}
