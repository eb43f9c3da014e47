// Steps a Rust job, and answers what it asks.
import { yieldToEventLoop, shouldYield } from "../event-loop.js";
import { type Problem, ioError } from "../errors.js";
import { type Job, Stop } from "../generated/core.js";
import { readTape } from "../values/tape.js";
import { Handle, toProblem, wasmBytes } from "../wasm/runtime.js";
import type { Chunk } from "./chunk.js";
import { type Files, OpenFiles } from "./files.js";
import { LargeColumns } from "./large-columns.js";
import { type Layout, readChunk } from "./read-chunk.js";

export interface Driving<Result> {
  start(): Job;
  finish(job: Job): Result;
  files: Files;
  /** Set where the job hands over chunks. */
  layout?: Layout;
  peek?: boolean;
  signal?: AbortSignal;
  onProblem?(problem: Problem): void;
  onProgress?(bytes: number, elements: number): void;
}

/** Yields the job's chunks. The job and its files are released however it ends. */
export async function* drive<Result>(driving: Driving<Result>): AsyncGenerator<Chunk, Result> {
  const { files, signal, peek, layout } = driving;
  signal?.throwIfAborted();
  const job = new Handle(() => driving.start());
  const openFiles = new OpenFiles(files, { signal, peek });
  const largeColumns = new LargeColumns();
  /** How far each file has been read. Bytes read twice count once. */
  const reached = new Map<number, number>();
  let bytesRead = 0;

  async function answer(stop: Stop.List | Stop.Read): Promise<void> {
    const [id, offset, length] = job.use((core) => [core.entry, core.offset, core.amount]);
    if (stop === Stop.List) {
      const entries = await files.list(id, signal);
      return job.use((core) => core.listed(entries));
    }
    await openFiles.read(id, offset, length, (bytes) => {
      const address = job.use((core) => core.room(bytes.length));
      wasmBytes().set(bytes, address);
      const before = reached.get(id) ?? 0;
      reached.set(id, Math.max(before, offset + bytes.length));
      bytesRead += Math.max(0, offset + bytes.length - before);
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
      // The tape lasts only until the next call from anywhere, so it is read before a user's code runs.
      const chunk = stop === Stop.Chunk && layout ? largeColumns.complete(takeChunk(job, layout)) : undefined;
      if (stop === Stop.Problem) driving.onProblem?.(toProblem(job.use((core) => core.take())));
      driving.onProgress?.(
        bytesRead,
        job.use((core) => core.progress()),
      );
      if (chunk) yield chunk;
      else if (stop === Stop.Done) return job.use((core) => driving.finish(core));
      else if (stop === Stop.List || stop === Stop.Read) {
        await answer(stop).catch((thrown) => {
          signal?.throwIfAborted();
          throw ioError(thrown);
        });
      }
    }
  } finally {
    job.free();
    await openFiles.closeAll();
  }
}

function takeChunk(job: Handle<Job>, layout: Layout): Chunk {
  const [address, size] = job.use((core) => [core.address, core.amount]);
  return readTape(
    () => address,
    (tape) => readChunk(tape, size, layout),
  );
}

function takePart(job: Handle<Job>, columns: LargeColumns): void {
  const [column, address, length, batchBytes] = job.use((core) => [core.entry, core.address, core.amount, core.total]);
  columns.add(column, wasmBytes().subarray(address, address + length), batchBytes);
}

/** Runs a job to its end. */
export async function finished<Result>(
  job: AsyncGenerator<Chunk, Result>,
  take?: (chunk: Chunk) => void,
): Promise<Result> {
  for (;;) {
    const step = await job.next();
    if (step.done) return step.value;
    take?.(step.value);
  }
}
