// Node's worker threads, which all jobs share. Each runs js/entries/worker.ts on the module that is compiled already.
import os from "node:os";
import threads, { type Worker } from "node:worker_threads";
import { compiledCore } from "../wasm/runtime.js";
import type { FromWorker } from "./messages.js";
import type { Workers } from "./workers.js";

/** WebAssembly's memory never shrinks, so a worker ends once it has had no job for this long. */
const IDLE_MILLISECONDS = 1000;

interface Running {
  worker: Worker;
  receivers: Set<(message: FromWorker) => void>;
  idleTimer?: NodeJS.Timeout;
}

const running = new Map<number, Running>();

function start(number: number): Running {
  // The process's own flags, such as --input-type, may not suit a worker. It must not touch standard output either.
  const options = { workerData: compiledCore(), execArgv: [], stdout: true };
  // eslint-disable-next-line no-restricted-syntax -- only the option `jobs` needs it, and says so
  const worker = new threads.Worker(new URL("./worker.js", import.meta.url), options);
  const started: Running = { worker, receivers: new Set() };
  const fail = (message: string) => {
    if (running.get(number) === started) running.delete(number);
    for (const receive of started.receivers) receive({ kind: "fault", message });
  };
  worker.on("error", (error: unknown) => fail(error instanceof Error ? error.message : String(error)));
  worker.on("exit", (code) => fail(`it ended with the code ${code}`));
  worker.unref();
  running.set(number, started);
  return started;
}

export const nodeWorkers: Workers = {
  cores: () => os.availableParallelism(),
  connect(number, recipe, receive) {
    const own = running.get(number) ?? start(number);
    const { port1: port, port2 } = new threads.MessageChannel();
    clearTimeout(own.idleTimer);
    own.receivers.add(receive);
    own.worker.postMessage({ recipe, port: port2 }, [port2]);
    port.on("message", receive).unref();
    let waiting: NodeJS.Timeout | undefined;
    return {
      send: (message) =>
        port.postMessage(message, message.kind === "task" ? [message.bytes.buffer as ArrayBuffer] : []),
      keepAlive(isWaiting) {
        // The port closes as soon as its worker fails, which is before the failure is reported.
        if (isWaiting) (waiting ??= setInterval(() => {}, 2 ** 30)).ref();
        else waiting?.unref();
      },
      close() {
        clearInterval(waiting);
        port.close();
        own.receivers.delete(receive);
        if (own.receivers.size > 0) return;
        own.idleTimer = setTimeout(() => {
          if (running.get(number) === own) running.delete(number);
          void own.worker.terminate();
        }, IDLE_MILLISECONDS).unref();
      },
    };
  },
};
