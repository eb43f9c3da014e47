// What the command needs in order to share the reading of a dataset among threads. It is not public.
import type { Chunk } from "../chunk/chunk.js";
import type { RecordChunk } from "../chunk/record-chunk.js";
import type { Pass } from "../select/types.js";

export const THREADING = Symbol.for("tfdata-wasm.threading");

/** The two passes that deliver something. Their items can be posted to another thread. */
export interface DeliveringPasses {
  chunks(pass: Pass): AsyncIterable<Chunk>;
  records(pass: Pass): AsyncIterable<RecordChunk>;
}

export interface Threading<Dataset> {
  /**
   * The number of files in each shard. A pass takes one element from each shard in turn.
   * It is absent if the dataset has other elements than its files have together.
   */
  shards?: number[];
  /** The number of elements, if the metadata records it. */
  total?: number | null;
  /** Returns a dataset with the elements of `files[position]`. */
  ofFile(position: number): Dataset;
  /** The passes over the files. If `substitute` is set, it runs them instead. */
  passes: DeliveringPasses & { substitute?: DeliveringPasses };
}
