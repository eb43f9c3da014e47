// The program of each worker thread.
import { type Dataset, type Partition, type PassOptions, type Progress, partitionsOf } from "tfdata-wasm";
import workerpool from "workerpool";
import { isTfDataError } from "../exit.js";
import { openWholeDataset } from "../input.js";
import { type FileResults, type FilesOutcome, type FilesTask, type Input, describeFiles } from "./tasks.js";

/** All the tasks of one pool have the same input. */
let opened: Promise<Dataset> | undefined;

function openOnce({ source, flags, files }: Input): Promise<Dataset> {
  return (opened ??= openWholeDataset(source, flags, { onProgress: undefined }).then((dataset) => {
    if (describeFiles(dataset) !== files) throw new Error("the input changed after it was opened");
    return dataset;
  }));
}

/** There is no result for a damaged file. */
type FileWork<Result> = (file: Partition, options: PassOptions) => Promise<Result | undefined>;

const FILE_WORK: { [Work in keyof FileResults]: FileWork<FileResults[Work]> } = {
  count: (file, options) => file.count(options),
  async verify(file, options) {
    const { ok, count } = await file.verify(options);
    return ok ? count : undefined;
  },
  summary: (file, options) => file.partialSummary(options),
};

async function readFiles({ input, work, next, progress }: FilesTask): Promise<FilesOutcome<unknown>> {
  const partitions = partitionsOf(await openOnce(input))!;
  const results = new Map<number, unknown>();
  for (;;) {
    const position = Atomics.add(next, 0, 1);
    if (position >= partitions.length) return results;
    const file = partitions.get(position);
    const onProgress = ({ bytes, elements }: Progress) => progress.set([bytes, elements], 2 * position);
    const result = await FILE_WORK[work](file, { onProgress }).catch(rethrowFault);
    if (result === undefined || file.problems.length > 0 || file.warningDetails.length > 0) return null;
    results.set(position, result);
  }
}

/** An error in the data is found again by the main thread. A fault in the program might not be, so it must show. */
function rethrowFault(error: unknown): undefined {
  if (!isTfDataError(error) || error.code === "internal") throw error;
}

workerpool.worker({ readFiles });
