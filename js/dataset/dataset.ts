// The object that `open()` returns, and that `slice`, `filter`, `shuffle` and `split` return for a selection of it.
import { type Problem, type Warning, invalidArgument } from "../errors.js";
import type { PassOptions } from "../progress.js";
import { columnsOf } from "../values/batch-columns.js";
import type { EngineBatch } from "../values/columns.js";
import { giveOwnBuffers } from "../values/owned.js";
import { rowsOf } from "../values/rows.js";
import type { DType, Spec } from "../values/types.js";
import { Diagnostics } from "./diagnostics.js";
import { ENGINE, EngineDataset } from "./engine-dataset.js";
import { flatten } from "./flatten.js";
import { decodeMessages, messageDecoder } from "./message-elements.js";
import { checkKeys, checkPassOptions, isRecordType, wholeNumber } from "./options.js";
import type { Predicate } from "./predicate.js";
import { countBy, filter, shuffle, slice, split } from "./selections.js";
import { locationOf, recordsOf } from "./stored.js";
import type * as Public from "./types.js";

/** What the options `select`, `drop` and `rename` leave of a source's structure. */
export interface Structure {
  spec: Spec | null;
  classNames: Public.ClassNames[];
  media: Public.FieldMedia[];
}

export class Dataset implements Public.Dataset<unknown> {
  readonly kind: Public.Dataset["kind"];
  readonly compression: Public.Dataset["compression"];
  readonly records: Public.RecordKind | Public.RecordType<unknown> | null;
  readonly spec: Spec | null;
  readonly dtypes: DType[] | null;
  readonly classNames: Public.ClassNames[];
  readonly media: Public.FieldMedia[];
  readonly location: string;
  readonly files: { path: string; size: number | null }[];
  readonly isStream: boolean;
  readonly warnings: string[];
  readonly warningDetails: Warning[];
  readonly problems: Problem[];

  readonly #engine: EngineDataset;
  /** Known after one whole pass. */
  #count: number | undefined;

  constructor(engine: EngineDataset, structure: Structure) {
    const { spec, classNames, media } = structure;
    const { description, options, files } = engine.source;
    this.kind = description.kind;
    this.compression = description.compression;
    this.records = isRecordType(options.records) ? options.records : (description.records ?? null);
    this.spec = spec;
    this.dtypes = description.dtypes ?? null;
    this.classNames = classNames;
    this.media = media;
    this.location = files.unredacted(description.location);
    this.files = description.files.map((id) => files.describe(id));
    this.isStream = files.hasStream;
    ({ warnings: this.warnings, warningDetails: this.warningDetails, problems: this.problems } = engine.diagnostics);
    description.warnings.forEach(engine.diagnostics.onWarning);
    this.#engine = engine;
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    const elements = this.#read(
      {},
      undefined,
      (column) => rowsOf(column),
      (messages) => messages,
    );
    return flatten(elements, this.#engine.source.options.signal);
  }

  batches(options: { size: number } & PassOptions): AsyncIterable<Public.Batch<never>> {
    checkPassOptions(options, ["size"]);
    const size = Math.min(wholeNumber(options.size, "size", 1), 2 ** 31 - 1);
    return {
      [Symbol.asyncIterator]: () =>
        this.#read(
          options,
          size,
          (column) => ({ size: column.size, columns: columnsOf(column) as never }),
          (messages) => ({ size: messages.length, columns: messages as never }),
        ),
    };
  }

  async count(options: PassOptions = {}): Promise<number> {
    checkPassOptions(options);
    (options.signal ?? this.#engine.source.options.signal)?.throwIfAborted();
    return (this.#count ??= await this.#engine.compute<number>((core) => core.count(false), options));
  }

  async get(index: number): Promise<unknown> {
    if (!Number.isSafeInteger(index)) throw invalidArgument("must be a whole number", "index");
    const position = index < 0 ? index + (await this.count()) : index;
    if (position >= 0 && position < (this.#count ?? Infinity)) {
      const engine = this.#engine;
      const options = { order: [], onProgress() {} };
      for await (const batch of engine.run((core) => core.get(position, !engine.source.messages), options)) {
        return batch.element ? giveOwnBuffers(rowsOf(batch.element)[0]) : (await messageDecoder(engine))(batch, 0);
      }
    }
    // Counting also tells whether the element is beyond the end because a part is missing.
    const count = this.isStream ? "fewer" : await this.count();
    throw invalidArgument(`there is no element ${index}: the dataset has ${count}`, "index", {
      reason: "index-out-of-range",
    });
  }

  async verify(options: PassOptions = {}): Promise<Public.Verification> {
    checkPassOptions(options);
    const found: Problem[] = [];
    // A selection may take several passes, which each find the same problems.
    const repeated = this.#engine.isSelection ? new Diagnostics() : undefined;
    const onProblem = repeated?.onProblem ?? ((problem: Problem) => void found.push(problem));
    const verifying = { ...options, onProblem, skipsDamage: true };
    const count = await this.#engine.compute<number>((core) => core.count(true), verifying);
    const problems = repeated?.problems ?? found;
    return { ok: problems.length === 0, count, problems };
  }

  async summary(options: { limit?: number } & PassOptions = {}): Promise<Public.Summary> {
    checkPassOptions(options, ["limit"]);
    const { limit = Infinity } = options;
    if (limit !== Infinity && !(Number.isSafeInteger(limit) && limit >= 0))
      throw invalidArgument("must be a whole number of elements", "limit");
    return this.#engine.compute((core) => core.summary(limit), options);
  }

  async countBy(field: string, options: PassOptions = {}): Promise<Public.ValueCount[]> {
    checkPassOptions(options);
    return countBy(this.#engine, field, options);
  }

  async *storedElements(options: PassOptions = {}): AsyncGenerator<Public.StoredElement> {
    checkPassOptions(options);
    for await (const batch of this.#engine.run((core) => core.stored(false), options)) {
      for (let row = 0; row < batch.size; row++) {
        const { index, file, record, offset } = locationOf(batch, row);
        const { path } = this.#engine.source.files.file(file);
        yield { index, path, record, offset, records: recordsOf(batch, row) };
      }
    }
  }

  slice(start?: number, end?: number): Dataset {
    return new Dataset(slice(this.#engine, start, end), this);
  }

  filter(condition: string | Predicate<never>): Dataset {
    return new Dataset(filter(this.#engine, condition), this);
  }

  shuffle(options: { seed?: number | bigint } = {}): Dataset {
    checkKeys(options, ["seed"], "options");
    return new Dataset(shuffle(this.#engine, options.seed ?? crypto.getRandomValues(new BigInt64Array(1))[0]), this);
  }

  split<Name extends string>(weights: Record<Name, number>, options: Public.SplitOptions = {}): Record<Name, Dataset> {
    checkKeys(options, ["seed", "by"], "options");
    const parts = split(this.#engine, weights, options).map(([name, part]) => [name, new Dataset(part, this)]);
    return Object.fromEntries(parts) as Record<Name, Dataset>;
  }

  get [ENGINE](): EngineDataset {
    return this.#engine;
  }

  /** The engine decodes everything but messages. */
  async *#read<Item>(
    options: PassOptions,
    batchSize: number | undefined,
    fromColumn: (elements: NonNullable<EngineBatch["element"]>) => Item,
    fromMessages: (messages: unknown[]) => Item,
  ): AsyncGenerator<Item> {
    const engine = this.#engine;
    let count = 0;
    if (engine.source.messages) {
      const stored = engine.run((core) => core.stored(false), options);
      for await (const messages of decodeMessages(engine, stored, batchSize)) {
        count += messages.length;
        yield fromMessages(messages);
      }
    } else {
      for await (const batch of engine.run((core) => core.read(batchSize, false), options)) {
        count += batch.size;
        yield fromColumn(batch.element!);
      }
    }
    this.#count = count;
  }
}
