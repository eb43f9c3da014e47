// Running statistics of one field's values.
import type { FieldSummary } from "../dataset/types.js";
import { type DType, type TypedArray, itemsPerValue } from "../values/dtypes.js";
import { numbersOf } from "../values/numbers.js";

export interface Statistics {
  add(data: TypedArray): void;
  result(): Pick<FieldSummary, "min" | "max" | "mean" | "nan">;
}

export const NO_STATISTICS = { min: null, max: null, mean: null, nan: 0 };

export function statisticsFor(dtype: DType): Statistics {
  if (dtype === "int64" || dtype === "uint64") return wideIntegerStatistics(dtype === "int64");
  return itemsPerValue(dtype) === 2 ? complexStatistics() : numberStatistics(dtype);
}

/** Values are summed a block at a time, which keeps the rounding small, and a sum of 32-bit words exact. */
const BLOCK = 4096;
/** Every dtype is widened into this first, so that the hot loop meets one kind of array. */
let widened: Float64Array | undefined;
/** A second sum at this scale stands in where the first overflows. */
const SCALE = 2 ** -64;

function numberStatistics(dtype: DType): Statistics {
  const total = { min: Infinity, max: -Infinity, sum: 0, scaledSum: 0, count: 0, nan: 0 };
  return {
    add(data) {
      const block = (widened ??= new Float64Array(BLOCK));
      for (let start = 0; start < data.length; start += BLOCK) {
        const numbers = numbersOf(dtype, data.subarray(start, start + BLOCK)) as ArrayLike<number>;
        const { length } = numbers;
        block.set(numbers);
        let { min, max } = total;
        let [sum, scaledSum, nan] = [0, 0, 0];
        for (let index = 0; index < length; index++) {
          const number = block[index];
          if (number < min) min = number;
          if (number > max) max = number;
          if (Number.isNaN(number)) nan++;
          else {
            sum += number;
            scaledSum += number * SCALE;
          }
        }
        total.min = min;
        total.max = max;
        total.sum += sum;
        total.scaledSum += scaledSum;
        total.count += length - nan;
        total.nan += nan;
      }
    },
    result() {
      const { min, max, sum, scaledSum, count, nan } = total;
      if (count === 0) return { ...NO_STATISTICS, nan };
      return { min, max, mean: Number.isFinite(sum) ? sum / count : scaledSum / count / SCALE, nan };
    },
  };
}

/** Works on each value's two 32-bit halves: exact, with no `bigint` made for each. */
function wideIntegerStatistics(signed: boolean): Statistics {
  const joined = (high: number, low: number) => (BigInt(high) << 32n) + BigInt(low);
  let [minHigh, minLow, maxHigh, maxLow] = [Infinity, 0, -Infinity, 0];
  let sum = 0n;
  let count = 0;
  return {
    add(data) {
      const words = new Uint32Array(data.buffer, data.byteOffset, 2 * data.length);
      for (let start = 0; start < words.length; start += BLOCK) {
        const end = Math.min(start + BLOCK, words.length);
        let [highSum, lowSum] = [0, 0];
        for (let at = start; at < end; at += 2) {
          const low = words[at];
          const high = signed ? words[at + 1] | 0 : words[at + 1];
          if (high < minHigh || (high === minHigh && low < minLow)) [minHigh, minLow] = [high, low];
          if (high > maxHigh || (high === maxHigh && low > maxLow)) [maxHigh, maxLow] = [high, low];
          highSum += high;
          lowSum += low;
        }
        sum += joined(highSum, lowSum);
      }
      count += data.length;
    },
    result: () =>
      count === 0
        ? NO_STATISTICS
        : { min: joined(minHigh, minLow), max: joined(maxHigh, maxLow), mean: Number(sum) / count, nan: 0 },
  };
}

/** Complex numbers have no order, so only their NaNs are counted. */
function complexStatistics(): Statistics {
  let nan = 0;
  return {
    add(data) {
      for (let at = 0; at < data.length; at += 2) if (Number.isNaN(data[at]) || Number.isNaN(data[at + 1])) nan++;
    },
    result: () => ({ ...NO_STATISTICS, nan }),
  };
}
