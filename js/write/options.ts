// The options of a conversion, and those of `writeDataset`, which also has a target.
import type { Compression, PassOptions, RecordKind } from "../dataset/types.js";
import type { FeatureDeclarations } from "../features/types.js";
import type { TargetOptions } from "../io/destinations/targets.js";
import type { Spec } from "../values/types.js";

/** The three kinds of list that a feature can be. */
export type FeatureKind = "int64" | "float32" | "string";

/** The part of a message type that writing its records needs. */
export interface EncodingType {
  encode(message: never): Uint8Array;
}

export interface RecordOptions {
  /** The kind of the rows. Defaults to the dataset's, or else is inferred from the first row. */
  records?: RecordKind | EncodingType | null;
  /**
   * A bare dtype gives the kind of a feature whose values are plain numbers, or may be an empty array. A full
   * declaration also checks the shape, and stores the values in its encoding.
   */
  features?: FeatureDeclarations;
  featureLists?: FeatureDeclarations;
  /** Rounds a float64 that a feature's float32 cannot keep, which is otherwise refused. */
  roundFloats?: boolean;
}

export interface SpecOptions {
  /** Defaults to the dataset's spec, or else is inferred from the tensors. With a spec, a leaf may be a plain value. */
  spec?: Spec | null;
}

/** A value for the `formats` option of `writeDataset`. Its members are not part of the public interface. */
export interface OutputPlugIn {
  readonly name: "parquet";
  createFile(compression: string | undefined): {
    /** Takes the engine's next bytes, and returns the file's. */
    write(bytes: Uint8Array, isLast: boolean): Uint8Array<ArrayBuffer>;
    free(): void;
  };
}

/** What `inferSchema` returns. It is plain JSON, which can be saved or sent to another machine, but not edited. */
export interface DatasetSchema {
  readonly tfdataSchema: number;
}

/** Rust's `WriteOptions`. */
export interface ConvertOptions extends RecordOptions, SpecOptions {
  /** The name of one of the `outputFormats()`. */
  format: string;
  /** The plug-ins that a format needs: `parquet` from `tfdata-wasm/parquet`, or `arrayRecord` for zstd. */
  formats?: readonly { readonly name: string }[];
  compression?: string;
  /** The result of `inferSchema`, which takes the place of a first pass. An element that does not fit it is an error. */
  schema?: DatasetSchema;
  /** The number of files to divide the elements among, in a folder. */
  shards?: number;
  roundFloats?: boolean;
  /** Lets a tensor lose its shape where it becomes a feature. */
  flatten?: boolean;
  /** Writes JSON lines for other tools: with no tags, and with a feature that always has one value as that value. */
  plain?: boolean;
  /** With `false`, CSV has no apostrophe before text that a spreadsheet would run as a formula. */
  escapeFormulas?: boolean;
  /** The format of the shards of `tfds`. `tfds.load` needs TFRecord, the default, and `tfds.data_source` ArrayRecord. */
  fileFormat?: "tfrecord" | "array-record";
}

export interface WriteOptions extends ConvertOptions, TargetOptions, PassOptions {
  /** The default depends on the format. */
  compression?: Compression;
}
