// Runs the two passes of a Parquet export, and passes the columns to `parquet/src`.
import { isChunked } from "../chunk/chunk.js";
import { isRecordType } from "../dataset/options.js";
import { storageDetails } from "../dataset/storage.js";
import type { Dataset } from "../dataset/types.js";
import { TfDataError, definedDetails, invalidArgument } from "../errors.js";
import { Survey, chunksOf, schemaSourceOf } from "../export/survey.js";
import { type Exportable, hasFeatures } from "../export/types.js";
import { embeddedModule } from "../generated/parquet-bytes.js";
import { ParquetFile, __wbg_reset_state, initSync } from "../generated/parquet.js";
import type { MessageDescriptor } from "../messages/types.js";
import { flattenSpec } from "../values/spec.js";
import { Instance } from "../wasm/instance.js";
import type { Writer } from "./columns.js";
import { addDescriptor, addSpec } from "./schema.js";
import { Table } from "./table.js";

export interface ParquetOptions {
  /** The default is `snappy`. */
  compression?: "snappy" | "none";
}

/** The next bytes of one of the files. */
export interface ParquetPart {
  shard: number;
  bytes: Uint8Array;
}

/** A row group ends once its values and levels take this much memory before they are encoded. */
const ROW_GROUP_BYTES = 32 << 20;

const instance = new Instance({ initSync, reset: __wbg_reset_state }, embeddedModule);

export function checkCompression({ compression = "snappy" }: ParquetOptions = {}): boolean {
  if (compression !== "snappy" && compression !== "none")
    throw invalidArgument('must be "snappy" or "none"', "compression");
  return compression === "snappy";
}

/** Each file has consecutive elements, and they all have one schema. Returns the number of elements. */
export async function* writeFiles(
  dataset: Exportable,
  compresses: boolean,
  shards: number,
): AsyncGenerator<ParquetPart, number> {
  const survey = new Survey(dataset);
  const table = new Table(survey);
  const { spec, records } = dataset;
  let position = 0;
  const locate = async (thrown: unknown, source: Exportable): Promise<never> => {
    throw thrown instanceof TfDataError
      ? await withPlace(thrown, source, position + table.row, survey.hasFirstPass)
      : thrown;
  };
  async function* describedChunks(source = dataset) {
    position = 0;
    for await (const chunk of chunksOf(source)) {
      try {
        table.describe(chunk);
      } catch (thrown) {
        await locate(thrown, source);
      }
      yield chunk;
      position += chunk.size;
    }
  }

  const whole = schemaSourceOf(dataset);
  if (spec) addSpec(table.root, spec);
  const hasUnknownRank = spec && flattenSpec(spec).some((leaf) => "shape" in leaf.spec && !leaf.spec.shape);
  if (survey.isNeeded || (survey.hasFirstPass && (hasUnknownRank || isRecordType(records) || shards > 1))) {
    for await (const chunk of describedChunks(whole)) survey.add(chunk);
  }
  const isCounted = survey.hasFirstPass && whole === dataset;
  const count = shards === 1 ? Infinity : isCounted ? survey.count : await (dataset as Dataset).count();

  let file: FileWriter | undefined;
  let [shard, row] = [0, undefined as Writer | undefined];
  const endOf = (shard: number): number =>
    shard === shards - 1 ? Infinity : Math.ceil((count * (shard + 1)) / shards);
  const open = () => (file ??= new FileWriter((row ??= table.finalize(hasFeatures(dataset))), compresses));
  function finish(): ParquetPart {
    const bytes = open().flush(true);
    file = void file?.free();
    return { shard: shard++, bytes };
  }
  try {
    for await (const chunk of describedChunks()) {
      for (let start = 0, end; start < chunk.size; start = end) {
        while (position + start >= endOf(shard)) yield finish();
        end = Math.min(chunk.size, endOf(shard) - position);
        const current = open();
        table.write(chunk, start, end);
        if (current.takeColumns() >= ROW_GROUP_BYTES) yield { shard, bytes: current.flush(false) };
      }
    }
    // With no elements, only the type or the declarations say what the columns are.
    const descriptor = (records as { descriptor?: MessageDescriptor } | null | undefined)?.descriptor;
    if (!table.root.kind && descriptor) addDescriptor(table.root, descriptor);
    const schema = isChunked(dataset) ? storageDetails(dataset as unknown as Dataset).schema : undefined;
    if (!table.root.kind && schema) addSpec(table.root, schema.spec);
    if (!table.root.kind && records === "bytes") table.root.is("string");
    if (table.hasDroppedUnknownFields) {
      const message = "Fields that the message type lacks are left out, because a stream or a shard has no first pass.";
      storageDetails(dataset as Dataset).warn({ reason: "unknown-fields-dropped", message });
    }
    while (shard < shards) yield finish();
    return position;
  } finally {
    file?.free();
  }
}

async function withPlace(
  error: TfDataError,
  dataset: Exportable,
  index: number,
  canReadAgain: boolean,
): Promise<TfDataError> {
  const details = definedDetails(error);
  if (isChunked(dataset) && canReadAgain) {
    for await (const { path, record } of (dataset as unknown as Dataset).slice(index, index + 1).storedElements()) {
      const place = `${path && `${path}: `}record ${record ?? 0}, which is element ${index}`;
      return new TfDataError(error.code, `${place}: ${error.message}`, { ...details, path, record });
    }
  }
  return new TfDataError(error.code, `element ${index}: ${error.message}`, { ...details, record: index });
}

class FileWriter {
  readonly #row: Writer;
  readonly #file: ParquetFile;
  readonly #generation: number;
  #rowGroupBytes = 0;

  constructor(row: Writer, compresses: boolean) {
    this.#row = row;
    this.#file = instance.call(() => new ParquetFile((row.type as { struct: unknown }).struct, compresses));
    this.#generation = instance.generation;
  }

  /** Encodes and empties the columns. Returns the size of the row group so far. */
  takeColumns(): number {
    this.#row.columns.forEach((column, index) => {
      const { bytes, ends } = column.takeValues();
      const [definitions, repetitions] = [column.definitions, column.repetitions].map((levels) =>
        levels.subarray(0, column.length),
      );
      instance.call(() => this.#file.write(index, bytes, ends, definitions, repetitions));
      this.#rowGroupBytes += bytes.length + 4 * column.length;
      column.length = 0;
    });
    return this.#rowGroupBytes;
  }

  flush(isLast: boolean): Uint8Array {
    this.#rowGroupBytes = 0;
    return instance.call(() => this.#file.flush(isLast));
  }

  /** An object from before a trap is never freed, which would corrupt the new instance. */
  free(): void {
    if (this.#generation === instance.generation) instance.call(() => this.#file.free());
  }
}
