// Runs a Rust job, and answers its requests. src/source.rs is the other side.
import { yieldToEventLoop, shouldYield } from "../event-loop.js";
import { type Problem, type Warning, definedDetails, ioError } from "../errors.js";
import { type Job, Stop } from "../generated/core.js";
import { type ValueReader, readValues } from "../values/value-reader.js";
import { Handle, toProblem, wasmBytes } from "../wasm/runtime.js";
import type { Chunk } from "../chunk/chunk.js";
import { FileReaders } from "./file-readers.js";
import type { Files } from "./files.js";
import { LargeColumns } from "../chunk/large-columns.js";

export interface JobOptions<Result, Item> {
  start(): Job;
  finish(job: Job): Result;
  files: Files;
  /** This is set if the job delivers chunks. */
  readChunk?: (reader: ValueReader, size: number) => Item;
  peek?: boolean;
  /** The files of a whole pass, so that those on a server can be read ahead. */
  order?: readonly number[];
  /** Whether a shard that turns out to be missing from a server is reported, and read as an empty file. */
  skipsDamage?: boolean;
  signal?: AbortSignal;
  onProblem?(problem: Problem): void;
  onWarning?(warning: Warning): void;
  onProgress?(bytes: number, elements: number): void;
}

/** Yields the job's chunks. The job and its files are released however it ends. */
export async function* runJob<Result, Item>(options: JobOptions<Result, Item>): AsyncGenerator<Item, Result> {
  const { files, signal, peek, readChunk } = options;
  signal?.throwIfAborted();
  const job = new Handle(() => options.start());
  const readers = new FileReaders(files, { signal, peek }, options.order);
  const largeColumns = new LargeColumns();
  /** How far each file has been read. Bytes read twice count once. */
  const reached = new Map<number, number>();
  let bytesRead = 0;
  /** The shards that a server does not have. The core takes them for empty files, and may read each several times. */
  const missingPaths = new Set<string | undefined>();

  function noteProgress(id: number, end: number): void {
    const before = reached.get(id) ?? 0;
    reached.set(id, Math.max(before, end));
    bytesRead += Math.max(0, end - before);
  }

  async function answer(stop: Stop.List | Stop.Records | Stop.Read): Promise<void> {
    const [id, offset, length] = job.use((core) => [core.entry, core.offset, core.amount]);
    if (stop === Stop.List) {
      const entries = await files.list(id, signal);
      return job.use((core) => core.listed(entries));
    }
    if (stop === Stop.Records) {
      const group = await readers.readRecords(
        id,
        job.use((core) => core.take() as number),
        offset,
        length,
      );
      const { firstRecord, ends, bytes, nextOffset, lost, problem } = group;
      noteProgress(id, nextOffset ?? offset);
      return job.use((core) => core.deliver(firstRecord, ends, bytes, nextOffset, lost, problem));
    }
    await readers.read(id, offset, length, (bytes) => {
      const address = job.use((core) => core.room(bytes.length));
      wasmBytes().set(bytes, address);
      noteProgress(id, offset + bytes.length);
    });
  }

  try {
    for (;;) {
      if (shouldYield()) await yieldToEventLoop();
      signal?.throwIfAborted();
      const stop = job.use((core) => core.step());
      if (stop === Stop.Part) {
        takePart(job, largeColumns);
        continue;
      }
      // The next call from anywhere replaces the buffer, so it is read before any of the user's code runs.
      const chunk = stop === Stop.Chunk && readChunk ? takeChunk(job, readChunk) : undefined;
      if (chunk) largeColumns.complete(chunk as unknown as Chunk);
      if (stop === Stop.Problem) options.onProblem?.(toProblem(job.use((core) => core.take())));
      if (stop === Stop.Warning) {
        const warning = toWarning(job.use((core) => core.take() as Warning));
        if (!missingPaths.has(warning.path)) options.onWarning?.(warning);
      }
      options.onProgress?.(
        bytesRead,
        job.use((core) => core.progress()),
      );
      if (chunk) yield chunk;
      else if (stop === Stop.Done) return job.use((core) => options.finish(core));
      else if (stop === Stop.List || stop === Stop.Records || stop === Stop.Read) {
        await answer(stop).catch((thrown) => {
          signal?.throwIfAborted();
          const error = ioError(thrown);
          if (!options.skipsDamage || error.reason !== "missing-data" || stop !== Stop.Read) throw error;
          if (!missingPaths.has(error.path)) options.onProblem?.(toProblem(error));
          missingPaths.add(error.path);
          job.use((core) => core.room(0));
        });
      }
    }
  } finally {
    job.free();
    await readers.closeAll();
  }
}

/** Leaves out the details that Rust has not set. */
export function toWarning(warning: Warning): Warning {
  return { ...definedDetails(warning), reason: warning.reason, message: warning.message };
}

function takeChunk<Item>(job: Handle<Job>, readChunk: (reader: ValueReader, size: number) => Item): Item {
  const [address, size] = job.use((core) => [core.address, core.amount]);
  return readValues(
    () => address,
    (reader) => readChunk(reader, size),
  );
}

function takePart(job: Handle<Job>, columns: LargeColumns): void {
  const [column, address, length, batchBytes] = job.use((core) => [core.entry, core.address, core.amount, core.total]);
  columns.add(column, wasmBytes().subarray(address, address + length), batchBytes);
}

/** Runs a job to its end. */
export async function runToEnd<Result, Item>(
  job: AsyncGenerator<Item, Result>,
  take?: (chunk: Item) => void,
): Promise<Result> {
  for (;;) {
    const step = await job.next();
    if (step.done) return step.value;
    take?.(step.value);
  }
}
