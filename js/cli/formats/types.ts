import type { Compression, Dataset, OpenOptions, Source, Value } from "tfdata-wasm";
import type { Output } from "../atomic-output.js";
import type { ConvertFlags } from "../output-flags.js";

/** A dataset, or the rows of JSON lines, which have no `kind`. */
export type Elements = AsyncIterable<Value> &
  Partial<Pick<Dataset, "kind" | "records" | "spec" | "files" | "isStream">>;

/** One value of `convert --to`. */
export interface OutputFormat {
  /** The values of `--out-compression`, besides `none`. */
  compressions?: Compression[];
  /** Whether `--shards` applies. */
  supportsShards?: boolean;
  /** Whether `--features` applies to a dataset. It always applies to JSON lines. */
  supportsFeatures?: boolean;
  /** The `to` option of `fromJsonLines`: `tfrecord` reads flat features, and `saved-dataset` reads nested tensors. */
  readsTextAs: "tfrecord" | "saved-dataset";
  /** Whether floats can be stored only as float32. For any other format, a decimal number in text is a float64. */
  hasOnlyFloat32?: boolean;
  /** A folder cannot be written to standard output. */
  isFolder(flags: ConvertFlags): boolean;
  /** Throws if the flags do not suit the format. It is called before the input is opened. */
  checkFlags?(flags: ConvertFlags, out: string): void;
  /** Replaces the usual way to open the input. */
  open?: (source: Source, flags: ConvertFlags, options: OpenOptions) => Promise<Dataset>;
  /** Writes all or nothing. If it returns a count, the command reports it. `whole` is what a split divided. */
  write(elements: Elements, output: Output, flags: ConvertFlags, whole?: Elements): Promise<{ count: number } | void>;
}
