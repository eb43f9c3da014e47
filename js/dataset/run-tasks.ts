// A worker thread's side of one job: it makes the job's dataset, and runs the tasks one after another.
import { TfDataError } from "../errors.js";
import { type FromWorker, MAX_BYTES_AHEAD, type Recipe, type ToWorker } from "../threads/messages.js";
import { type EngineDataset, engineOf } from "./engine-dataset.js";
import type { ContainerFormat } from "./formats.js";
import { open } from "./open.js";
import { describeFiles } from "./recipe.js";
import type { FilePart } from "./run-job.js";
import type { OpenOptions } from "./types.js";

const PROGRESS_MILLISECONDS = 100;

export interface PlugIns {
  codecs: ContainerFormat;
  formats: NonNullable<OpenOptions["formats"]>;
}

export class TaskRunner {
  readonly #send: (message: FromWorker) => void;
  readonly #codecs: ContainerFormat;
  /** Resolves when the latest task has ended. There is no dataset if this thread did not find the same files. */
  #queue: Promise<EngineDataset | undefined>;
  #stopping = new AbortController();
  /** The task that runs, and the bytes of its output that have not been taken. */
  #current = { task: -1, ahead: 0 };
  #wake: (() => void) | undefined;

  constructor(recipe: Recipe, plugIns: PlugIns, send: (message: FromWorker) => void) {
    this.#send = send;
    this.#codecs = plugIns.codecs;
    this.#queue = this.#open(recipe, plugIns).catch((error) => this.#giveUp(error));
  }

  receive(message: ToWorker): void {
    if (message.kind === "task") {
      const { signal } = this.#stopping;
      this.#queue = this.#queue.then(async (dataset) => {
        if (dataset && !signal.aborted)
          await this.#run(dataset, message.task, message.bytes, signal).catch((error) => this.#giveUp(error, signal));
        this.#send({ kind: "end", task: message.task });
        return dataset;
      });
    } else if (message.kind === "stop") {
      this.#stopping.abort();
      this.#stopping = new AbortController();
    } else if (message.task === this.#current.task) this.#current.ahead -= message.bytes;
    this.#wake?.();
  }

  async #open({ source, options, steps, files }: Recipe, plugIns: PlugIns): Promise<EngineDataset | undefined> {
    const formats = plugIns.formats.filter(({ name }) => options.formats?.includes(name));
    let dataset: unknown = await open(source, {
      ...options,
      formats,
      onWait: (warning) => this.#send({ kind: "wait", warning }),
    });
    if (describeFiles(engineOf(dataset)!.source) !== files) return undefined;
    for (const [method, args, part] of steps) {
      dataset = (dataset as Record<string, (...args: unknown[]) => unknown>)[method](...args);
      if (part !== undefined) dataset = (dataset as Record<string, unknown>)[part];
    }
    return engineOf(dataset);
  }

  async #run(dataset: EngineDataset, task: number, input: Uint8Array, signal: AbortSignal): Promise<void> {
    const current = (this.#current = { task, ahead: 0 });
    let [bytesRead, bytesReported, reportedAt] = [0, 0, Date.now()];
    const report = () => {
      if (bytesRead > bytesReported) this.#send({ kind: "progress", task, bytes: bytesRead - bytesReported });
      [bytesReported, reportedAt] = [Math.max(bytesRead, bytesReported), Date.now()];
    };
    const output = dataset.run<void, FilePart>((core) => core.runTask(input), {
      signal,
      codecs: this.#codecs,
      order: [],
      // The host itself reports a shard that a server lacks.
      onProblem({ code, message }) {
        throw new TfDataError(code, message);
      },
      onProgress({ bytes }) {
        bytesRead = bytes;
        if (Date.now() - reportedAt >= PROGRESS_MILLISECONDS) report();
      },
    });
    for await (const { bytes } of output) {
      report();
      current.ahead += bytes.length;
      this.#send({ kind: "output", task, bytes });
      while (current.ahead > MAX_BYTES_AHEAD && !signal.aborted) await new Promise<void>((wake) => (this.#wake = wake));
    }
  }

  /** An ordinary pass finds an error in the data again. It might not find a fault in the program, so that must show. */
  #giveUp(error: unknown, signal?: AbortSignal): undefined {
    const isFault = !(error instanceof TfDataError) || error.code === "internal";
    if (isFault && !signal?.aborted)
      this.#send({ kind: "fault", message: error instanceof Error ? error.message : String(error) });
  }
}
