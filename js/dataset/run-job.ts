// Runs a Rust job, and answers its requests. src/wasm/job.rs is the other side.
import { type Problem, type Warning, definedDetails, ioError } from "../errors.js";
import { shouldYield, yieldToEventLoop } from "../event-loop.js";
import { type Job, Stop } from "../generated/core.js";
import { type TemporaryFile, createTemporaryFile } from "../io/temporary-files.js";
import { JobThreads, type ThreadOptions } from "../threads/job-threads.js";
import { readBatch } from "../values/column-reader.js";
import type { EngineBatch } from "../values/columns.js";
import { Handle, toProblem, wasmBytes } from "../wasm/runtime.js";
import { FileReaders } from "./file-readers.js";
import type { Files } from "./files.js";
import type { ContainerFormat } from "./formats.js";
import { HostCalls, type HostFunctions } from "./host-functions.js";
import { LargeColumns } from "./large-columns.js";
import type { CsvColumnInfo } from "./types.js";

export interface JobOptions {
  files: Files;
  functions?: HostFunctions;
  /** The codecs for the output, which the input may not have been opened with. */
  codecs?: ContainerFormat;
  peek?: boolean;
  /** The files of a whole pass, so that those on a server can be read ahead. */
  order?: readonly number[];
  /** Whether damage is reported and skipped. A shard that a server lacks is then read as an empty file. */
  skipsDamage?: boolean;
  signal?: AbortSignal;
  threads?: ThreadOptions;
  /** Copies output from WebAssembly's memory. By default each part gets a new array. */
  copy?: (bytes: Uint8Array) => Uint8Array<ArrayBuffer>;
  onProblem?: (problem: Problem) => void;
  onWarning?: (warning: Warning) => void;
  onColumns?: (columns: CsvColumnInfo[]) => void;
  onProgress?: (bytes: number, elements: number) => void;
}

/** The next bytes of one file of an output. */
export interface FilePart {
  /** The position of the dataset among those that the job writes. */
  part: number;
  /** It is relative, and is empty if the output is one file. */
  path: string;
  bytes: Uint8Array<ArrayBuffer>;
  isLast: boolean;
}

/** Yields the batches or the file parts that the job delivers. The job and its files are released however it ends. */
export async function* runJob<Result, Item extends EngineBatch | FilePart = never>(
  start: () => Job,
  options: JobOptions,
): AsyncGenerator<Item, Result> {
  options.signal?.throwIfAborted();
  const run = new Run(new Handle(start), options);
  let isPaused = false;
  try {
    for (let item = await run.next(); item; item = await run.next()) {
      isPaused = true;
      yield item as Item;
      isPaused = false;
    }
    return run.result() as Result;
  } finally {
    try {
      // A reader that stops early must not miss a fault in a condition.
      while (isPaused && run.hasOpenChecks && (await run.next()));
    } finally {
      await run.close();
    }
  }
}

const THREAD_STOPS = [Stop.Threads, Stop.StartTask, Stop.StartLongTask, Stop.TaskOutput, Stop.EndTasks];

class Run {
  readonly #job: Handle<Job>;
  readonly #options: JobOptions;
  readonly #readers: FileReaders;
  readonly #calls: HostCalls;
  readonly #threads: JobThreads | undefined;
  readonly #largeColumns = new LargeColumns();
  readonly #temporaryFiles = new Map<number, TemporaryFile>();
  /** How far this pass has read each file. Bytes read twice count once. */
  readonly #reached = new Map<number, number>();
  #bytesRead = 0;
  /** The shards that a server does not have. The core takes them for empty files, and may read each several times. */
  readonly #missingPaths = new Set<string | undefined>();

  constructor(job: Handle<Job>, options: JobOptions) {
    const { files, signal, peek, order } = options;
    this.#job = job;
    this.#options = options;
    this.#readers = new FileReaders(files, { signal, peek, mayGrow: files.mayGrow }, order);
    this.#calls = new HostCalls(options);
    if (createTemporaryFile) job.use((core) => core.allowTemporaryFiles());
    this.#threads = options.threads && new JobThreads(options.threads);
    if (this.#threads) job.use((core) => core.allowThreads());
    const codecs = options.codecs ?? files.codecs;
    if (codecs) job.use((core) => core.provideCodecs(codecs));
  }

  get hasOpenChecks(): boolean {
    return this.#job.alive && this.#job.use((core) => core.hasOpenChecks());
  }

  /** Runs the job until it delivers something or is done. */
  async next(): Promise<EngineBatch | FilePart | undefined> {
    for (;;) {
      if (shouldYield()) await yieldToEventLoop();
      this.#options.signal?.throwIfAborted();
      const stop = this.step();
      // The next call from anywhere replaces the engine's buffer, so it is read before any of the user's code runs.
      const item = this.take(stop);
      if (stop !== Stop.Part) this.reportProgress();
      if (stop === Stop.Call) await this.call(item as EngineBatch | undefined);
      else if (item || stop === Stop.Done) return item;
      else
        await (this.#threads && THREAD_STOPS.includes(stop)
          ? this.#serveThreads(this.#threads, stop)
          : this.answer(stop));
    }
  }

  step(): Stop {
    try {
      return this.#job.use((core) => core.step());
    } catch (thrown) {
      throw this.#calls.failure ? this.#calls.failure.thrown : thrown;
    }
  }

  /** Takes what the job hands over at this stop. */
  take(stop: Stop): EngineBatch | FilePart | undefined {
    const job = this.#job;
    if (stop === Stop.Batch || stop === Stop.Call) {
      const address = job.use((core) => core.address);
      return address === 0 ? undefined : this.#largeColumns.complete(readBatch(() => address));
    }
    if (stop === Stop.Write || stop === Stop.WriteLast) {
      const [part, path] = job.use((core) => [core.entry, core.take() as string] as const);
      const bytes = this.#options.copy?.(this.#offeredBytes()) ?? new Uint8Array(this.#offeredBytes());
      return { part, path, bytes, isLast: stop === Stop.WriteLast };
    }
    if (stop === Stop.Part) {
      const [column, batchBytes] = job.use((core) => [core.entry, core.total]);
      this.#largeColumns.add(column, this.#offeredBytes(), batchBytes);
    } else if (stop === Stop.Problem) this.#options.onProblem?.(toProblem(this.result()));
    else if (stop === Stop.Warning) {
      const warning = toWarning(this.result() as Warning);
      if (!this.#missingPaths.has(warning.path)) this.#options.onWarning?.(warning);
    } else if (stop === Stop.Columns) {
      this.#options.onColumns?.(JSON.parse(this.result() as string) as CsvColumnInfo[]);
    } else if (stop === Stop.BeginPass) {
      this.#reached.clear();
      this.#bytesRead = 0;
      if (this.#threads) this.#threads.bytesRead = 0;
      this.#readers.beginPass();
    }
    return undefined;
  }

  reportProgress(): void {
    const { onProgress } = this.#options;
    onProgress?.(
      this.#bytesRead + (this.#threads?.bytesRead ?? 0),
      this.#job.use((core) => core.progress()),
    );
  }

  result(): unknown {
    return this.#job.use((core) => core.take() as unknown);
  }

  async call(batch: EngineBatch | undefined): Promise<void> {
    const [id, position] = this.#job.use((core) => [core.entry, core.offset]);
    const values = await this.#calls.call(id, position, batch);
    this.#job.use((core) => (values ? core.answer(values.words, values.bytes, values.count) : core.fail()));
  }

  answer(stop: Stop): Promise<void> | undefined {
    const { signal, skipsDamage, onProblem } = this.#options;
    return this.#transfer(stop)?.catch((thrown) => {
      signal?.throwIfAborted();
      const error = ioError(thrown);
      if (!skipsDamage || error.reason !== "missing-data" || stop !== Stop.Read) throw error;
      if (!this.#missingPaths.has(error.path)) onProblem?.(toProblem(error));
      this.#missingPaths.add(error.path);
      this.#job.use((core) => core.room(0));
    });
  }

  async close(): Promise<void> {
    this.#job.free();
    this.#threads?.close();
    await Promise.all([
      this.#readers.closeAll(),
      this.#calls.close(),
      ...Array.from(this.#temporaryFiles.values(), (file) => file.close()),
    ]);
  }

  #transfer(stop: Stop): Promise<void> | undefined {
    if (stop === Stop.Part) return undefined;
    const job = this.#job;
    const [id, offset, length] = job.use((core) => [core.entry, core.offset, core.amount]);
    switch (stop) {
      case Stop.List:
        return this.#options.files.list(id, this.#options.signal).then((list) => job.use((core) => core.listed(list)));
      case Stop.Read:
        return this.#readers.read(id, offset, length, (bytes) => {
          this.#fill(bytes);
          this.#noteProgress(id, offset + bytes.length);
        });
      case Stop.PlugIn:
        return this.#options.files
          .plugIn(this.result() as string)
          .then((found) => found && job.use((core) => core.providePlugIn(found)));
      case Stop.WriteTemporary:
        return this.#appendTemporary(id, this.#offeredBytes().slice());
      case Stop.ReadTemporary:
        return this.#temporaryFiles
          .get(id)
          ?.read(offset, length)
          .then((bytes) => this.#fill(bytes));
      default:
        return undefined;
    }
  }

  async #serveThreads(threads: JobThreads, stop: Stop): Promise<void> {
    const [task, amount] = this.#job.use((core) => [core.entry, core.amount]);
    if (stop === Stop.Threads) this.#job.use((core) => core.provideThreads(threads.begin(amount)));
    else if (stop === Stop.EndTasks) threads.stop();
    else if (stop !== Stop.TaskOutput) threads.start(task, this.#offeredBytes().slice(), stop === Stop.StartLongTask);
    else
      this.#fill((await threads.output(task, this.#options.signal, () => this.reportProgress())) ?? new Uint8Array(0));
  }

  async #appendTemporary(id: number, bytes: Uint8Array): Promise<void> {
    const file = this.#temporaryFiles.get(id) ?? (await createTemporaryFile!());
    this.#temporaryFiles.set(id, file);
    await file.append(bytes);
  }

  /** The result is valid only until the next call into WebAssembly. */
  #offeredBytes(): Uint8Array {
    const [address, length] = this.#job.use((core) => [core.address, core.amount]);
    return wasmBytes().subarray(address, address + length);
  }

  #fill(bytes: Uint8Array): void {
    const address = this.#job.use((core) => core.room(bytes.length));
    wasmBytes().set(bytes, address);
  }

  #noteProgress(id: number, end: number): void {
    const before = this.#reached.get(id) ?? 0;
    this.#reached.set(id, Math.max(before, end));
    this.#bytesRead += Math.max(0, end - before);
  }
}

/** Leaves out the details that Rust has not set. */
export function toWarning(warning: Warning): Warning {
  return { ...definedDetails(warning), reason: warning.reason, message: warning.message };
}

/** Runs a job to its end. */
export async function runToEnd<Result, Item>(
  job: AsyncGenerator<Item, Result>,
  take?: (item: Item) => void,
): Promise<Result> {
  for (;;) {
    const step = await job.next();
    if (step.done) return step.value;
    take?.(step.value);
  }
}
