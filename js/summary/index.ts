// The public part of this folder.
export { type StringContent, detectContent } from "./content.js";
export type { FieldCollector } from "./field.js";
export { formatMean, formatNumber } from "./format.js";
