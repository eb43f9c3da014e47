// What `exportDataset` and the exports of the optional entry points have in common.
import type { Rows } from "../dataset/rows.js";

/**
 * A dataset, or any iterable of elements. An iterable that has a dataset's `records` and `spec` is written in the same
 * way as that dataset.
 */
export type Exportable = Rows;
