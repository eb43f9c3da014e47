// Checks the options of a summary, and gives them the form that the engine takes.
import { invalidArgument } from "../errors.js";
import type { SummaryOptions } from "./types.js";

/** Each needs memory of its own in every field and dimension. */
const MAX_QUANTILES = 1001;

export function checkedSummaryOptions({ limit = Infinity, quantiles, perDimension = false }: SummaryOptions): {
  limit: number;
  quantiles: Float64Array | undefined;
  perDimension: boolean;
} {
  if (limit !== Infinity && !(Number.isSafeInteger(limit) && limit >= 0))
    throw invalidArgument("must be a whole number of elements", "limit");
  if (typeof perDimension !== "boolean") throw invalidArgument("must be true or false", "perDimension");
  if (quantiles == null) return { limit, quantiles: undefined, perDimension };
  const isFraction = (value: unknown) => typeof value === "number" && value >= 0 && value <= 1;
  if (!Array.isArray(quantiles) || quantiles.length > MAX_QUANTILES || !Array.from(quantiles).every(isFraction))
    throw invalidArgument(
      `must be an array of up to ${MAX_QUANTILES} numbers from 0 to 1, such as [0.01, 0.99]`,
      "quantiles",
    );
  return { limit, quantiles: Float64Array.from(quantiles), perDimension };
}
