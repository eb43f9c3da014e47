// `saveDataset` writes a folder that `tf.data.Dataset.load` reads.
import { CHUNKS, type Chunk, type Chunked, type ComponentsChunk, RECORD_SPEC, isChunked } from "../chunk/chunk.js";
import type { RecordChunk } from "../chunk/record-chunk.js";
import { rowsOf } from "../chunk/rows.js";
import { isRecordType, wholeNumber } from "../dataset/options.js";
import { type StorageDetails, storageDetails } from "../dataset/storage.js";
import type { Compression, Dataset } from "../dataset/types.js";
import { TfDataError, invalidArgument, namedOptions } from "../errors.js";
import { metadataFiles, shardPath } from "../generated/core.js";
import { type CoreSpec, toCoreSpec } from "../values/spec.js";
import type { Spec } from "../values/types.js";
import { callWasm } from "../wasm/runtime.js";
import { columnWriter, componentSpecs, writeComponents } from "./components.js";
import { checkInPlace } from "./in-place.js";
import { widenSpec, widenSpecForColumn } from "./infer.js";
import { type Elements, type Encoder, checkSource, checkedCompression, writeAll } from "./write-chunks.js";
import type { ValueWriter } from "../values/value-writer.js";
import { type FolderTarget, type TargetOptions, committing, openFolder } from "../io/destinations/targets.js";

export interface SaveOptions extends TargetOptions {
  /** Defaults to the dataset's spec, or else is inferred from the tensors. With a spec, a leaf may be a plain value. */
  spec?: Spec | null;
  /** `none` by default. The files do not record it, so `Dataset.load` must be told. */
  compression?: Compression;
  /** The number of shards, 1 by default. Element i goes to shard i modulo this number. */
  shards?: number;
}

/** TensorFlow sorts the shards' names as text, and pads their numbers to eight digits. */
const MAX_SHARDS = 100_000_000;

/** Writes elements, or copies a dataset, as `tf.data.Dataset.save` would. */
export async function saveDataset(
  target: FolderTarget,
  elements: Elements,
  options?: SaveOptions,
): Promise<{ count: number }> {
  const { spec, shards = 1, signal } = options ?? {};
  checkSource(elements, "elements");
  const compression = checkedCompression(options?.compression);
  wholeNumber(shards, "shards", 1, MAX_SHARDS);
  const encoder = new ComponentEncoder(elements, spec ?? undefined);
  const runId = String(crypto.getRandomValues(new BigUint64Array(1))[0]);
  const finalFiles = (count: number) => callWasm(() => metadataFiles(encoder.spec, runId, count, Date.now()));
  // Encoding the metadata now rejects a spec that TensorFlow cannot load, before anything is written.
  if (!encoder.infersSpec) finalFiles(0);

  return committing(await openFolder(target, options ?? {}), signal, async (folder) => {
    await checkInPlace(target, elements, options ?? {});
    const whole = isChunked(elements) ? storageDetails(elements as unknown as Dataset).whole : undefined;
    if (whole && encoder.infersSpec && !whole.isStream) await encoder.inferFrom(whole as Dataset, signal);
    const count = await writeAll(
      {
        source: elements,
        encoder,
        storedRecords: encoder.storedRecords,
        compression,
        shards,
        reusesBuffers: folder.borrows,
      },
      ({ shard, bytes }) =>
        folder.append(
          callWasm(() => shardPath(runId, shard)),
          bytes,
        ),
      signal,
    );
    for (const [name, bytes] of finalFiles(count)) await folder.append(name, bytes as Uint8Array<ArrayBuffer>);
    return { count };
  });
}

class ComponentEncoder implements Encoder {
  readonly noun = "element";
  readonly form = "components";
  readonly infersSpec: boolean;
  readonly writeChunk: Encoder["writeChunk"];
  readonly storedRecords: StorageDetails["storedRecords"];
  #spec: CoreSpec | undefined;

  constructor(source: Elements, given: Spec | undefined) {
    const dataset = isChunked(source) ? (source as unknown as Dataset) : undefined;
    const holdsFeatures = !dataset?.spec && (dataset?.records === "example" || dataset?.records === "sequence-example");
    const holdsRecords = !holdsFeatures && !!dataset?.records;
    const spec = given ?? dataset?.spec;
    this.#spec = spec ? toCoreSpec(spec) : holdsRecords ? RECORD_SPEC : undefined;
    this.infersSpec = !this.#spec;
    if (dataset && !holdsFeatures && (!given || given === dataset.spec)) {
      this.writeChunk = (out, chunk) => this.#writeColumns(out, chunk);
      const { storedRecords } = storageDetails(dataset);
      if (spec && !dataset.records && dataset.kind !== "compressed-element") this.storedRecords = storedRecords;
      if (isRecordType(dataset.records) && !storedRecords) {
        const advice = "Leave out `select`, `drop` and `rename`, or write a TFRecord file";
        throw new TfDataError("unsupported", "a saved dataset holds each message whole, as its bytes", {
          advice,
          options: namedOptions("select", "drop", "rename"),
        });
      }
    }
  }

  get spec(): CoreSpec {
    if (this.#spec) return this.#spec;
    throw invalidArgument("there are no elements to infer it from, so it must be given", "spec", {
      reason: "spec-needed",
    });
  }

  /** Widens the spec to fit a whole dataset, so that all the parts of its split get the same one. */
  async inferFrom(whole: Dataset, signal?: AbortSignal): Promise<void> {
    for await (const chunk of (whole as unknown as Chunked)[CHUNKS]({ signal })) {
      if (chunk.form === "components") this.#widenForColumns(chunk);
      else for (const element of rowsOf(chunk)) this.#spec = widenSpec(this.#spec, element, "");
    }
  }

  #widenForColumns({ size, columns }: ComponentsChunk): void {
    if (size === 0) return;
    const known = this.#spec ? componentSpecs(this.#spec) : [];
    this.#spec = { tuple: columns.map((column, at) => widenSpecForColumn(known[at]?.[0], column, `[${at}]`)) };
  }

  writeElement(out: ValueWriter, element: unknown): void {
    if (this.infersSpec) this.#spec = widenSpec(this.#spec, element, "");
    try {
      out.withCountPrefix(() => writeComponents(out, this.spec, element, ""));
    } catch (error) {
      if (!this.infersSpec || !(error instanceof TfDataError) || error.code !== "invalid-argument") throw error;
      throw new TfDataError(error.code, `${error.message} (the spec was inferred from the earlier elements)`, error);
    }
  }

  #writeColumns(out: ValueWriter, chunk: Chunk): void {
    if (chunk.form === "messages") return this.#writeColumns(out, asStrings(chunk.records!));
    if (chunk.form !== "components")
      throw invalidArgument("contains features, although the dataset's records are not Examples");
    if (chunk.size === 0) return;
    if (this.infersSpec) this.#widenForColumns(chunk);
    const writers = componentSpecs(this.spec).map(([leaf, path], at) =>
      columnWriter(out, chunk.columns[at], leaf, path),
    );
    for (let row = 0; row < chunk.size; row++) {
      out.word(writers.length);
      for (const write of writers) write(row);
      out.endElement();
    }
  }
}

function asStrings({ size, bytes, bounds }: RecordChunk): Chunk {
  const items = { bytes, ends: bounds.subarray(1) };
  return {
    size,
    form: "components",
    spec: RECORD_SPEC,
    columns: [{ form: "stacked", dtype: "string", items, shape: [], splits: null }],
  };
}
