// Decides whether a float64 may be stored as a float32 without the user's permission.
import { type Details, optionSetTo } from "../errors.js";

const MAX_FLOAT32_DIGITS = 9;

/** True if a float32 holds the number exactly, or if the nearest float32 prints as the same decimal, as for 0.1. */
export function fitsFloat32(value: number): boolean {
  const nearest = Math.fround(value);
  if (nearest === value || Number.isNaN(value)) return true;
  const digits = value.toExponential().replace(/e.*|\D/g, "").length;
  if (digits > MAX_FLOAT32_DIGITS || !Number.isFinite(nearest)) return false;
  // A float32 prints with the fewest digits that round back to it.
  if (digits > 1 && Math.fround(Number(nearest.toPrecision(digits - 1))) === nearest) return false;
  // Of the decimals of that length it prints as the closest, and programs differ in how they break a tie.
  const closest = Number(nearest.toPrecision(digits));
  return Math.fround(closest) !== nearest || Math.abs(value - nearest) <= Math.abs(closest - nearest) * 1.000001;
}

/** The error's details for a float64 that does not fit. `name` is the feature's. */
export function roundingDetails(name: string): Details {
  const options = [{ name: "roundFloats", text: "roundFloats: true" }, optionSetTo("features", "float32", name)];
  const advice = `To allow that, add the option ${options[0].text} or ${options[1].text}`;
  return { reason: "feature-kind-needed", advice, options };
}
