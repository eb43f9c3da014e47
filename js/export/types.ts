// What `exportDataset` and the exports of the optional entry points have in common.
import type { Dataset } from "../dataset/types.js";
import type { AnyIterable } from "../look-ahead.js";

/**
 * A dataset, or any iterable of elements. An iterable that has a dataset's `records` and `spec` is written in the same
 * way as that dataset.
 */
export type Exportable = AnyIterable<unknown> &
  Partial<Pick<Dataset<unknown>, "records" | "spec" | "files" | "isStream">>;
