// `writeTfRecord` and `toTfRecord` write records that are bytes, `Example`s, `SequenceExample`s or other messages.
import { isChunked } from "../chunk/chunk.js";
import { wholeNumber } from "../dataset/options.js";
import { storageDetails } from "../dataset/storage.js";
import type { Compression, Dataset, RecordKind } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import type { FeatureDeclarations } from "../features/types.js";
import { ROUNDED } from "../values/float-options.js";
import { ignore } from "../promises.js";
import { viewOfBytes } from "../type-checks.js";
import { checkTensor } from "../values/check.js";
import { describe, isRecord, leafKind } from "../values/describe.js";
import { bytesOf } from "../values/tensor.js";
import { editedRecords } from "./edit-records.js";
import { FeatureWriter, isSequenceRow } from "./features.js";
import { checkInPlace } from "./in-place.js";
import {
  type Elements,
  type Encoder,
  type FilePart,
  type WriteJob,
  checkSource,
  checkedCompression,
  encodeFiles,
  writeAll,
} from "./write-chunks.js";
import type { ValueWriter } from "../values/value-writer.js";
import {
  type FileTarget,
  type FolderTarget,
  type TargetOptions,
  committing,
  openFile,
  openFolder,
} from "../io/destinations/targets.js";

/** The part of a message type that writing its records needs. */
interface EncodingType {
  encode(message: never): Uint8Array;
}

export interface TfRecordOptions {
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
  /** `none` by default. */
  compression?: Compression;
}

/** A shard's name has five digits for the number of shards. */
const MAX_SHARDS = 99_999;
const SHARD_NAME = /^part-\d+-of-\d+\.tfrecord$/;

/** Writes rows, or copies a dataset, to one TFRecord file. */
export function writeTfRecord(
  target: FileTarget,
  rows: Elements,
  options?: TfRecordOptions & TargetOptions,
): Promise<{ count: number }>;
/** Writes a folder of files named `part-0000I-of-0000N.tfrecord`. Row i goes to shard i modulo `shards`. */
export function writeTfRecord(
  target: FolderTarget,
  rows: Elements,
  options: TfRecordOptions & TargetOptions & { shards: number },
): Promise<{ count: number }>;
export async function writeTfRecord(
  target: FileTarget | FolderTarget,
  rows: Elements,
  options?: TfRecordOptions & TargetOptions & { shards?: number },
): Promise<{ count: number }> {
  const job = createJob(rows, options ?? {});
  if (options?.shards != null) {
    const shards = wholeNumber(options.shards, "shards", 1, MAX_SHARDS);
    return writeShards(target as FolderTarget, { ...job, shards }, options);
  }
  return committing(await openFile(target as FileTarget, options ?? {}), options?.signal, async (file) => {
    await checkTarget(target, rows, options ?? {});
    const append = ({ bytes }: FilePart) => file.append(bytes);
    return { count: await writeAll({ ...job, reusesBuffers: file.borrows }, append, options?.signal) };
  });
}

function checkTarget(
  target: FileTarget | FolderTarget,
  rows: Elements,
  options: TfRecordOptions & TargetOptions,
): Promise<void> {
  const { features, featureLists, roundFloats, records } = options;
  const changesKind = records != null && records !== (rows as Partial<Dataset>).records;
  return checkInPlace(target, rows, options, { features, featureLists, roundFloats, records: changesKind });
}

async function writeShards(
  target: FolderTarget,
  job: WriteJob,
  options: TfRecordOptions & TargetOptions,
): Promise<{ count: number }> {
  const pad = (number: number) => String(number).padStart(5, "0");
  const nameOf = (shard: number) => `part-${pad(shard)}-of-${pad(job.shards)}.tfrecord`;
  return committing(
    await openFolder(target, options, (path) => SHARD_NAME.test(path)),
    options.signal,
    async (folder) => {
      await checkTarget(target, job.source, options);
      const append = ({ shard, bytes }: FilePart) => folder.append(nameOf(shard), bytes);
      const count = await writeAll({ ...job, reusesBuffers: folder.borrows }, append, options.signal);
      // The names state the number of shards, so a shard without rows must exist too.
      for (let shard = count; shard < job.shards; shard++) await append({ shard, bytes: new Uint8Array(0) });
      return { count };
    },
  );
}

/** Returns the bytes of a TFRecord file, for a download or an upload. Rows are read only as fast as the stream is. */
export function toTfRecord(rows: Elements, options?: TfRecordOptions): ReadableStream<Uint8Array<ArrayBuffer>> {
  const cancelled = new AbortController();
  const parts = encodeFiles(createJob(rows, options ?? {}), cancelled.signal);
  let isPulling = false;
  return new ReadableStream(
    {
      async pull(controller) {
        isPulling = true;
        const next = await parts.next();
        isPulling = false;
        if (next.done) controller.close();
        else controller.enqueue(next.value.bytes);
      },
      async cancel(reason) {
        cancelled.abort(reason);
        const closed = parts.return(0).catch(ignore);
        // A source that is waiting for its next row cannot be closed until that row arrives.
        if (!isPulling) await closed;
      },
    },
    { highWaterMark: 0 },
  );
}

function createJob(rows: Elements, options: TfRecordOptions): WriteJob {
  checkSource(rows, "rows");
  const compression = checkedCompression(options.compression);
  const encoder = new RecordEncoder(rows, options);
  const stored = encoder.keepsRecords ? storageDetails(rows as Dataset) : undefined;
  const edits = stored?.featureEdits;
  const storedRecords =
    edits && isChunked(rows) ? (signal?: AbortSignal) => editedRecords(rows, edits, signal) : stored?.storedRecords;
  const source = options.roundFloats && ROUNDED in rows ? (rows[ROUNDED] as () => Elements)() : rows;
  return { source, encoder, storedRecords, compression, shards: 1 };
}

class RecordEncoder implements Encoder {
  readonly noun = "row";
  /** Whether the source is a dataset whose records are of the kind that is written. */
  readonly keepsRecords: boolean;
  readonly #features: FeatureWriter;
  #records: RecordKind | EncodingType | undefined;

  constructor(source: Elements, { records, features, featureLists, roundFloats }: TfRecordOptions) {
    const isKind = records === "example" || records === "sequence-example" || records === "bytes";
    if (records !== undefined && records !== null && !isKind && typeof records.encode !== "function") {
      throw invalidArgument(
        'must be "example", "sequence-example", "bytes" or a message type with encode()',
        "records",
      );
    }
    const own = isChunked(source) ? ((source as unknown as Dataset).records as TfRecordOptions["records"]) : null;
    const schema = own ? storageDetails(source as unknown as Dataset).schema : undefined;
    this.#features = new FeatureWriter({ features, featureLists, roundFloats });
    // A dataset with declared features is written in the encodings that it was read from.
    for (const leaf of schema?.leaves ?? []) {
      if (!Object.hasOwn((leaf.isList ? featureLists : features) ?? {}, leaf.key)) this.#features.declare(leaf);
    }
    this.#records = records ?? own ?? undefined;
    const ownForm = typeof own === "string" ? own : "bytes";
    const convertsFeatures = !!(features ?? featureLists) && ownForm !== "bytes";
    this.keepsRecords = !!own && (this.#records === own || this.#records === ownForm) && !convertsFeatures;
  }

  get form(): RecordKind {
    return typeof this.#records === "string" ? this.#records : "bytes";
  }

  writeElement(out: ValueWriter, row: unknown): void {
    const records = (this.#records ??= kindOfRow(row));
    if (records === "example") return this.#features.writeExample(out, row);
    if (records === "sequence-example") return this.#features.writeSequenceExample(out, row);
    out.items("string", [records === "bytes" ? recordBytes(row) : encodeMessage(records, row)]);
  }
}

function encodeMessage(type: EncodingType, row: unknown): Uint8Array {
  const encoded: unknown = type.encode(row as never);
  const bytes = viewOfBytes(encoded);
  if (bytes) return bytes;
  throw invalidArgument(
    `is not a usable message type: its encode() must return bytes, but returned ${describe(encoded)}. ` +
      "For a protobufjs type, pass { encode: (row) => Type.encode(row).finish() }",
    "records",
  );
}

function kindOfRow(row: unknown): RecordKind {
  if (!isRecord(row) || (leafKind(row) === "tensor" && "data" in row)) return "bytes";
  return isSequenceRow(row) ? "sequence-example" : "example";
}

function recordBytes(row: unknown): Uint8Array {
  const tensor = leafKind(row) === "tensor" ? checkTensor(row, "") : undefined;
  const bytes = bytesOf(tensor?.dtype === "string" && tensor.shape.length === 0 ? tensor.data[0] : row);
  if (bytes) return bytes;
  throw invalidArgument(
    `is ${describe(row)}, but the rows of one file must all be bytes (or scalar string tensors), ` +
      "all objects of features, or all { context, featureLists }",
  );
}
