// The object that `open()` returns, and that `slice`, `filter`, `shuffle` and `split` return for a selection of it.
import { CHUNKS, type Chunk, type Chunked } from "../chunk/chunk.js";
import { columnsOf } from "../chunk/columns.js";
import { placeOf, recordsOf } from "../chunk/record-chunk.js";
import { rowsOf } from "../chunk/rows.js";
import { type Problem, type Warning, invalidArgument } from "../errors.js";
import { type Predicate, filter } from "../select/filter.js";
import { type ValueCount, countBy } from "../select/groups.js";
import { shuffle } from "../select/shuffle.js";
import { slice } from "../select/slice.js";
import { type SplitOptions, split } from "../select/split.js";
import type { Parent, Pass, RecordSource } from "../select/types.js";
import { summarize } from "../summary/summarize.js";
import { giveOwnBuffers } from "../values/owned.js";
import { fromCoreSpec } from "../values/spec.js";
import type { DType, Spec } from "../values/types.js";
import { ElementReader } from "./element-reader.js";
import { Findings } from "./findings.js";
import { flatten } from "./flatten.js";
import { IndexCache } from "./index-cache.js";
import { checkKeys, checkPassOptions, isRecordType, wholeNumber } from "./options.js";
import { toWarning } from "./run-job.js";
import { type HasStorage, STORAGE, type StorageDetails, describeStorage } from "./storage.js";
import { THREADING, type Threading } from "./threading.js";
import type * as Public from "./types.js";
import type { PassOptions } from "./types.js";

export class Dataset implements Public.AnyDataset<unknown>, Chunked, HasStorage {
  readonly kind: Public.AnyDataset["kind"];
  readonly compression: Public.AnyDataset["compression"];
  readonly records: Public.RecordKind | Public.RecordType<unknown> | null;
  readonly spec: Spec | null;
  readonly dtypes: DType[] | null;
  readonly classNames: Public.ClassNames[];
  readonly location: string;
  readonly files: { path: string; size: number | null }[];
  readonly isStream: boolean;
  readonly warnings: string[];
  readonly warningDetails: Warning[];
  readonly problems: Problem[];

  readonly #elements: ElementReader;
  /** It is `undefined` for the whole of the dataset that was opened. */
  readonly #selection: RecordSource | undefined;
  readonly #indexes: IndexCache | undefined;
  readonly #findings: Findings;
  /** For a part of a split, or a selection of one, the dataset that was divided. */
  #whole: Dataset | undefined;
  /** Known after one whole pass. */
  #count: number | undefined;

  constructor(elements: ElementReader, selection?: RecordSource, findings = new Findings()) {
    const { reader, projection, spec } = elements;
    const { description, options, core } = reader;
    this.kind = description.kind;
    this.compression = description.compression;
    this.records = isRecordType(options.records) ? options.records : (description.records ?? null);
    this.spec = spec === undefined || description.schema?.keepsOthers ? null : fromCoreSpec(spec);
    this.dtypes = description.records ? null : description.dtypes;
    this.classNames = (description.classNames ?? []).flatMap(
      (each) => projection?.path(each.path).map((path) => ({ ...each, path })) ?? each,
    );
    this.location = core.files.unredacted(description.location);
    this.files = description.files.map((id) => core.files.describe(id));
    this.isStream = core.files.hasStream;
    ({ warnings: this.warnings, warningDetails: this.warningDetails, problems: this.problems } = findings);
    for (const warning of description.warnings) findings.onWarning(toWarning(warning));
    this.#elements = elements;
    this.#selection = selection;
    this.#indexes = selection && new IndexCache(selection);
    this.#findings = findings;
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    const pass = this.#pass();
    return flatten(this.#read(pass, rowsOf), pass.signal);
  }

  [CHUNKS]({ withRecords, ...options }: PassOptions & { withRecords?: boolean } = {}): AsyncIterable<Chunk> {
    const source = this.#selection ?? (withRecords ? this.#elements.records : undefined);
    return this.#read(this.#pass(options), (chunk) => chunk, undefined, source);
  }

  batches(options: { size: number } & PassOptions): AsyncIterable<Public.Batch<never>> {
    checkPassOptions(options, ["size"]);
    const size = Math.min(wholeNumber(options.size, "size", 1), 2 ** 31 - 1);
    const toBatch = (chunk: Chunk) => ({ size: chunk.size, columns: columnsOf(chunk) as never });
    return { [Symbol.asyncIterator]: () => this.#read(this.#pass(options), toBatch, size) };
  }

  async count(options: PassOptions = {}): Promise<number> {
    checkPassOptions(options);
    return this.#countIn(this.#pass(options));
  }

  async get(index: number): Promise<unknown> {
    if (!Number.isSafeInteger(index)) throw invalidArgument("must be a whole number", "index");
    const position = index < 0 ? index + (await this.count()) : index;
    if (position >= 0 && position < (this.#count ?? Infinity)) {
      const pass = { ...this.#pass(), onProgress: undefined };
      const original = this.#indexes ? await this.#indexes.get(position, pass) : position;
      const chunk = original === undefined ? undefined : await this.#elements.chunkAt(original, pass);
      if (chunk) return chunk.form === "messages" ? chunk.messages[0] : giveOwnBuffers(rowsOf(chunk)[0]);
    }
    // Counting also tells whether the element is beyond the end because a part is missing.
    const count = this.isStream ? "fewer" : await this.count();
    throw invalidArgument(`there is no element ${index}: the dataset has ${count}`, "index", {
      reason: "index-out-of-range",
    });
  }

  async verify(options: PassOptions = {}): Promise<Public.Verification> {
    checkPassOptions(options);
    const problems: Problem[] = [];
    // A selection may take several passes, which each find the same problems.
    const repeated = this.#selection && new Findings();
    const onProblem = repeated?.onProblem ?? ((problem: Problem) => void problems.push(problem));
    const count = await this.#countIn({ ...this.#pass(options), verify: true, onProblem });
    const found = repeated?.problems ?? problems;
    return { ok: found.length === 0, count, problems: found };
  }

  async summary(options: { limit?: number } & PassOptions = {}): Promise<Public.Summary> {
    checkPassOptions(options, ["limit"]);
    return summarize(this[CHUNKS](options), options.limit);
  }

  async countBy(field: string, options: PassOptions = {}): Promise<ValueCount[]> {
    checkPassOptions(options);
    return countBy(this.#asParent(), field, this.#pass(options));
  }

  async *storedElements(options: PassOptions = {}): AsyncGenerator<Public.StoredElement> {
    checkPassOptions(options);
    for await (const chunk of this.#asParent().records(this.#pass(options))) {
      for (let row = 0; row < chunk.size; row++) {
        const { index, file, record, offset } = placeOf(chunk, row);
        const { path } = this.#elements.reader.core.files.file(file);
        yield { index, path, record, offset, records: recordsOf(chunk, row) };
      }
    }
  }

  slice(start?: number, end?: number): Dataset {
    return this.#select(slice(this.#asParent(), start, end));
  }

  filter(condition: string | Predicate<never>): Dataset {
    return this.#select(filter(this.#asParent(), condition));
  }

  shuffle(options: { seed?: number | bigint } = {}): Dataset {
    checkKeys(options, ["seed"], "options");
    return this.#select(shuffle(this.#asParent(), options.seed ?? crypto.getRandomValues(new BigInt64Array(1))[0]));
  }

  split<Name extends string>(weights: Record<Name, number>, options: SplitOptions = {}): Record<Name, Dataset> {
    checkKeys(options, ["seed", "by"], "options");
    const parts = split(this.#asParent(), weights, options).map(([name, part]) => [
      name,
      this.#select(part, this.#whole ?? this),
    ]);
    return Object.fromEntries(parts) as Record<Name, Dataset>;
  }

  get [STORAGE](): StorageDetails {
    // A selection is written as it is. A whole dataset is checked first, as it would be if it were decoded.
    const records = (signal?: AbortSignal) =>
      this.#asParent().records({ ...this.#pass({ signal }), validate: !this.#selection });
    const original = () => new Dataset(new ElementReader(this.#elements.reader, {}));
    const details = describeStorage(
      this.#elements,
      records,
      (this.#selection ?? this.#elements.projection) && original,
      this.#findings,
    );
    return Object.assign(details, { whole: this.#whole });
  }

  get [THREADING](): Threading<Dataset> {
    const { reader } = this.#elements;
    const { shards, strided, total } = reader.description;
    const ofFile = (position: number) => new Dataset(new ElementReader(reader.ofFile(position)));
    return { shards: this.#selection || strided ? undefined : shards, total, ofFile, passes: reader };
  }

  #pass({ signal, onProgress }: PassOptions = {}): Pass {
    const defaults = this.#elements.reader.options;
    const { onProblem, onWarning } = this.#findings;
    return { signal: signal ?? defaults.signal, onProgress: onProgress ?? defaults.onProgress, onProblem, onWarning };
  }

  async *#read<Item>(
    pass: Pass,
    convert: (chunk: Chunk) => Item,
    batchSize?: number,
    source = this.#selection,
  ): AsyncGenerator<Item> {
    let count = 0;
    for await (const chunk of this.#elements.chunks(source, pass, batchSize)) {
      count += chunk.size;
      yield convert(chunk);
    }
    this.#count = count;
  }

  async #countIn(pass: Pass): Promise<number> {
    pass.signal?.throwIfAborted();
    if (pass.verify) return this.#elements.count(this.#selection, pass);
    return (this.#count ??= await this.#elements.count(this.#selection, pass));
  }

  #asParent(): Parent {
    const elements = this.#elements;
    const records = this.#selection ?? elements.records;
    return {
      records,
      count: (pass) => this.#countIn(pass),
      chunks: (pass) => elements.chunks(records, { ...pass, needs: undefined }),
      fields: (request, pass) => elements.fields(records, request, pass),
    };
  }

  #select(selection: RecordSource, whole = this.#whole): Dataset {
    const selected = new Dataset(this.#elements, selection, new Findings(this.#findings));
    selected.#whole = whole;
    return selected;
  }
}
