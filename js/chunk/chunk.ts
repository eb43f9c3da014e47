// A chunk holds consecutive elements as columns, in the form in which they come from WebAssembly. Every consumer is
// built on chunks: iteration (rows.ts), batches (columns.ts), summaries and the writers.
import type { MessageDescriptor } from "../messages/types.js";
import type { PassOptions } from "../progress.js";
import type { CoreSpec } from "../values/spec.js";
import type { Items, PackedStrings } from "../values/items.js";
import type { DType, Value } from "../values/types.js";
import type { RecordChunk } from "./record-chunk.js";

export type { Items, PackedStrings };

export type RecordKind = "example" | "sequence-example" | "bytes";

/** A dense component, with its rows concatenated. */
export interface StackedColumn {
  form: "stacked";
  dtype: DType;
  items: Items;
  /** Each row's shape; with `splits`, all but its first dimension. */
  shape: number[];
  /** Where the first dimension varies: `size + 1` running totals of it, from 0. */
  splits: Int32Array | null;
}

/** A component of any other kind. */
export interface ValueColumn {
  form: "values";
  values: Value[];
}

export type ComponentColumn = StackedColumn | ValueColumn;

/** The rows of a chunk in which one feature has one kind. A name has one column for each kind that it takes. */
export interface FeatureColumn {
  name: string;
  /** `null` for a feature with no kind, which has no items. */
  dtype: "int64" | "float32" | "string" | null;
  /** Ascending. A row that lacks the feature is in none of its columns. */
  rows: Int32Array;
  /** `rows.length + 1` running totals of the values, from 0. */
  splits: Int32Array;
  items: Items;
}

/** Saved datasets, snapshots and declared features; also `bytes` records, as one column of scalar strings. */
export interface ComponentsChunk {
  size: number;
  form: "components";
  /** `null` where the files hold none: an element is then the array of its components. */
  spec: CoreSpec | null;
  /** In flat order. */
  columns: ComponentColumn[];
}

/** Records that were decoded as messages of one type. */
export interface MessagesChunk {
  size: number;
  form: "messages";
  messages: unknown[];
  /** A type from another library has none. */
  descriptor?: MessageDescriptor;
}

export type Chunk = (ComponentsChunk | FeaturesChunk | MessagesChunk) & {
  /** The records that the elements were decoded from. It is always set if the pass asks for `withRecords`. */
  records?: RecordChunk;
  elements?: () => Value[];
};

export type FeaturesChunk = {
  size: number;
  /** The declared features, if only some are declared. They are not among the others. */
  declared?: ComponentsChunk;
} & (
  | { form: "example"; features: FeatureColumn[] }
  | {
      form: "sequence-example";
      features: FeatureColumn[];
      /** For each row, its lists by name. */
      featureLists: Record<string, Value[]>[];
    }
);

/** The spec of a record that is read as bytes. */
export const RECORD_SPEC: CoreSpec = { tensor: ["string", [], ""] };

/** The key of the method that returns a dataset's chunks. Only the package's own entry points share it. */
export const CHUNKS = Symbol.for("tfdata-wasm.chunks");

export interface Chunked {
  /** One pass, in chunks of at most about a thousand elements or a megabyte. */
  [CHUNKS](options?: PassOptions & { withRecords?: boolean }): AsyncIterable<Chunk>;
}

export function isChunked(source: unknown): source is Chunked {
  return typeof source === "object" && source !== null && CHUNKS in source;
}
