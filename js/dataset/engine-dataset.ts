// The engine's dataset behind a public one, and the way to run its jobs.
import type { CoreDataset, CoreSplit, Job } from "../generated/core.js";
import type { PassOptions } from "../progress.js";
import type { Recipe } from "../threads/messages.js";
import type { EngineBatch } from "../values/columns.js";
import { Diagnostics } from "./diagnostics.js";
import { type HostFunction, type HostFunctions, addFunction } from "./host-functions.js";
import { type OpenedSource, noteUse } from "./opened-source.js";
import type { Restorable } from "./restorable.js";
import { type FilePart, type JobOptions, runJob, runToEnd } from "./run-job.js";
import type { ProjectOptions } from "./types.js";

/** The key of a public dataset's `EngineDataset`. Only the package's own entry points share it. */
export const ENGINE = Symbol.for("tfdata-wasm.engine");

export type RunOptions = PassOptions & Pick<JobOptions, "codecs" | "copy" | "onProblem" | "skipsDamage" | "order">;

export class EngineDataset {
  readonly source: OpenedSource;
  readonly core: Restorable<CoreDataset>;
  readonly diagnostics: Diagnostics;
  readonly isSelection: boolean;
  /** The parts of one split have the same object here. */
  split: object | undefined;
  /** It is set if worker threads may share the work. */
  recipe: Recipe | undefined;
  #functions: HostFunctions;
  readonly #totalBytes: number | null;

  constructor(source: OpenedSource, core: Restorable<CoreDataset>, parent?: EngineDataset) {
    this.source = source;
    this.core = core;
    this.diagnostics = new Diagnostics(parent?.diagnostics);
    this.isSelection = !!parent;
    this.#functions = parent ? parent.#functions : source.functions;
    this.#totalBytes = parent ? parent.#totalBytes : totalBytesOf(source);
  }

  /** The source's elements, with the options `select`, `drop` and `rename`. */
  static whole(source: OpenedSource): EngineDataset {
    const projection = toCoreProjection(source.options);
    return new EngineDataset(
      source,
      source.core.derive((core) => core.dataset(projection)),
    );
  }

  /** An operation that changes the elements gives a `source` that describes them. */
  select(make: (core: CoreDataset) => CoreDataset, source = this.source): EngineDataset {
    return new EngineDataset(source, this.core.derive(make), this);
  }

  part(split: Restorable<CoreSplit>, position: number): EngineDataset {
    const part = new EngineDataset(
      this.source,
      split.derive((parts) => parts.part(position)),
      this,
    );
    part.split = split;
    return part;
  }

  /** A selection that calls a function of the host by its number. */
  selectWith(
    added: HostFunction,
    make: (core: CoreDataset, id: number) => CoreDataset,
    source = this.source,
  ): EngineDataset {
    const [id, functions] = addFunction(this.#functions, added);
    const selection = this.select((core) => make(core, id), source);
    selection.#functions = functions;
    return selection;
  }

  /** Yields what the job delivers. The options of `open()` apply where `options` has none. */
  async *run<Result, Item extends EngineBatch | FilePart = EngineBatch>(
    start: (core: CoreDataset) => Job,
    options: RunOptions = {},
  ): AsyncGenerator<Item, Result> {
    const { files, options: defaults, description } = this.source;
    const [signal, onProgress] = [options.signal ?? defaults.signal, options.onProgress ?? defaults.onProgress];
    const core = await this.core.get(signal);
    noteUse(this.source);
    return yield* runJob<Result, Item>(() => core.use(start), {
      files,
      functions: this.#functions,
      order: options.order ?? description.files,
      skipsDamage: options.skipsDamage || defaults.onDamage === "skip",
      signal,
      threads: this.recipe && {
        recipe: this.recipe,
        jobs: defaults.jobs!,
        inputBytes: this.#totalBytes ?? 0,
        onWait: defaults.onWait,
      },
      codecs: options.codecs,
      copy: options.copy,
      onProblem: options.onProblem ?? this.diagnostics.onProblem,
      onWarning: this.diagnostics.onWarning,
      onColumns: defaults.onColumns,
      onProgress: onProgress && ((bytes, elements) => onProgress({ bytes, totalBytes: this.#totalBytes, elements })),
    });
  }

  /** Runs a job that only has a result. */
  compute<Result>(start: (core: CoreDataset) => Job, options?: RunOptions): Promise<Result> {
    return runToEnd(this.run<Result>(start, options));
  }
}

/** Returns Rust's `Projection`. */
export function toCoreProjection({ select, drop, rename }: ProjectOptions): object {
  return { select: select && [...select], drop: [...(drop ?? [])], rename: Object.entries(rename ?? {}) };
}

/** Returns `undefined` unless the value is a dataset that `open()` returned, or a selection of one. */
export function engineOf(dataset: unknown): EngineDataset | undefined {
  return (dataset as { [ENGINE]?: EngineDataset } | null | undefined)?.[ENGINE];
}

function totalBytesOf({ description, files }: OpenedSource): number | null {
  const sizes = description.files.map((id) => files.file(id).size);
  return sizes.includes(null) ? null : (sizes as number[]).reduce((sum, size) => sum + size, 0);
}
