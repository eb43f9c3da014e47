// Floats as text that reads back to the same value, and as a float.
import type { DType } from "../values/types.js";

/** The powers of ten that a double holds exactly. */
const POWERS_OF_TEN = /* @__PURE__ */ Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

export type NumberText = (value: number) => string;

/** How the finite numbers of a dtype are written. */
export function numberTextOf(dtype: DType): NumberText {
  if (dtype === "float32" || dtype === "complex64") return float32Text;
  return dtype.includes("float") || dtype === "complex128" ? floatText : String;
}

function floatText(value: number): string {
  if (!Number.isInteger(value) || Math.abs(value) >= 1e21) return String(value);
  return Object.is(value, -0) ? "-0.0" : `${value}.0`;
}

function float32Text(value: number): string {
  return floatText(value === 0 ? value : shortestDecimal(value));
}

/** The decimal of fewest digits that rounds to this float32: 0.1, not 0.10000000149011612. */
function shortestDecimal(value: number): number {
  const decimalsOfSixDigits = 5 - Math.floor(Math.log10(Math.abs(value)));
  // Several times as fast as `toPrecision`. Where fewer than six digits do, rounding to six finds them too.
  for (let decimals = decimalsOfSixDigits; decimals >= 0 && decimals < POWERS_OF_TEN.length; decimals++) {
    const decimal = Math.round(value * POWERS_OF_TEN[decimals]) / POWERS_OF_TEN[decimals];
    if (Math.fround(decimal) === value) return decimal;
  }
  for (let digits = 1; digits <= 9; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (Math.fround(decimal) === value) return decimal;
  }
  return value;
}
