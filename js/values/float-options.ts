// What `fromJsonLines` and `fromCsv` do with a decimal number, which is a float64.

/** The key of the option with which the command reads text for an output that can hold float64. */
export const KEEPS_FLOAT64 = Symbol.for("tfdata-wasm.keeps-float64");

/** The key of the method that returns the same rows with their floats rounded, for a writer that has `roundFloats`. */
export const ROUNDED = Symbol.for("tfdata-wasm.rounded");

/** The first two give float32. */
export type FloatRule = "refuse" | "round" | "keep";

export function floatRuleOf(options: { roundFloats?: boolean }): FloatRule {
  return KEEPS_FLOAT64 in options ? "keep" : options.roundFloats ? "round" : "refuse";
}
