// Runs the tasks of one job on worker threads. src/run/partitions decides what they are, and how many may be under way.
import { TfDataError, type Warning } from "../errors.js";
import { untilAborted } from "../promises.js";
import { type FromWorker, MAX_BYTES_AHEAD, type Recipe } from "./messages.js";
import { type Connection, workers } from "./workers.js";

/** Each thread has its own memory. */
const MAX_THREADS = 256;
/** V8 keeps one core busy optimising the modules for a second or so. With no third core, a shorter job only slows down. */
const SHARES_FOR_SECOND_CORE = 20;

export interface ThreadOptions {
  recipe: Recipe;
  jobs: number | "auto";
  inputBytes: number;
  onWait?: (warning: Warning) => void;
}

interface Task {
  id: number;
  /** It is kept here until a worker takes the task. */
  input?: Uint8Array;
  worker?: Worker;
  output: Uint8Array[];
  /** The bytes of the output that have been taken since the worker was last told. */
  taken: number;
  hasEnded: boolean;
}

interface Worker {
  connection: Connection;
  /** The tasks that it has been sent and has not ended. It runs them one after another. */
  tasks: Map<number, Task>;
}

export class JobThreads {
  /** The bytes that the workers have read from files in this pass. */
  bytesRead = 0;
  readonly #options: ThreadOptions;
  readonly #workers: Worker[] = [];
  #limit = 0;
  /** By the engine's numbers, which start again in each pass. */
  readonly #tasks = new Map<number, Task>();
  #waiting: Task[] = [];
  #nextId = 0;
  #fault: string | undefined;
  #wake: (() => void) | undefined;

  constructor(options: ThreadOptions) {
    this.#options = options;
  }

  /** Returns the number of threads for a pass. If the user has not chosen it, each gets about `leastBytes` or more. */
  begin(leastBytes: number): number {
    const { jobs, inputBytes } = this.#options;
    const wanted = jobs === "auto" ? usefulThreads(inputBytes / leastBytes) : jobs;
    return (this.#limit = wanted > 1 ? Math.min(wanted, MAX_THREADS) : 0);
  }

  start(number: number, input: Uint8Array, isLong: boolean): void {
    const task: Task = { id: this.#nextId++, input, output: [], taken: 0, hasEnded: false };
    this.#tasks.set(number, task);
    const worker = this.#leastBusy();
    if (isLong && (worker.tasks.size > 0 || this.#waiting.length > 0)) this.#waiting.push(task);
    else send(worker, task);
  }

  /** The task's next message, or none after its last. `onWake` is called whenever a worker has said something. */
  async output(number: number, signal: AbortSignal | undefined, onWake: () => void): Promise<Uint8Array | undefined> {
    const task = this.#tasks.get(number)!;
    // The engine takes the tasks in order.
    this.#tasks.delete(number - 1);
    while (task.output.length === 0 && !task.hasEnded && this.#fault === undefined) {
      const { connection } = task.worker ?? this.#workers[0];
      connection.keepAlive(true);
      await untilAborted(new Promise<void>((resolve) => (this.#wake = resolve)), signal);
      connection.keepAlive(false);
      onWake();
    }
    if (this.#fault !== undefined) throw workerError(this.#fault);
    const bytes = task.output.shift();
    task.taken += bytes?.length ?? 0;
    if (task.taken >= MAX_BYTES_AHEAD / 16) {
      task.worker!.connection.send({ kind: "taken", task: task.id, bytes: task.taken });
      task.taken = 0;
    }
    return bytes;
  }

  stop(): void {
    this.#tasks.clear();
    this.#waiting = [];
    for (const { connection, tasks } of this.#workers) {
      tasks.clear();
      connection.send({ kind: "stop" });
    }
  }

  close(): void {
    for (const { connection } of this.#workers) connection.close();
  }

  /** A worker is started only when all the others have a task. */
  #leastBusy(): Worker {
    const fewest = Math.min(...this.#workers.map(({ tasks }) => tasks.size));
    if (fewest === 0 || this.#workers.length >= this.#limit)
      return this.#workers.find(({ tasks }) => tasks.size === fewest)!;
    const receive = (message: FromWorker) => this.#receive(worker, message);
    const worker: Worker = {
      connection: workers!.connect(this.#workers.length, this.#options.recipe, receive),
      tasks: new Map(),
    };
    this.#workers.push(worker);
    return worker;
  }

  #receive(worker: Worker, message: FromWorker): void {
    if (message.kind === "wait") return this.#options.onWait?.(message.warning);
    // A task that has been stopped may still have messages on their way.
    const task = message.kind === "fault" ? undefined : worker.tasks.get(message.task);
    if (message.kind === "fault") this.#fault ??= message.message;
    else if (!task) return;
    else if (message.kind === "output") task.output.push(message.bytes);
    else if (message.kind === "progress") this.bytesRead += message.bytes;
    else {
      task.hasEnded = true;
      worker.tasks.delete(task.id);
      const next = this.#waiting.shift();
      if (next) send(worker, next);
    }
    this.#wake?.();
  }
}

/** `shares` is the size of the input, in units that are each worth a thread. */
function usefulThreads(shares: number): number {
  const cores = workers!.cores();
  return Math.min(cores, 1 + Math.floor(cores === 2 ? shares / SHARES_FOR_SECOND_CORE : shares));
}

function send(worker: Worker, task: Task): void {
  worker.tasks.set(task.id, task);
  worker.connection.send({ kind: "task", task: task.id, bytes: task.input! });
  [task.worker, task.input] = [worker, undefined];
}

function workerError(cause: string): TfDataError {
  return new TfDataError("internal", `a worker thread failed: ${cause.split("\n")[0]}`, {
    advice: "Pass `jobs: 1` to work without threads",
    options: [{ name: "jobs", value: "1", text: "`jobs: 1`" }],
  });
}
