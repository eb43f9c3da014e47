import type { PassOptions } from "../progress.js";
import type { DType, SpecShape } from "../values/types.js";

export interface SummaryOptions extends PassOptions {
  /** The number of elements to read. */
  limit?: number;
  /**
   * Fractions from 0 to 1, such as `[0.01, 0.99]`. All the fields and dimensions share memory for about 4 million
   * different values. Beyond that the dataset is read again, usually once, so that the quantiles are still exact.
   */
  quantiles?: readonly number[];
  /** Adds the `dimensions` of each field. */
  perDimension?: boolean;
}

/** The statistics of some numbers. NaN is left out, and each is `null` if no number remains. */
export interface Statistics {
  min: number | bigint | null;
  max: number | bigint | null;
  mean: number | null;
  /** The standard deviation of the population. It is NaN if a value is infinite. */
  std: number | null;
  /** One for each of the option's fractions, interpolated as `numpy.quantile` does. It is absent with no numbers. */
  quantiles?: number[];
  /** It is set only if a stream had too many values for exact quantiles. None is further than this from the truth. */
  quantileError?: number;
}

export interface FieldSummary extends Statistics {
  /** It is joined as in `meta[1].weight`, and is empty where the element is one tensor. */
  path: string;
  /** It is `null` for a feature with no kind. A name that has several kinds has a field for each. */
  dtype: DType | null;
  /** `null` for a size, or a rank, that varies. */
  shape: SpecShape;
  /** The number of elements that have this field. */
  present: number;
  nan: number;
  /** The index of the first element that holds the minimum, and of the first that holds the maximum. */
  minIndex?: number;
  maxIndex?: number;
  /** The fewest and the most values that an element with this field has in it, and the first element with each. */
  minLength?: number;
  maxLength?: number;
  minLengthIndex?: number;
  maxLengthIndex?: number;
  /**
   * What strings hold, by their first bytes: `text`, `jpeg`, `png`, `gif`, `webp`, `bmp`, `wav`, `flac`, `ogg`, `mp3`, `mp4`,
   * `npy`, `tensor`, `binary`, or `mixed` for several of these.
   */
  content?: string;
  /** With `perDimension`, the statistics of each position of the last axis, if that axis has one size throughout. */
  dimensions?: Statistics[];
  /** Set in place of `dimensions` if the last axis has more than 16,384 positions. */
  tooManyDimensions?: true;
}

export interface Summary {
  count: number;
  fields: FieldSummary[];
  /** Set where the data has more fields than the 10,000 that a summary holds. */
  moreFields?: true;
}
