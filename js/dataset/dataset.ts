// The object that `open()` returns, and that its methods return for a selection or an edit of it.
import { type Problem, type Warning, invalidArgument } from "../errors.js";
import type { PassOptions } from "../progress.js";
import { checkedSummaryOptions } from "../summary/options.js";
import type { SummaryOptions } from "../summary/types.js";
import type { Step } from "../threads/messages.js";
import { columnsOf } from "../values/batch-columns.js";
import type { EngineBatch } from "../values/columns.js";
import { giveOwnBuffers } from "../values/owned.js";
import { rowsOf } from "../values/rows.js";
import type { DType, Spec, Value } from "../values/types.js";
import { Diagnostics } from "./diagnostics.js";
import { explode, map, project, replace } from "./edits.js";
import { type Transform, elementReader } from "./elements.js";
import { ENGINE, EngineDataset } from "./engine-dataset.js";
import { flatten } from "./flatten.js";
import { decodeMessages } from "./message-elements.js";
import { checkKeys, checkPassOptions, isRecordType, wholeNumber } from "./options.js";
import type { Predicate } from "./predicate.js";
import { withStep } from "./recipe.js";
import { countBy, filter, shuffle, slice, split, unique } from "./selections.js";
import { locationOf, recordsOf } from "./stored.js";
import { type Structure, structureOf, unknownStructure } from "./structure.js";
import type * as Public from "./types.js";

export class Dataset implements Public.Dataset<unknown> {
  readonly kind: Public.Dataset["kind"];
  readonly compression: Public.Dataset["compression"];
  readonly records: Public.RecordKind | "scalars" | Public.RecordType<unknown> | null;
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
    const { records } = options;
    this.records = isRecordType(records) || records === "scalars" ? records : (description.records ?? null);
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

  get compressions(): Public.Compression[] {
    type Storage = { compression?: Public.Compression };
    const files = this.#engine.source.core.current?.use((core) => core.storage() as Storage[]) ?? [];
    return [...new Set([this.compression, ...files.flatMap(({ compression }) => compression ?? [])])];
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    const { mapping, options } = this.#engine.source;
    if (mapping) return flatten(this.#results(), options.signal);
    const elements = this.#read(
      {},
      undefined,
      (column) => rowsOf(column),
      (messages) => messages,
    );
    return flatten(elements, options.signal);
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
        const element = (await elementReader(engine))(batch)(0);
        return engine.source.messages || engine.source.mapping ? element : giveOwnBuffers(element as Value);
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

  async summary(options: SummaryOptions = {}): Promise<Public.Summary> {
    checkPassOptions(options, ["limit", "quantiles", "perDimension"]);
    const { limit, quantiles, perDimension } = checkedSummaryOptions(options);
    return this.#engine.compute((core) => core.summary(limit, quantiles, perDimension), options);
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
    return new Dataset(this.#after(slice(this.#engine, start, end), "slice", [start, end]), this);
  }

  filter(condition: string | Predicate<never>): Dataset {
    return new Dataset(this.#after(filter(this.#engine, condition), "filter", [condition]), this);
  }

  shuffle(options: { seed?: number | bigint } = {}): Dataset {
    checkKeys(options, ["seed"], "options");
    const seed = options.seed ?? crypto.getRandomValues(new BigInt64Array(1))[0];
    return new Dataset(this.#after(shuffle(this.#engine, seed), "shuffle", [{ seed }]), this);
  }

  split<Name extends string>(weights: Record<Name, number>, options: Public.SplitOptions = {}): Record<Name, Dataset> {
    checkKeys(options, ["seed", "by", "stratify"], "options");
    const parts = split(this.#engine, weights, options).map(([name, part]) => [
      name,
      new Dataset(this.#after(part, "split", [weights, options], name), this),
    ]);
    return Object.fromEntries(parts) as Record<Name, Dataset>;
  }

  unique(field?: string): Dataset {
    return new Dataset(this.#after(unique(this.#engine, field), "unique", [field]), this);
  }

  explode(field: string): never {
    return edited(this.#after(explode(this.#engine, field), "explode", [field])) as never;
  }

  replace(field: string, values: ReadonlyMap<Public.Replaceable, Public.Replaceable>): Dataset {
    return edited(this.#after(replace(this.#engine, field, values), "replace", [field, values]));
  }

  map(transform: Transform): never {
    return new Dataset(map(this.#engine, transform), unknownStructure()) as never;
  }

  project(options: Public.ProjectOptions): never {
    return edited(this.#after(project(this.#engine, options), "project", [options])) as never;
  }

  get [ENGINE](): EngineDataset {
    return this.#engine;
  }

  /** Notes the call that has made a dataset from this one. */
  #after(made: EngineDataset, ...step: Step): EngineDataset {
    made.recipe = withStep(this.#engine.recipe, step);
    return made;
  }

  /** The function that was given to `map` is called only when its result is asked for. */
  async *#results(): AsyncGenerator<unknown[]> {
    const read = await elementReader(this.#engine);
    for await (const batch of this.#engine.run((core) => core.readForHost())) {
      const resultAt = read(batch);
      for (let row = 0; row < batch.size; row++) yield [await resultAt(row)];
    }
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

/** The engine works out the new structure at once, unless a trap has closed the source and it must be opened again. */
function edited(engine: EngineDataset): Dataset {
  const structure = engine.core.now()?.use((core) => structureOf(core, engine.source.description));
  return new Dataset(engine, structure ?? unknownStructure());
}
