// The types of what a writer or an export takes as its source.
import type { Dataset } from "./types.js";

export type AnyIterable<T> = Iterable<T> | AsyncIterable<T>;

/** An iterable that has a dataset's `records` and `spec` is written in the same way as that dataset. */
export type Rows = AnyIterable<unknown> & Partial<Pick<Dataset<unknown>, "records" | "spec" | "files" | "isStream">>;
