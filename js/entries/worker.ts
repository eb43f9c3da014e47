// The program of a worker thread in Node. It is not exported: js/threads/node-workers.ts starts it.
/* eslint-disable no-restricted-syntax -- no application imports this file, so no bundler sees it */
import threads, { type MessagePort } from "node:worker_threads";
import { TaskRunner } from "../dataset/run-tasks.js";
import type { Recipe, ToWorker } from "../threads/messages.js";
import { provideModule } from "../wasm/runtime.js";
import "./node-host.js";

provideModule(() => threads.workerData as WebAssembly.Module);

const { arrayRecord } = await import("../entries/array-record.js");
const tables = (["parquet", "arrow"] as const).map((name) => ({
  name,
  load: async () => (await import("../entries/parquet.js"))[name],
}));

threads.parentPort!.on("message", ({ recipe, port }: { recipe: Recipe; port: MessagePort }) => {
  const runner = new TaskRunner(recipe, { codecs: arrayRecord, formats: [arrayRecord, ...tables] }, (message) =>
    port.postMessage(message, message.kind === "output" ? [message.bytes.buffer as ArrayBuffer] : []),
  );
  port.on("message", (message: ToWorker) => runner.receive(message));
  port.on("close", () => runner.receive({ kind: "stop" }));
});
