// The program of each worker thread.
import type { Dataset, PassOptions, Progress } from "tfdata-wasm";
import workerpool from "workerpool";
import { CHUNKS, type Chunked } from "../../chunk/chunk.js";
import { Summarizer } from "../../summary/summarizer.js";
import { isTfDataError } from "../exit.js";
import { openWholeDataset } from "../input.js";
import {
  type FileResults,
  type FilesOutcome,
  type FilesTask,
  type Input,
  describeFiles,
  threadingOf,
} from "./tasks.js";

/** All the tasks of one pool have the same input. */
let opened: Promise<Dataset> | undefined;

function openOnce({ source, flags, files }: Input): Promise<Dataset> {
  return (opened ??= openWholeDataset(source, flags, { onProgress: undefined }).then((dataset) => {
    if (describeFiles(dataset) !== files) throw new Error("the input changed after it was opened");
    return dataset;
  }));
}

/** There is no result for a damaged file. */
type FileWork<Result> = (file: Dataset, options: PassOptions) => Promise<Result | undefined>;

const FILE_WORK: { [Work in keyof FileResults]: FileWork<FileResults[Work]> } = {
  count: async (file, options) => ({ count: await file.count(options) }),
  async verify(file, options) {
    const { ok, count } = await file.verify(options);
    return ok ? { count } : undefined;
  },
  async summary(file, options) {
    const summarizer = new Summarizer();
    for await (const chunk of (file as unknown as Chunked)[CHUNKS](options)) summarizer.addChunk(chunk);
    return summarizer.totals();
  },
};

async function readFiles({ input, work, next, progress }: FilesTask): Promise<FilesOutcome<object>> {
  const dataset = await openOnce(input);
  const threading = threadingOf(dataset);
  const results = new Map<number, object>();
  for (;;) {
    const position = Atomics.add(next, 0, 1);
    if (position >= dataset.files.length) return results;
    const file = threading.ofFile(position);
    const onProgress = ({ bytes, elements }: Progress) => progress.set([bytes, elements], 2 * position);
    const result = await FILE_WORK[work](file, { onProgress }).catch(rethrowFault);
    if (!result || file.problems.length > 0 || file.warnings.length > 0) return null;
    results.set(position, result);
  }
}

/** An error in the data is found again by the main thread. A fault in the program might not be, so it must show. */
function rethrowFault(error: unknown): undefined {
  if (!isTfDataError(error) || error.code === "internal") throw error;
}

workerpool.worker({ readFiles });
