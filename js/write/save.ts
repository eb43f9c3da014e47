// `saveDataset`: a folder that `tf.data.Dataset.load` reads.
import { type Chunk, RECORD_SPEC, isChunked } from "../dataset/chunk.js";
import type { Compression, Dataset } from "../dataset/types.js";
import { TfDataError, invalidArgument } from "../errors.js";
import { closingFiles, shardPath } from "../generated/core.js";
import { isSize } from "../values/check.js";
import { type CoreSpec, toCoreSpec } from "../values/spec.js";
import type { Spec } from "../values/types.js";
import { callWasm } from "../wasm/runtime.js";
import { columnWriter, leavesOf, putComponents } from "./components.js";
import { widened, widenedByColumn } from "./infer.js";
import { type Elements, type Encoder, checkSource, checkedCompression, pour } from "./write-chunks.js";
import type { Tape } from "./tape.js";
import { type FolderTarget, type TargetOptions, committing, openFolder } from "../io/destinations/targets.js";

export interface SaveOptions extends TargetOptions {
  /** By default the dataset's, or else inferred from the tensors. With one, a leaf may be a plain value. */
  spec?: Spec | null;
  /** `none` by default. The files do not record it, so `Dataset.load` must be told. */
  compression?: Compression;
  /** Element i goes to shard i modulo this; 1 by default. */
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
  if (!isSize(shards) || shards < 1 || shards > MAX_SHARDS) {
    throw invalidArgument(`must be a whole number from 1 to ${MAX_SHARDS}`, "shards");
  }
  const encoder = new ComponentEncoder(elements, spec ?? undefined);
  const runId = String(crypto.getRandomValues(new BigUint64Array(1))[0]);
  const closing = (count: number) => callWasm(() => closingFiles(encoder.spec, runId, count, Date.now()));
  // A spec that TensorFlow would not take is refused before any work.
  if (!encoder.infers) closing(0);

  return committing(await openFolder(target, options ?? {}), signal, async (folder) => {
    const count = await pour(
      { source: elements, encoder, compression, shards, lends: folder.borrows },
      ({ shard, bytes }) =>
        folder.append(
          callWasm(() => shardPath(runId, shard)),
          bytes,
        ),
      signal,
    );
    for (const [name, bytes] of closing(count)) await folder.append(name, bytes as Uint8Array<ArrayBuffer>);
    return { count };
  });
}

class ComponentEncoder implements Encoder {
  readonly noun = "element";
  readonly form = "components";
  readonly infers: boolean;
  readonly putChunk: Encoder["putChunk"];
  #spec: CoreSpec | undefined;

  constructor(source: Elements, given: Spec | undefined) {
    const dataset = isChunked(source) ? (source as unknown as Dataset) : undefined;
    const holdsFeatures = dataset?.records === "example" || dataset?.records === "sequence-example";
    const holdsRecords = !holdsFeatures && dataset?.kind === "tfrecord";
    const spec = given ?? dataset?.spec;
    this.#spec = spec ? toCoreSpec(spec) : holdsRecords ? RECORD_SPEC : undefined;
    this.infers = !this.#spec;
    if (dataset && !holdsFeatures && (!given || given === dataset.spec)) {
      this.putChunk = (tape, chunk) => this.#putColumns(tape, chunk);
    }
  }

  get spec(): CoreSpec {
    if (this.#spec) return this.#spec;
    throw invalidArgument("there are no elements to infer it from, so it must be given", "spec");
  }

  putElement(tape: Tape, element: unknown): void {
    if (this.infers) this.#spec = widened(this.#spec, element, "");
    try {
      tape.counted(() => putComponents(tape, this.spec, element, ""));
    } catch (thrown) {
      if (!this.infers || !(thrown instanceof TfDataError) || thrown.code !== "invalid-argument") throw thrown;
      throw new TfDataError(thrown.code, `${thrown.message} (the spec was inferred from the elements before)`, thrown);
    }
  }

  #putColumns(tape: Tape, chunk: Chunk): void {
    if (chunk.form !== "components") throw invalidArgument("holds features, which its dataset did not say");
    if (chunk.size === 0) return;
    if (this.infers) {
      const known = this.#spec ? leavesOf(this.#spec) : [];
      this.#spec = { tuple: chunk.columns.map((column, at) => widenedByColumn(known[at]?.[0], column, `[${at}]`)) };
    }
    const writers = leavesOf(this.spec).map(([leaf, path], at) => columnWriter(tape, chunk.columns[at], leaf, path));
    for (let row = 0; row < chunk.size; row++) {
      tape.word(writers.length);
      for (const write of writers) write(row);
      tape.endElement();
    }
  }
}
