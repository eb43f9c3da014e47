// The options of a conversion, and those of `writeDataset`, which also has a target.
import type { Compression, PassOptions } from "../dataset/types.js";
import type { TargetOptions } from "../io/destinations/targets.js";
import type { RecordOptions, SpecOptions } from "./record-input.js";

/** Rust's `WriteOptions`. */
export interface ConvertOptions extends RecordOptions, SpecOptions {
  /** The name of one of the `outputFormats()`. */
  format: string;
  /** The plug-ins that a format needs: `parquet` from `tfdata-wasm/parquet`. */
  formats?: readonly { readonly name: string }[];
  compression?: string;
  /** The number of files to divide the elements among, in a folder. */
  shards?: number;
  roundFloats?: boolean;
  /** Lets a tensor lose its shape where it becomes a feature. */
  flatten?: boolean;
  /** Writes JSON lines for other tools: with no tags, and with a feature that always has one value as that value. */
  plain?: boolean;
  /** With `false`, CSV has no apostrophe before text that a spreadsheet would run as a formula. */
  escapeFormulas?: boolean;
}

export interface WriteOptions extends ConvertOptions, TargetOptions, PassOptions {
  /** The default depends on the format. */
  compression?: Compression;
}
