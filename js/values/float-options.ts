/** The key of the method that returns the rows of `fromJsonLines` or `fromCsv` with their floats rounded. */
export const ROUNDED = Symbol.for("tfdata-wasm.rounded");
