// The public part of this folder. The engine computes the statistics, in src/ops/summary.
export { type StringContent, detectContent } from "./content.js";
export { formatMean, formatNumber } from "./format.js";
export type { Statistics, SummaryOptions } from "./types.js";
