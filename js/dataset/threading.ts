// What the command needs in order to share the reading of a dataset among threads. It is not public.

export const THREADING = Symbol.for("tfdata-wasm.threading");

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
}
