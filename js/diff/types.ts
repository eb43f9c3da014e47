import type { PassOptions } from "../progress.js";

export interface DiffOptions extends PassOptions {
  /** Ignores the order of the elements. A repeated element still counts each time. */
  unordered?: boolean;
  /** Is called at the end for each of the result's `differences`, with its two values. */
  onDifference?: (difference: DescribedDifference) => void;
}

export interface Difference {
  /** The position of the two elements. */
  index: number;
  /** Its path in the first dataset, unless only the second has a value there. */
  field: string;
}

export interface DescribedDifference extends Difference {
  /** Where the values are within a long field, such as `[3][0]`. It is empty if they are all of it. */
  position: string;
  /** The values as short text for people, or `missing`. */
  first: string;
  second: string;
}

export interface DiffResult {
  equal: boolean;
  /** The number of elements that have an equal one in the other dataset, at the same position if the order counts. */
  inBoth: number;
  /** The numbers of the other elements. A changed element counts in both. */
  onlyInFirst: number;
  onlyInSecond: number;
  /** The fields that have values in one dataset, and that the other lacks altogether. */
  fields: { onlyInFirst: string[]; onlyInSecond: string[] };
  /** The first 100 values that differ, when the order counts. An element past the other dataset's end has none. */
  differences: Difference[];
}
