// What the main thread and the workers say to each other.
import type { Dataset, PartialSummary } from "tfdata-wasm";
import type { Opening } from "../input.js";

/** A worker opens the dataset as the main thread did, and checks that it finds the same files. */
export interface Input extends Opening {
  files: string;
}

/** What a worker can compute for one file. */
export interface FileResults {
  count: number;
  verify: number;
  summary: PartialSummary;
}

/** Each worker gets one such task, since `input` is as long as the list of files, and takes files until none is left. */
export interface FilesTask {
  input: Input;
  work: keyof FileResults;
  /** The position of the next file that no worker has taken, in memory that the threads share. */
  next: Int32Array;
  /** The bytes and the elements that have been read of each file, in memory that the threads share. */
  progress: Float64Array;
}

/** The results by the position of their file, or `null` if a file has an error, damage or a warning to report. */
export type FilesOutcome<Result> = Map<number, Result> | null;

export function describeFiles({ files }: Dataset): string {
  // The size of a file on a server may be unknown until it is read.
  return files.map(({ path, size }) => (path.includes("://") ? path : `${path} ${size}`)).join("\n");
}
