import type { DType, SpecShape } from "../values/types.js";

export interface FieldSummary {
  path: string;
  dtype: DType | null;
  /** `null` for a size, or a rank, that varies. */
  shape: SpecShape;
  /** The number of elements that have this field. */
  present: number;
  min: number | bigint | null;
  max: number | bigint | null;
  mean: number | null;
  nan: number;
  /** The index of the first element that holds the minimum, and of the first that holds the maximum. */
  minIndex?: number;
  maxIndex?: number;
  /** The fewest and the most values that an element with this field has in it, and the first element with each. */
  minLength?: number;
  maxLength?: number;
  minLengthIndex?: number;
  maxLengthIndex?: number;
  /** For strings, what they hold: `text`, `jpeg`, `png`, `tensor`, … */
  content?: string;
}

export interface Summary {
  count: number;
  fields: FieldSummary[];
  /** Set where the data has more fields than the 10,000 that a summary holds. */
  moreFields?: true;
}
