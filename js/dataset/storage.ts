// How a dataset was opened and how its files are stored, for the writers and the generated Python.
import type { RecordChunk } from "../chunk/record-chunk.js";
import type { Problem, Warning } from "../errors.js";
import { type Schema, selectedName, storedKeys } from "../features/schema.js";
import type { SourceFile } from "../io/sources/types.js";
import type { ElementReader } from "./element-reader.js";
import type { Findings } from "./findings.js";
import type { AnyOpenOptions } from "./options.js";
import type { DatasetReader } from "./reader.js";
import type { AnyDataset, Compression, OpenOptions } from "./types.js";

/** Rust's `Storage`, with the file's path as it appears in `dataset.files`. */
export interface FileStorage {
  path: string;
  /** This is undefined for a file of another format that was skipped, and for a single `CompressedElement`. */
  compression?: Compression;
  /** Whether a snappy block decompresses to more than 256 KiB. */
  largeSnappyBlock: boolean;
  severalZlibStreams: boolean;
  emptyFirstGzipMember: boolean;
  /** For a shard of TensorFlow Datasets, its number of elements and the start and the end of those that are read. */
  elements?: [count: number, start: number, end: number];
}

/** How the options of `open()` change the features that `Example`s or `SequenceExample`s store. */
export interface FeatureEdits {
  isSequence: boolean;
  /** Returns the name that a stored feature has in the dataset, or `undefined` if it is left out. */
  nameOf: (stored: string) => string | undefined;
  /** Whether the user declared the stored feature. */
  isDeclared: (stored: string) => boolean;
}

export interface StorageDetails extends Pick<OpenOptions, "spec" | "select" | "split" | "shard" | "order"> {
  /** The name of the container format. */
  format: string;
  schema?: Schema;
  /** Reads the records as they are stored. It is absent if the elements have other features than their records. */
  storedRecords?: (signal?: AbortSignal) => AsyncIterable<RecordChunk>;
  /** It is set if the stored records give the elements once these edits have been made. */
  featureEdits?: FeatureEdits;
  /** For a part of a split, the dataset that was divided. An export takes its schema from that. */
  whole?: AnyDataset<unknown>;
  /** Adds to the dataset's problems. It is set only if damage is to be skipped. */
  skip?: (problem: Problem) => void;
  /** Returns the place of a row of a chunk's records. */
  describePlace: DatasetReader["describePlace"];
  /** Returns all the elements with their stored names. It is absent if that is what the dataset has. */
  original?: () => AnyDataset<unknown>;
  /** Adds to the dataset's warnings. */
  warn(warning: Warning): void;
  /** Whether the `shard` option chose a part. */
  isShard: boolean;
  /** Returns what reading has shown so far about the files. */
  files(): Promise<FileStorage[]>;
  /** What `open()` was given. `files` has those of the other parts too. */
  readonly input: { files: SourceFile[]; isFolder: boolean; options: AnyOpenOptions };
  /** Whether some file is a stream, which can be read only once. */
  isStream: boolean;
}

/** The key of the property behind `storageDetails`. Only the package's own entry points share it. */
export const STORAGE = Symbol.for("tfdata-wasm.storage");

export interface HasStorage {
  readonly [STORAGE]: StorageDetails;
}

export function storageDetails(dataset: AnyDataset<unknown>): StorageDetails {
  return (dataset as unknown as HasStorage)[STORAGE];
}

export function describeStorage(
  { reader, projection, isUnchanged }: ElementReader,
  records: StorageDetails["storedRecords"],
  original: StorageDetails["original"],
  { onWarning: warn, onProblem }: Findings,
): StorageDetails {
  const { core, description, content, options } = reader;
  const files = async () => {
    const stored = (await core.get()).use((dataset) => dataset.storage() as FileStorage[]);
    return description.files.map((id, index) => ({
      ...stored[index],
      path: core.files.describe(id).path,
      elements: core.files.elementsOf(id),
    }));
  };
  return {
    spec: options.spec,
    select: options.select,
    split: options.split,
    shard: options.shard,
    order: options.order,
    format: description.format,
    schema: content.schema && (projection?.schema(content.schema) ?? content.schema),
    storedRecords: isUnchanged ? records : undefined,
    featureEdits: featureEditsOf({ reader, projection }),
    skip: options.onDamage === "skip" ? onProblem : undefined,
    describePlace: (...place) => reader.describePlace(...place),
    files,
    get input() {
      return { files: core.files.all, isFolder: core.files.isFolder, options };
    },
    isStream: core.files.hasStream,
    original,
    warn,
    isShard: options.shard != null,
  };
}

function featureEditsOf({
  reader,
  projection,
}: Pick<ElementReader, "reader" | "projection">): FeatureEdits | undefined {
  const { records, schema } = reader.description;
  const { select, features, featureLists, otherFeatures } = reader.options;
  const hasDeclarations = !!(features ?? featureLists);
  if (records !== "example" && records !== "sequence-example") return undefined;
  if (hasDeclarations ? otherFeatures !== "keep" : !select && !projection) return undefined;
  const isSequence = records === "sequence-example";
  // TFDS stores one top-level key as several features, whose names all start with it.
  const topLevelKeys = new Map(
    schema?.leaves.flatMap((leaf) => storedKeys(leaf).map((key) => [key, selectedName(schema, leaf.path)] as const)),
  );
  function nameOf(stored: string): string | undefined {
    const key = topLevelKeys.get(stored) ?? stored;
    if (select && !select.includes(key)) return undefined;
    const name = projection ? projection.path(isSequence ? ["context", key] : [key])[0]?.at(-1) : key;
    return name === undefined ? undefined : name + stored.slice(key.length);
  }
  return { isSequence, nameOf, isDeclared: (stored) => hasDeclarations && topLevelKeys.has(stored) };
}
