// The object that `open()` returns.
import { type Problem, type Warning, invalidArgument } from "../errors.js";
import type { CoreDataset, Job } from "../generated/core.js";
import { summarize } from "../summary/summarize.js";
import { giveOwnBuffers } from "../values/owned.js";
import { fromCoreSpec } from "../values/spec.js";
import type { DType, Spec, Tensor, Value } from "../values/types.js";
import { CHUNKS, type Chunk, type Chunked } from "../chunk/chunk.js";
import { columnsOf } from "../chunk/columns.js";
import { runJob, runToEnd, toWarning } from "./run-job.js";
import { flatten } from "./flatten.js";
import type { CoreHandle } from "./core-handle.js";
import { type AnyOpenOptions, checkPassOptions, isRecordType, wholeNumber } from "./options.js";
import type { ChunkContent } from "../chunk/read-chunk.js";
import { rowsOf } from "../chunk/rows.js";
import { type FileStorage, type HasStorage, STORAGE, type StorageDetails } from "./storage.js";
import type * as Public from "./types.js";
import type { PassOptions } from "./types.js";

/** Rust's `Description`, and what the declarations and the TFDS metadata add to it. */
export interface Description extends ChunkContent {
  kind: Public.AnyDataset["kind"];
  format: string;
  location: string;
  compression: Public.AnyDataset["compression"];
  dtypes: DType[];
  files: number[];
  warnings: Warning[];
  classNames?: Public.ClassNames[];
  openStored?: StorageDetails["openStored"];
}

export class Dataset implements Public.AnyDataset<unknown>, Chunked, HasStorage {
  readonly kind: Description["kind"];
  readonly compression: Description["compression"];
  readonly records: Public.RecordKind | Public.RecordType<unknown> | null;
  readonly spec: Spec | null;
  readonly dtypes: DType[] | null;
  readonly classNames: Public.ClassNames[];
  readonly location: string;
  readonly files: { path: string; size: number | null }[];
  readonly warnings: string[] = [];
  readonly warningDetails: Warning[] = [];
  readonly problems: Problem[] = [];

  readonly #core: CoreHandle;
  readonly #content: Description;
  readonly #defaults: PassOptions;
  readonly #totalBytes: number | null;
  readonly #options: AnyOpenOptions;
  /** The messages of the problems and warnings so far, since a second pass finds the same ones again. */
  readonly #reported = new Set<string>();
  /** Known after one whole pass. */
  #count: number | undefined;

  constructor(core: CoreHandle, description: Description, options: AnyOpenOptions) {
    const { records, signal, onProgress } = options;
    this.kind = description.kind;
    this.compression = description.compression;
    this.records = isRecordType(records) ? records : (description.records ?? null);
    this.spec =
      description.spec === undefined || description.schema?.keepsOthers ? null : fromCoreSpec(description.spec);
    this.dtypes = description.records ? null : description.dtypes;
    this.classNames = description.classNames ?? [];
    this.location = core.files.unredacted(description.location);
    this.files = description.files.map((id) => core.files.describe(id));
    for (const warning of description.warnings) this.#addWarning(toWarning(warning));
    this.#options = { ...options };
    this.#core = core;
    this.#content = description;
    this.#defaults = { signal, onProgress };
    const sizes = this.files.map(({ size }) => size);
    this.#totalBytes = sizes.includes(null) ? null : (sizes as number[]).reduce((sum, size) => sum + size, 0);
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    const rows = mapped(this[CHUNKS](), (chunk) => this.#rows(chunk));
    return flatten(rows, this.#defaults.signal);
  }

  [CHUNKS](options: PassOptions = {}): AsyncGenerator<Chunk, number> {
    return this.#wholePass((core) => core.elements(), options);
  }

  batches(options: { size: number } & PassOptions): AsyncIterable<Public.Batch<never>> {
    checkPassOptions(options, ["size"]);
    const size = Math.min(wholeNumber(options.size, "size", 1), 2 ** 31 - 1);
    const toBatch = (chunk: Chunk) => ({
      size: chunk.size,
      columns: (isRecordType(this.records) ? this.#rows(chunk) : columnsOf(chunk)) as never,
    });
    const start = (core: CoreDataset) => core.batches(size);
    return { [Symbol.asyncIterator]: () => mapped(this.#wholePass(start, options), toBatch) };
  }

  async count(options: PassOptions = {}): Promise<number> {
    checkPassOptions(options);
    (options.signal ?? this.#defaults.signal)?.throwIfAborted();
    return this.#count ?? runToEnd(this.#wholePass((core) => core.count(), options));
  }

  async get(index: number): Promise<unknown> {
    if (!Number.isSafeInteger(index)) throw invalidArgument("must be a whole number", "index");
    const position = index < 0 ? index + (await this.count()) : index;
    const found: unknown[] = [];
    if (position >= 0 && position < (this.#count ?? Infinity)) {
      const job = this.#run((core) => core.get(position), { signal: this.#defaults.signal });
      await runToEnd(job, (chunk) => found.push(...this.#rows(chunk)));
    }
    if (found.length > 0) return isRecordType(this.records) ? found[0] : giveOwnBuffers(found[0] as Value);
    // Counting also tells whether the element is beyond the end because a part is missing.
    const count = this.#totalBytes === null ? "fewer" : await this.count();
    throw invalidArgument(`there is no element ${index}: the dataset has ${count}`, "index", {
      reason: "index-out-of-range",
    });
  }

  async verify(options: PassOptions = {}): Promise<Public.Verification> {
    checkPassOptions(options);
    const problems: Problem[] = [];
    const onProblem = (problem: Problem) => void problems.push(problem);
    const count = await runToEnd(this.#run((core) => core.verify(), this.#withDefaults(options), onProblem));
    return { ok: problems.length === 0, count, problems };
  }

  async summary(options: { limit?: number } & PassOptions = {}): Promise<Public.Summary> {
    checkPassOptions(options, ["limit"]);
    return summarize(this[CHUNKS](options), options.limit);
  }

  get [STORAGE](): StorageDetails {
    const { spec, select } = this.#options;
    const { format, schema, openStored, files: ids } = this.#content;
    const files = async () => {
      const stored = (await this.#core.get()).use((dataset) => dataset.storage() as FileStorage[]);
      return stored.map((file, index) => ({
        ...file,
        path: this.files[index].path,
        elements: this.#core.files.elementsOf(ids[index]),
      }));
    };
    return {
      spec,
      select,
      format,
      schema,
      openStored,
      files,
      isStream: this.#core.files.hasStream,
      split: this.#options.split,
    };
  }

  #rows(chunk: Chunk): unknown[] {
    const type = this.records;
    const rows = rowsOf(chunk);
    return isRecordType(type) ? rows.map((row) => type.decode((row as Tensor).data[0] as Uint8Array)) : rows;
  }

  #withDefaults({ signal, onProgress }: PassOptions): PassOptions {
    return { signal: signal ?? this.#defaults.signal, onProgress: onProgress ?? this.#defaults.onProgress };
  }

  async *#wholePass(start: (core: CoreDataset) => Job, options: PassOptions): AsyncGenerator<Chunk, number> {
    return (this.#count = yield* this.#run(start, this.#withDefaults(options)));
  }

  async *#run(
    start: (core: CoreDataset) => Job,
    { signal, onProgress }: PassOptions,
    onProblem = (problem: Problem) => this.#addProblem(problem),
  ): AsyncGenerator<Chunk, number> {
    const core = await this.#core.get(signal);
    return yield* runJob({
      start: () => core.use(start),
      finish: (job) => job.amount,
      files: this.#core.files,
      content: this.#content,
      signal,
      onProblem,
      onWarning: (warning) => this.#addWarning(warning),
      onProgress: onProgress && ((bytes, elements) => onProgress({ bytes, totalBytes: this.#totalBytes, elements })),
    });
  }

  #addProblem(problem: Problem): void {
    if (this.#reported.has(problem.message)) return;
    this.#reported.add(problem.message);
    this.problems.push(problem);
  }

  #addWarning(warning: Warning): void {
    if (this.#reported.has(warning.message)) return;
    this.#reported.add(warning.message);
    this.warnings.push(warning.message);
    this.warningDetails.push(warning);
  }
}

async function* mapped<T>(chunks: AsyncIterable<Chunk>, convert: (chunk: Chunk) => T): AsyncGenerator<T> {
  for await (const chunk of chunks) yield convert(chunk);
}
