// `writeTfRecord` and `toTfRecord`: one file of bytes, `Example`s, `SequenceExample`s or other messages.
import { type Chunk, isChunked } from "../dataset/chunk.js";
import type { Compression, Dataset, RecordKind } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import { ignore } from "../promises.js";
import { checkTensor } from "../values/check.js";
import { describe, isRecord, leafKind } from "../values/describe.js";
import { bytesOf } from "../values/tensor.js";
import { type FeatureKind, FeatureWriter, isSequenceRow } from "./features.js";
import {
  type Elements,
  type Encoder,
  type Job,
  checkSource,
  checkedCompression,
  piecesOf,
  pour,
} from "./write-chunks.js";
import type { Tape } from "./tape.js";
import { type FileTarget, type TargetOptions, committing, openFile } from "../io/destinations/targets.js";

/** The part of a message type that writing its records needs. */
interface EncodingType {
  encode(message: never): Uint8Array;
}

export interface TfRecordOptions {
  /** What a row is. By default the dataset's, or else what the first row is. */
  records?: RecordKind | EncodingType | null;
  /** The kind of each feature whose values are plain numbers, or may be an empty array. */
  features?: Readonly<Record<string, FeatureKind>>;
  /** `none` by default. */
  compression?: Compression;
}

/** Writes rows, or copies a dataset, to one TFRecord file. */
export async function writeTfRecord(
  target: FileTarget,
  rows: Elements,
  options?: TfRecordOptions & TargetOptions,
): Promise<{ count: number }> {
  const job = jobOf(rows, options ?? {});
  return committing(await openFile(target, options ?? {}), options?.signal, async (file) => ({
    count: await pour({ ...job, lends: file.borrows }, ({ bytes }) => file.append(bytes), options?.signal),
  }));
}

/** The bytes of a TFRecord file, for a download or an upload. Rows are read only as fast as the stream is. */
export function toTfRecord(rows: Elements, options?: TfRecordOptions): ReadableStream<Uint8Array<ArrayBuffer>> {
  const cancelled = new AbortController();
  const pieces = piecesOf(jobOf(rows, options ?? {}), cancelled.signal);
  let isPulling = false;
  return new ReadableStream(
    {
      async pull(controller) {
        isPulling = true;
        const next = await pieces.next();
        isPulling = false;
        if (next.done) controller.close();
        else controller.enqueue(next.value.bytes);
      },
      async cancel(reason) {
        cancelled.abort(reason);
        const closed = pieces.return(0).catch(ignore);
        // A source that is waiting for its next row can be closed only once that comes.
        if (!isPulling) await closed;
      },
    },
    { highWaterMark: 0 },
  );
}

function jobOf(rows: Elements, options: TfRecordOptions): Job {
  checkSource(rows, "rows");
  const compression = checkedCompression(options.compression);
  return { source: rows, encoder: new RecordEncoder(rows, options), compression, shards: 1 };
}

class RecordEncoder implements Encoder {
  readonly noun = "row";
  readonly putChunk: Encoder["putChunk"];
  readonly #features: FeatureWriter;
  #records: RecordKind | EncodingType | undefined;

  constructor(source: Elements, { records, features }: TfRecordOptions) {
    const isKind = records === "example" || records === "sequence-example" || records === "bytes";
    if (records !== undefined && records !== null && !isKind && typeof records.encode !== "function") {
      throw invalidArgument('must be "example", "sequence-example", "bytes" or a message type', "records");
    }
    const own = isChunked(source) ? ((source as unknown as Dataset).records as TfRecordOptions["records"]) : null;
    this.#features = new FeatureWriter(features ?? undefined);
    this.#records = records ?? own ?? undefined;
    const ownForm = typeof own === "string" ? own : "bytes";
    const convertsFeatures = features && ownForm !== "bytes";
    if (own && (this.#records === own || this.#records === ownForm) && !convertsFeatures) {
      this.putChunk = (tape, chunk) => this.#putColumns(tape, chunk);
    }
  }

  get form(): RecordKind {
    return typeof this.#records === "string" ? this.#records : "bytes";
  }

  putElement(tape: Tape, row: unknown): void {
    const records = (this.#records ??= kindOfRow(row));
    if (records === "example") return this.#features.putExample(tape, row);
    if (records === "sequence-example") return this.#features.putSequenceExample(tape, row);
    tape.items("string", [records === "bytes" ? recordBytes(row) : records.encode(row as never)]);
  }

  #putColumns(tape: Tape, chunk: Chunk): void {
    let putRow: ((row: number) => void) | undefined;
    if (chunk.form === "components") {
      const [column] = chunk.columns;
      if (column.form === "values") putRow = (row) => tape.items("string", [recordBytes(column.values[row])]);
      else {
        const slice = tape.column("string", column.items);
        putRow = (row) => slice(row, row + 1);
      }
    } else {
      for (const column of chunk.features) this.#features.putColumn(tape, column);
      if ("featureLists" in chunk) putRow = (row) => this.#features.putLists(tape, tape.count, chunk.featureLists[row]);
    }
    for (let row = 0; row < chunk.size; row++) {
      putRow?.(row);
      tape.endElement();
    }
  }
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
