// The passes that the Rust core makes over the files of an opened dataset.
import type { Chunk } from "../chunk/chunk.js";
import { type ChunkContent, readChunk, readRecordChunk } from "../chunk/read-chunk.js";
import { type RecordChunk, describePlace, placeOf } from "../chunk/record-chunk.js";
import type { Warning } from "../errors.js";
import { selectSchema } from "../features/schema.js";
import type { CoreDataset, Job } from "../generated/core.js";
import type { Pass } from "../select/types.js";
import { toCoreSpec } from "../values/spec.js";
import type { DType } from "../values/types.js";
import type { ValueReader } from "../values/value-reader.js";
import type { CoreHandle } from "./core-handle.js";
import { type AnyOpenOptions, isRecordType } from "./options.js";
import { runJob, runToEnd } from "./run-job.js";
import type { DeliveringPasses } from "./threading.js";
import type { AnyDataset, ClassNames } from "./types.js";

/** Rust's `Description`, and what the declarations and the TFDS metadata add to it. It is not affected by `select`. */
export interface Description extends ChunkContent {
  kind: AnyDataset["kind"];
  format: string;
  location: string;
  compression: AnyDataset["compression"];
  dtypes: DType[];
  files: number[];
  shards: number[];
  strided: boolean;
  total?: number | null;
  warnings: Warning[];
  classNames?: ClassNames[];
}

/** What the chunks hold when only some top-level keys or features are decoded. */
export interface SelectedContent extends ChunkContent {
  select?: readonly string[];
}

export function selectContent({ records, spec, schema }: ChunkContent, select?: readonly string[]): SelectedContent {
  if (schema) {
    const selected = selectSchema(schema, select);
    return { records, spec: toCoreSpec(selected.spec), schema: selected, select };
  }
  if (!select || !spec || spec === "none" || !("dict" in spec)) return { records, spec, select };
  const [name, fields] = spec.dict;
  return { records, spec: { dict: [name, fields.filter(([key]) => select.includes(key))] }, select };
}

export class DatasetReader {
  readonly core: CoreHandle;
  readonly description: Description;
  readonly options: AnyOpenOptions;
  readonly content: SelectedContent;
  /** It is `null` if the size of a file is unknown. */
  readonly totalBytes: number | null;
  substitute: DeliveringPasses | undefined;
  /** The position of the only file to read, if there is one. */
  readonly #file: number | undefined;

  constructor(core: CoreHandle, description: Description, options: AnyOpenOptions, file?: number) {
    this.#file = file;
    this.core = core;
    this.description = description;
    this.options = { ...options };
    this.content = selectContent(description, isRecordType(options.records) ? undefined : options.select);
    const sizes = description.files.map((id) => core.files.file(id).size);
    this.totalBytes = sizes.includes(null) ? null : (sizes as number[]).reduce((sum, size) => sum + size, 0);
  }

  ofFile(position: number): DatasetReader {
    const { description } = this;
    return new DatasetReader(
      this.core,
      { ...description, files: [description.files[position]], warnings: [] },
      this.options,
      position,
    );
  }

  chunks(pass: Pass, batchSize?: number): AsyncIterable<Chunk> {
    if (this.substitute && !batchSize) return this.substitute.chunks(pass);
    return this.#run(
      (core) => (batchSize ? core.batches(batchSize) : core.elements(this.#file)),
      pass,
      this.#readChunk,
    );
  }

  records(pass: Pass): AsyncIterable<RecordChunk> {
    if (this.substitute) return this.substitute.records(pass);
    let index = 0;
    const start = (core: CoreDataset) => core.records(!!pass.validate, !!pass.verify, this.#file);
    return this.#run(start, pass, (reader, size) => readRecordChunk(reader, size, (index += size) - size));
  }

  count(pass: Pass): Promise<number> {
    return runToEnd(this.#run((core) => core.count(!!pass.verify, this.#file), pass));
  }

  /** Yields one chunk with one element, or none past the end. */
  chunkAt(index: number, pass: Pass): AsyncIterable<Chunk> {
    return this.#run((core) => core.get(index, false), pass, this.#readChunk, []);
  }

  recordsAt(index: number, pass: Pass): AsyncIterable<RecordChunk> {
    return this.#run(
      (core) => core.get(index, true),
      pass,
      (reader, size) => readRecordChunk(reader, size, index),
      [],
    );
  }

  /** `position` is that of a record within the element. */
  describePlace(records: RecordChunk, row: number, position?: number): ReturnType<typeof describePlace> {
    return describePlace(records, row, this.core.files.file(placeOf(records, row).file).path, position);
  }

  readonly #readChunk = (reader: ValueReader, size: number): Chunk => readChunk(reader, size, this.content);

  async *#run<Item>(
    start: (core: CoreDataset) => Job,
    { signal, onProgress, onProblem, onWarning, verify }: Pass,
    readChunk?: (reader: ValueReader, size: number) => Item,
    order = this.description.files,
  ): AsyncGenerator<Item, number> {
    const core = await this.core.get(signal);
    return yield* runJob({
      start: () => core.use(start),
      finish: (job) => job.amount,
      files: this.core.files,
      readChunk,
      order,
      skipsDamage: verify || this.options.onDamage === "skip",
      signal,
      onProblem,
      onWarning,
      onProgress: onProgress && ((bytes, elements) => onProgress({ bytes, totalBytes: this.totalBytes, elements })),
    });
  }
}
