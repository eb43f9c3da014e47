// Keeps a dataset's Rust half alive, and its memory in bounds.
import { type CoreDataset, Job } from "../generated/core.js";
import { Handle } from "../wasm/runtime.js";
import { drive, finished } from "./drive.js";
import type { Files } from "./files.js";

/** The garbage collector cannot see WebAssembly's memory, so only the latest datasets keep what speeds up `get`. */
const MOST_AWAKE = 4;
let awake: Handle<CoreDataset>[] = [];

export class Opened {
  readonly files: Files;
  readonly #options: object;
  #handle: Handle<CoreDataset> | undefined;

  constructor(files: Files, coreOptions: object) {
    this.files = files;
    this.#options = coreOptions;
  }

  /** Opens it the first time, and again if a fault has replaced the WebAssembly instance. */
  async core(signal?: AbortSignal): Promise<Handle<CoreDataset>> {
    if (!this.#handle?.alive) {
      const start = () => Job.open(this.files.root, this.#options);
      const finish = (job: Job) => new Handle(() => job.take() as CoreDataset);
      this.#handle = await finished(drive({ start, finish, files: this.files, peek: true, signal }));
    }
    awake = [this.#handle, ...awake.filter((other) => other !== this.#handle && other.alive)];
    for (const handle of awake.splice(MOST_AWAKE)) handle.use((core) => core.rest());
    return this.#handle;
  }
}
