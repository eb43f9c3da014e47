// Formats values and means for people to read. The command and the viewer both use these functions.
import type { FieldSummary } from "./types.js";
import type { DType } from "../values/types.js";

const FLOAT32_DIGITS = 9;
const FLOAT64_DIGITS = 17;
/** A mean is shown to this many digits of the distance between the minimum and the maximum. */
const MEAN_DIGITS = 6;

/**
 * Formats a value with the fewest digits that identify it, so the `float32` nearest to 0.1 gives `0.1`. Floats of
 * fewer than 32 bits are formatted as `float32`. Negative zero keeps its sign.
 */
export function formatNumber(value: number | bigint, dtype: DType | null): string {
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "number" && dtype !== null && /float(?!64)|complex64/.test(dtype)) {
    for (let digits = 1; digits <= FLOAT32_DIGITS; digits++) {
      const rounded = Number(value.toPrecision(digits));
      if (Math.fround(rounded) === value) return String(rounded);
    }
  }
  return String(value);
}

/** Formats a field's mean with enough digits to place it between the minimum and the maximum. It is empty if none. */
export function formatMean({ dtype, min, max, mean }: Pick<FieldSummary, "dtype" | "min" | "max" | "mean">): string {
  if (mean === null || min === null || max === null) return "";
  if (min === max) return formatNumber(min, dtype);
  if (!Number.isFinite(mean) || mean === 0) return String(mean);
  if (typeof min === "bigint" && Math.abs(mean) > Number.MAX_SAFE_INTEGER) {
    // The mean is a float64, and rounding may have moved it outside the exact range.
    const integer = BigInt(String(mean));
    return String(integer < min ? min : integer > max ? max : integer);
  }
  const exponentOf = (value: number) => Math.floor(Math.log10(Math.abs(value)));
  const digitsForRange = MEAN_DIGITS + Math.max(0, exponentOf(mean) - exponentOf(Number(max) - Number(min)));
  const integerDigits = Math.abs(mean) <= Number.MAX_SAFE_INTEGER ? exponentOf(mean) + 1 : 0;
  for (let digits = Math.max(digitsForRange, integerDigits); digits < FLOAT64_DIGITS; digits++) {
    const rounded = Number(mean.toPrecision(digits));
    if (min < rounded && rounded < max) return String(rounded);
  }
  return String(mean);
}
