// The flag --jobs, and how many threads a dataset gets without it.
import { availableParallelism } from "node:os";
import type { Command } from "commander";
import type { Dataset } from "tfdata-wasm";
import { wholeNumber } from "../options.js";

/** Starting a thread takes about a tenth of a second. One thread reads this much in several times that. */
const MIN_COMPRESSED_BYTES = 32e6;
const MIN_UNCOMPRESSED_BYTES = 512e6;
/** Each thread has its own memory. */
const MAX_THREADS = 256;

export interface JobsFlags {
  jobs?: number;
}

export function withJobsOption(command: Command): Command {
  return command.option(
    "--jobs <n>",
    "the number of threads (default: one for each core, if the input is large)",
    wholeNumber(1),
  );
}

export function threadCount({ files, compression }: Dataset, { jobs }: JobsFlags): number {
  const bytes = files.reduce((sum, { size }) => sum + (size ?? 0), 0);
  const isLarge = bytes >= (compression === "none" ? MIN_UNCOMPRESSED_BYTES : MIN_COMPRESSED_BYTES);
  return Math.min(jobs ?? (isLarge ? availableParallelism() : 1), MAX_THREADS);
}
