// Sums with no rounding, so that a mean does not depend on the order of the values or on how they were divided up.
// A sum is a `bigint` in units of 2^-1074, of which every finite double is a whole number.

const FRACTION_BITS = 1074;
const scratch = new DataView(new ArrayBuffer(8));

export function exactInteger(value: bigint): bigint {
  return value << BigInt(FRACTION_BITS);
}

/** `value` must be finite. */
export function exactDouble(value: number): bigint {
  scratch.setFloat64(0, Math.abs(value));
  const bits = scratch.getBigUint64(0);
  const [exponent, fraction] = [bits >> 52n, BigInt.asUintN(52, bits)];
  const magnitude = exponent ? (fraction | (1n << 52n)) << (exponent - 1n) : fraction;
  return value < 0 ? -magnitude : magnitude;
}

export function meanOf(sum: bigint, count: number): number {
  if (sum < 0n) return -meanOf(-sum, count);
  const quotient = (sum << 128n) / BigInt(count);
  // Only the leading bits are converted, because the whole quotient may be too large for a double.
  const dropped = Math.max(quotient.toString(2).length - 128, 0);
  const leading = Number(quotient >> BigInt(dropped)) / 2 ** 128;
  // The scale is applied in two steps for the same reason.
  const exponent = dropped - FRACTION_BITS;
  return leading * 2 ** (exponent >> 1) * 2 ** (exponent - (exponent >> 1));
}
