// Writes finite numbers as text that reads back as the same value. A float always has a point or an exponent.
import type { DType } from "../values/types.js";
import type { Utf8Output } from "./utf8-output.js";

export type WriteNumber = (output: Utf8Output, value: number) => void;

const POWERS_OF_TEN = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const FLOAT32_DIGITS = 9;

export function numberWriterOf(dtype: DType): WriteNumber {
  if (dtype === "float32" || dtype === "complex64") return writeFloat32;
  return dtype.includes("float") || dtype === "complex128" ? writeFloat : writeNumber;
}

export function writeNumber(output: Utf8Output, value: number): void {
  if (Object.is(value, -0)) output.text("-0.0");
  else if (value === (value | 0)) output.decimal(value);
  else output.text(String(value));
}

function writeFloat(output: Utf8Output, value: number): void {
  if (!Number.isInteger(value) || Math.abs(value) >= 1e21) output.text(String(value));
  else output.text(Object.is(value, -0) ? "-0.0" : `${value}.0`);
}

/** Writes the fewest digits that round to this float32, such as 0.1 and not 0.10000000149011612. */
function writeFloat32(output: Utf8Output, value: number): void {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e-5 && magnitude < 1e6) {
    // If fewer than six digits are enough, rounding to six gives those digits followed by zeros.
    const decimalsForSixDigits = 5 - Math.floor(Math.log10(magnitude));
    for (
      let decimals = Math.max(decimalsForSixDigits, 1);
      decimals <= decimalsForSixDigits + FLOAT32_DIGITS - 6;
      decimals++
    ) {
      let digits = Math.round(value * POWERS_OF_TEN[decimals]) | 0;
      if (Math.fround(digits / POWERS_OF_TEN[decimals]) !== value) continue;
      for (; decimals > 1 && digits % 10 === 0; decimals--) digits = (digits / 10) | 0;
      return output.decimal(digits, decimals);
    }
  }
  // Only a subnormal number is so imprecise that rounding to six digits can miss a shorter form.
  for (let digits = magnitude < 1e-37 ? 1 : 6; digits <= FLOAT32_DIGITS && magnitude > 0; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (Math.fround(decimal) === value) return writeFloat(output, decimal);
  }
  writeFloat(output, value);
}
