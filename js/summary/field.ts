// What is known of one field so far.
import type { Items } from "../dataset/chunk.js";
import type { FieldSummary } from "../dataset/types.js";
import { itemsPerValue } from "../values/dtypes.js";
import type { DType, SpecShape, Tensor } from "../values/types.js";
import { mergedContent } from "./content.js";
import { NO_STATISTICS, type Statistics, statisticsFor } from "./statistics.js";

/** The one size that the first `rowCount` rows have, or `null` where they differ. */
export function commonSize(splits: ArrayLike<number | bigint>, rowCount = splits.length - 1): number | null {
  const sizeOf = (row: number) => Number(splits[row + 1]) - Number(splits[row]);
  const size = sizeOf(0);
  for (let row = 1; row < rowCount; row++) if (sizeOf(row) !== size) return null;
  return size;
}

export class Field {
  readonly path: string;
  readonly dtype: DType | null;
  #present = 0;
  /** A size is `undefined` while no row has shown it, as inside a ragged tensor with no rows. */
  #shape: (number | null | undefined)[] | null;
  #statistics: Statistics | undefined;
  #content: string | undefined;

  /** `declaredShape` stands until an element has the field. */
  constructor(path: string, dtype: DType | null, declaredShape: SpecShape = null) {
    this.path = path;
    this.dtype = dtype;
    this.#shape = declaredShape;
  }

  /** Counts elements that have this field, in this shape. */
  addRows(count: number, shape: (number | null | undefined)[] | null): void {
    if (this.#present === 0) this.#shape = shape && [...shape];
    else if (shape === null || shape.length !== this.#shape?.length) this.#shape = null;
    else {
      for (const [axis, size] of shape.entries()) {
        const known = this.#shape[axis];
        if (size !== undefined && size !== known) this.#shape[axis] = known === undefined ? size : null;
      }
    }
    this.#present += count;
  }

  /** Takes in the first `count` values of a column. */
  addItems(items: Items, count: number): void {
    if (ArrayBuffer.isView(items)) return this.addData(items.subarray(0, count * itemsPerValue(this.dtype as DType)));
    const { bytes, ends } = items;
    for (let index = 0; index < count; index++) {
      this.#content = mergedContent(this.#content, bytes, index === 0 ? 0 : ends[index - 1], ends[index]);
    }
  }

  addData(data: Tensor["data"]): void {
    if (!Array.isArray(data)) (this.#statistics ??= statisticsFor(this.dtype as DType)).add(data);
    else for (const bytes of data) this.#content = mergedContent(this.#content, bytes, 0, bytes.length);
  }

  result(): FieldSummary {
    return {
      path: this.path,
      dtype: this.dtype,
      shape: this.#shape?.map((size) => size ?? null) ?? null,
      present: this.#present,
      ...(this.#statistics?.result() ?? NO_STATISTICS),
      ...(this.dtype === "string" ? { content: this.#content ?? "text" } : {}),
    };
  }
}
