import type { Problem, Warning } from "../errors.js";
import type { FeatureDeclarations } from "../features/types.js";
import type { RemoteOptions } from "../io/sources/types.js";
import type { ClassNames } from "../tfds/metadata.js";
import type { ContainerFormat, LazyTableFormat, TableFormat } from "./formats.js";
import type { PassOptions, Progress } from "../progress.js";
import type { FieldSummary, Summary, SummaryOptions } from "../summary/types.js";
import type { DType, Spec, Value } from "../values/types.js";

export type { ClassNames, ContainerFormat, FieldSummary, LazyTableFormat, PassOptions, Progress, Summary, TableFormat };

export type RecordKind = "example" | "sequence-example" | "bytes";

export type DatasetKind =
  | "saved-dataset"
  | "snapshot"
  | "distributed-snapshot"
  | "tfrecord"
  | "compressed-element"
  | "tfds"
  | "array-record"
  | "parquet"
  | "arrow"
  | "jsonl"
  | "csv"
  | "npy"
  | "pictures";
export type Compression = "none" | "gzip" | "zlib" | "snappy" | "zstd" | "brotli" | "lz4";

/** The part of a message type that reading its records needs. */
export interface RecordType<Message> {
  readonly typeName: string;
  decode(bytes: Uint8Array): Message;
}

export interface ProjectOptions {
  /** The fields to decode, as names or as paths such as `steps.reward`. A name that exists as written wins. */
  select?: readonly string[];
  /** The fields to leave out, as names or paths. */
  drop?: readonly string[];
  /** New names for fields, by their stored names or paths. A nested field stays in its group. */
  rename?: Readonly<Record<string, string>>;
}

export interface OpenOptions extends PassOptions, ProjectOptions, RemoteOptions {
  /** Overrides what was detected. */
  kind?: DatasetKind;
  /** Overrides what was detected. */
  compression?: Compression;
  /** Overrides the files' spec, or supplies one. A TFRecord file is then read as one serialized tensor for each component. */
  spec?: Spec;
  /**
   * What a TFRecord file's records are. `scalars` reads TensorBoard logs, or a tree of run folders, as elements
   * `{ run, tag, step, wall_time, value }`.
   */
  records?: RecordKind | "scalars";
  /** Declares what the features of `Example`s mean, the context of `SequenceExample`s, or keys and columns of text. */
  features?: FeatureDeclarations;
  /** The dtypes of keys of JSON lines or of columns of CSV. Unlike `features`, it has no effect on any other kind. */
  dtypes?: Readonly<Record<string, DType>>;
  /** Is called with the dtypes that the columns of CSV get, before the first row is decoded. */
  onColumns?: (columns: CsvColumnInfo[]) => void;
  /** Declares the feature lists of `SequenceExample`s. */
  featureLists?: FeatureDeclarations;
  /** With `keep`, the features that are not declared stay in the elements as they are stored. The default is `drop`. */
  otherFeatures?: "drop" | "keep";
  /**
   * One of the splits that `listSplits` gives. It is needed if the files of several are there. A folder that TensorFlow
   * Datasets prepared also takes a slice, such as `train[:10%]`.
   */
  split?: string;
  /** More file formats to read: `arrayRecord` from `tfdata-wasm/array-record`, and `parquet` and `arrow` from `tfdata-wasm/parquet`. */
  formats?: readonly (ContainerFormat | TableFormat | LazyTableFormat)[];
  /**
   * The number of worker threads for writing, counting, verifying, summarising and comparing, in Node. With `auto`, a large
   * input gets one for each core. No result depends on it. The default is 1, which uses no worker, and neither does a
   * source that is not a path or a URL, or a dataset that needs a function, such as `fetch` or a message type. The workers
   * run a file of this package, so a bundler must leave the package external.
   */
  jobs?: number | "auto";
  /** `interleaved` takes an element from each shard in turn, and is the default only for saved datasets and snapshots. */
  order?: "interleaved" | "sequential";
  /** A disjoint part, for one of `count` workers: whole files or row groups if there are enough, or else every `count`th element. */
  shard?: { index: number; count: number };
  /** `skip` goes on past damage, and lists it in `problems`. */
  onDamage?: "throw" | "skip";
  /** 1 GiB each by default. */
  limits?: { recordBytes?: number; elementBytes?: number };
}

export interface CsvColumnInfo {
  name: string;
  dtype: DType;
  /** For a column that has both numbers and text, the first cell that is not a number. */
  firstText?: { line: number; cell: string };
  /** For a column that `fromCsv` makes float32, the first cell that this would round. */
  firstRounded?: { line: number; cell: string };
}

export interface Batch<Columns = Value> {
  size: number;
  /** An element's structure, with a column at each leaf. */
  columns: Columns;
}

export interface SplitOptions {
  /** With a seed the parts are a random draw. Without one they are consecutive. */
  seed?: number | bigint;
  /**
   * Elements with the same value in this field stay together, so the sizes are approximate. If a part would be empty,
   * or have under half its share, reading any part fails.
   */
  by?: string;
  /** Each value of this field has its share in every part, rounded up or down. It cannot be combined with `by`. */
  stratify?: string;
}

/** A string stands for a class where the field has class names, and otherwise for the number or boolean that it spells. */
export type Replaceable = number | bigint | boolean | string | Uint8Array;

export interface ValueCount {
  /** It is `null` for the elements that have no value in the field. Bytes stand for a string that is not text. */
  value: number | bigint | boolean | string | Uint8Array | null;
  dtype: DType | null;
  /** The number of elements that have the value. */
  count: number;
  /** The name of the class, if the field has class names. */
  name?: string;
}

export interface Verification {
  ok: boolean;
  /** The elements that are intact. */
  count: number;
  problems: Problem[];
}

/** An element as it is in its file. */
export interface StoredElement {
  /** Its position in the dataset that was opened, also after a slice, a filter or a shuffle. */
  index: number;
  path: string;
  /** The number of its first record within the file, and that record's offset in the uncompressed stream. */
  record: number | undefined;
  offset: number | undefined;
  /** A saved dataset has one record for each component. */
  records: Uint8Array[];
}

/** What a dataset's metadata declares about a field of pictures, masks, sound or bounding boxes. */
export interface FieldMedia {
  /** The keys that lead to the field. A list on the way adds no key. */
  path: string[];
  /** A `mask` is a picture whose pixels are the numbers of classes. */
  kind: "image" | "mask" | "audio" | "boxes";
  /** The number of channels of a picture. */
  channels?: number;
  /** The number of samples that a sound has in each second. */
  sampleRate?: number;
  /** TFDS's name for the order of a box's numbers. `REL_XYXY` and `REL_YXYX` are fractions, and the others are pixels. */
  boxFormat?: "XYXY" | "YXYX" | "XYWH" | "REL_XYXY" | "REL_YXYX";
}

/** The columns of a batch whose features were not declared. Messages are given as an array. */
type ColumnsOf<Element> = unknown extends Element ? unknown : Element extends Value ? Value : Element[];

/** Iterating gives the elements. It may be repeated, and `break` releases the files. */
export interface Dataset<Element = Value, Columns = ColumnsOf<Element>> extends AsyncIterable<Element> {
  readonly kind: DatasetKind;
  /** That of the first file. */
  readonly compression: Compression;
  /** Those of all the files that have been read so far. Files of records or of text may each have their own. */
  readonly compressions: readonly Compression[];
  /** `null` where an element is not one record, as in saved datasets, tables and text. */
  readonly records: RecordKind | "scalars" | RecordType<Element> | null;
  /** `null` where the files hold none. */
  readonly spec: Spec | null;
  /** The dtype of each flat component, `variant` for all but dense tensors; `null` for records of other kinds. */
  readonly dtypes: DType[] | null;
  /** The class names that the metadata gives, or that the subfolders of a folder of pictures have. */
  readonly classNames: readonly ClassNames[];
  /** The fields that the metadata declares as pictures, masks, sound or boxes. */
  readonly media: readonly FieldMedia[];
  /** The folder that holds the metadata, or else the file, folder or pattern that was opened. */
  readonly location: string;
  /** The files that hold the elements; `size` is `null` for a stream, and for some files on a server until they are read. */
  readonly files: readonly { path: string; size: number | null }[];
  /** Whether a file is a stream, so that the dataset can be read only once. */
  readonly isStream: boolean;
  /** What a user should know, such as stale runs or an unfinished write. Reading may add to it. */
  readonly warnings: readonly string[];
  /** The same warnings, each with its `reason` and place. Some appear only once the elements have been read. */
  readonly warningDetails: readonly Warning[];
  /** The damage skipped so far. */
  readonly problems: readonly Problem[];
  /**
   * The fast way to read. Only the last batch is short.
   *
   * @example
   * for await (const { size, columns } of dataset.batches({ size: 1024 })) console.log(size, columns);
   */
  batches(options: { size: number } & PassOptions): AsyncIterable<Batch<Columns>>;
  /** Reads the files and checks their checksums, once. */
  count(options?: PassOptions): Promise<number>;
  /**
   * Counts from the end when `index` is negative.
   *
   * Every pass over TensorFlow's files notes where an element starts about every 64 KiB, and `get` reads on from the
   * nearest note. In a compressed file it starts at a restart point. Those are 256 KiB apart, or 1/256 of the dataset
   * if that is more, and the four datasets that were used last keep theirs.
   */
  get(index: number): Promise<Element>;
  /**
   * Reads every byte, and lists every problem.
   *
   * It compares what it finds with the recorded counts, and with names such as `-00001-of-00004`. A `shard` of whole
   * files cannot check a total, and for an array of files a missing shard is only a warning.
   *
   * @example
   * const { ok, count, problems } = await dataset.verify();
   */
  verify(options?: PassOptions): Promise<Verification>;
  /**
   * Gives each field's presence, range, mean and standard deviation.
   *
   * @example
   * const { fields } = await dataset.summary({ quantiles: [0.01, 0.99], perDimension: true });
   */
  summary(options?: SummaryOptions): Promise<Summary>;
  /** Counts the elements that have each value of a field, in the order of the values. */
  countBy(field: string, options?: PassOptions): Promise<ValueCount[]>;
  /** Gives each element's place and its undecoded records. */
  storedElements(options?: PassOptions): AsyncIterable<StoredElement>;

  /**
   * Works as for an array. Reading stops at `end`.
   *
   * A negative bound counts the elements first, except that a stream keeps its last elements in memory for a negative
   * `start`.
   */
  slice(start?: number, end?: number): Dataset<Element, Columns>;
  /**
   * Takes a condition such as `label == "cat" && len(tokens) > 0`, or a function.
   *
   * A function runs once for each element, however often the result is read. A misspelt field is judged on the whole
   * dataset, so a filter reads ahead until the field appears. On a stream, that error comes when the pass ends.
   *
   * @example
   * const cats = dataset.filter('label == "cat"');
   */
  filter(condition: string | Predicate<Element>): Dataset<Element, Columns>;
  /** Shuffles the whole dataset uniformly. A seed gives the same order on every machine. */
  shuffle(options?: { seed?: number | bigint }): Dataset<Element, Columns>;
  /**
   * Divides the dataset into disjoint parts in proportion to `weights`. Each part keeps the order.
   *
   * @example
   * const { train, test } = dataset.split({ train: 80, test: 20 }, { seed: 1, stratify: "label" });
   */
  split<Name extends string>(
    weights: Record<Name, number>,
    options?: SplitOptions,
  ): Record<Name, Dataset<Element, Columns>>;
  /**
   * Keeps the first of each set of equal elements, or of those with equal values of a field. A pass remembers only a
   * digest of 16 bytes for each element that it keeps.
   *
   * @example
   * const withoutRepeats = dataset.unique("image");
   */
  unique(field?: string): Dataset<Element, Columns>;

  /**
   * Gives one element for each item of a sequence, and so none for an empty one. The field loses its first dimension,
   * the other fields are repeated, and `parent_index` and `item_index` are added.
   *
   * @example
   * const steps = episodes.explode("steps").filter("steps.reward > 0");
   */
  explode(field: string): Dataset;
  /**
   * Replaces these values of a field, all at once. The field keeps its dtype and its class names, and a value that does
   * not fit them is an error.
   *
   * @example
   * const merged = dataset.replace("label", new Map([["kitten", "cat"]]));
   */
  replace(field: string, values: ReadonlyMap<Replaceable, Replaceable>): Dataset<Element, Columns>;
  /**
   * Gives the results of a function, which may be async. It is called whenever a pass needs a result, so it should give
   * the same one each time. The dataset has no spec and no class names. Iteration gives the results as they are, and
   * `batches()` gives their columns.
   *
   * @example
   * const numbered = dataset.map((element, index) => ({ element, index: BigInt(index) }));
   */
  map<Result>(transform: Transform<Element, Result>): Dataset<Awaited<Result>, Value>;
  /**
   * Selects, drops and renames fields of these elements, as the options of `open()` do for the stored ones. A later
   * condition, `countBy()` or `split()` still sees every field, under its old name.
   *
   * @example
   * const actions = episodes.explode("steps").project({ select: ["steps.action", "parent_index"] });
   */
  project(options: ProjectOptions): Dataset;
}

/** It has the type of a method, so that a `Dataset<A>` can be passed where a `Dataset<unknown>` is expected. */
type Predicate<Element> = { test(element: Element, index: number): unknown }["test"];
type Transform<Element, Result> = { call(element: Element, index: number): Result }["call"];
