// Holds the Rust object behind a dataset, and limits the memory that all such objects keep.
import { type CoreDataset, Job } from "../generated/core.js";
import { Handle } from "../wasm/runtime.js";
import { runJob, runToEnd } from "./run-job.js";
import type { Files } from "./files.js";

/** The garbage collector cannot see WebAssembly's memory, so only the latest datasets keep what speeds up `get`. */
const MAX_DATASETS_WITH_CACHES = 4;
let recentlyUsed: Handle<CoreDataset>[] = [];

export class CoreHandle {
  readonly files: Files;
  readonly #options: { skipDamage?: boolean };
  #handle: Handle<CoreDataset> | undefined;

  constructor(files: Files, coreOptions: object) {
    this.files = files;
    this.#options = coreOptions;
  }

  /** Opens the dataset the first time, and again if an internal error has replaced the WebAssembly instance. */
  async get(signal?: AbortSignal): Promise<Handle<CoreDataset>> {
    if (!this.#handle?.alive) {
      const root = await this.files.root(signal);
      const start = () => Job.open(root, this.#options);
      const finish = (job: Job) => new Handle(() => job.take() as CoreDataset);
      this.#handle = await runToEnd(
        runJob({ start, finish, files: this.files, peek: true, signal, skipsDamage: this.#options.skipDamage }),
      );
    }
    recentlyUsed = [this.#handle, ...recentlyUsed.filter((other) => other !== this.#handle && other.alive)];
    for (const handle of recentlyUsed.splice(MAX_DATASETS_WITH_CACHES)) handle.use((core) => core.releaseCaches());
    return this.#handle;
  }
}
