// Accumulates the shape, presence and statistics of one field.
import type { Items } from "../chunk/chunk.js";
import { itemsPerValue } from "../values/dtypes.js";
import type { DType, SpecShape, Tensor } from "../values/types.js";
import { mergeContent } from "./content.js";
import { NO_VALUES, type Statistics, createStatistics } from "./statistics.js";
import { type FieldTotals, type ObservedShape, mergeShapes } from "./totals.js";

/** Computes something more about one field during a summary, such as a histogram. */
export interface FieldCollector<Details> {
  /** Receives some of the field's values, in the form that a tensor's `data` has. */
  add(data: Tensor["data"]): void;
  /** Returns the result for the values so far. It may be called many times. */
  result(): Details;
}

/** Returns the size that the first `rowCount` rows share, or `null` if their sizes differ. */
export function commonSize(splits: ArrayLike<number | bigint>, rowCount = splits.length - 1): number | null {
  const sizeOf = (row: number) => Number(splits[row + 1]) - Number(splits[row]);
  const size = sizeOf(0);
  for (let row = 1; row < rowCount; row++) if (sizeOf(row) !== size) return null;
  return size;
}

export class FieldAccumulator {
  readonly path: string;
  readonly dtype: DType | null;
  readonly #collector: FieldCollector<unknown> | undefined;
  #present = 0;
  #shape: ObservedShape;
  #statistics: Statistics | undefined;
  #content: string | undefined;
  readonly #extremes: FieldTotals["extremes"] = {};

  /** `declaredShape` is reported until an element has the field. */
  constructor(path: string, dtype: DType | null, declaredShape: SpecShape, collector?: FieldCollector<unknown>) {
    this.path = path;
    this.dtype = dtype;
    this.#shape = declaredShape;
    this.#collector = collector;
  }

  /** Counts elements that have this field with this shape. */
  addRows(count: number, shape: ObservedShape): void {
    this.#shape = this.#present === 0 ? shape : mergeShapes(this.#shape, shape);
    this.#present += count;
  }

  /** Notes the number of values that the element at `index` has. */
  addLength(length: number, index: number): void {
    const extremes = this.#extremes;
    if (length < (extremes.minLength ?? Infinity)) [extremes.minLength, extremes.minLengthIndex] = [length, index];
    if (length > (extremes.maxLength ?? -1)) [extremes.maxLength, extremes.maxLengthIndex] = [length, index];
  }

  /** Adds the first rows of a column. `startOf` gives the number of values before a row, and `indexOf` its element. */
  addColumn(items: Items, rowCount: number, startOf: (row: number) => number, indexOf: (row: number) => number): void {
    for (let row = 0; row < rowCount; row++) this.addLength(startOf(row + 1) - startOf(row), indexOf(row));
    const count = startOf(rowCount);
    if (ArrayBuffer.isView(items)) {
      return this.addData(items.subarray(0, count * itemsPerValue(this.dtype as DType)), (position) => {
        let row = 0;
        while (startOf(row + 1) <= position) row++;
        return indexOf(row);
      });
    }
    const { bytes, ends } = items;
    const byteOf = (index: number) => (index === 0 ? 0 : ends[index - 1]);
    for (let index = 0; index < count; index++) {
      this.#content = mergeContent(this.#content, bytes, byteOf(index), ends[index]);
    }
    this.#collector?.add(Array.from({ length: count }, (_, index) => bytes.subarray(byteOf(index), ends[index])));
  }

  /** `indexAt` gives the element that holds the value at a position in `data`. */
  addData(data: Tensor["data"], indexAt: (position: number) => number): void {
    if (Array.isArray(data)) {
      for (const bytes of data) this.#content = mergeContent(this.#content, bytes, 0, bytes.length);
    } else {
      const [minAt, maxAt] = (this.#statistics ??= createStatistics(this.dtype as DType)).add(data);
      if (minAt >= 0) this.#extremes.minIndex = indexAt(minAt);
      if (maxAt >= 0) this.#extremes.maxIndex = indexAt(maxAt);
    }
    this.#collector?.add(data);
  }

  totals(component: number): FieldTotals {
    return {
      component,
      path: this.path,
      dtype: this.dtype,
      present: this.#present,
      shape: this.#shape,
      values: this.#statistics?.totals() ?? NO_VALUES,
      extremes: { ...this.#extremes },
      content: this.#content,
      collected: this.#collector && { details: this.#collector.result() },
    };
  }
}
