// The program of each worker thread.
import { on } from "node:events";
import type { Dataset, PassOptions, Progress } from "tfdata-wasm";
import workerpool from "workerpool";
import { CHUNKS, type Chunked } from "../../chunk/chunk.js";
import { Summarizer } from "../../summary/summarizer.js";
import { isTfDataError } from "../exit.js";
import { openWholeDataset } from "../input.js";
import {
  type FileResults,
  type FileTask,
  type Input,
  type PassEvent,
  type PassTask,
  describeFiles,
  threadingOf,
} from "./tasks.js";

/** The number of chunks, each of about a megabyte, that a pass may be ahead of the main thread. */
const MAX_CHUNKS_AHEAD = 8;

/** All the tasks of one pool have the same input. */
let opened: Promise<Dataset> | undefined;

function openOnce({ source, flags, files }: Input): Promise<Dataset> {
  return (opened ??= openWholeDataset(source, flags, { onProgress: undefined }).then((dataset) => {
    if (describeFiles(dataset) !== files) throw new Error("the input changed after it was opened");
    return dataset;
  }));
}

const FILE_WORK: { [Work in keyof FileResults]: (file: Dataset, options: PassOptions) => Promise<FileResults[Work]> } =
  {
    count: async (file, options) => ({ count: await file.count(options) }),
    async verify(file, options) {
      const { ok, count } = await file.verify(options);
      if (!ok) throw new Error("the file is damaged");
      return { count };
    },
    async summary(file, options) {
      const summarizer = new Summarizer();
      for await (const chunk of (file as unknown as Chunked)[CHUNKS](options)) summarizer.addChunk(chunk);
      return summarizer.totals();
    },
  };

async function readFile({ input, work, position, progress }: FileTask): Promise<object> {
  const file = threadingOf(await openOnce(input)).ofFile(position);
  const onProgress = ({ bytes, elements }: Progress) => progress.set([bytes, elements], 2 * position);
  const result = await FILE_WORK[work](file, { onProgress });
  if (file.problems.length > 0 || file.warnings.length > 0) throw new Error("the file has something to report");
  return result;
}

async function runPass({ input, pass, validate, verify, port }: PassTask): Promise<void> {
  const post = (event: PassEvent<unknown>): void => port.postMessage(event);
  const closed = new AbortController();
  port.once("close", () => closed.abort());
  const { signal } = closed;
  const answers = on(port, "message", { signal });
  let progress: Progress | undefined;
  let posted = 0;
  try {
    const items = threadingOf(await openOnce(input)).passes[pass]({
      ...{ validate, verify, signal },
      onProgress: (latest) => (progress = latest),
      onProblem: (problem) => post({ problem }),
      onWarning: (warning) => post({ warning }),
    });
    for await (const item of items) {
      post({ item, progress });
      if (++posted >= MAX_CHUNKS_AHEAD) await answers.next();
    }
    post({ isDone: true });
  } catch (error) {
    if (isTfDataError(error)) post({ error: { ...error, message: error.message } });
    else if (!signal.aborted) throw error;
  }
}

workerpool.worker({ readFile, runPass });
