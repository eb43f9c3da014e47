// A summary that the caller can extend, and watch while it is computed.
import { CHUNKS, isChunked } from "../chunk/chunk.js";
import { invalidArgument } from "../errors.js";
import type { FieldCollector } from "../summary/field.js";
import { Summarizer } from "../summary/summarizer.js";
import type { DType } from "../values/types.js";
import { checkPassOptions } from "./options.js";
import type { Dataset, FieldSummary, Progress, Summary } from "./types.js";

export interface DetailedSummary<Details> extends Summary {
  /** `details` is the result of the field's collector. A feature with no kind has none. */
  fields: (FieldSummary & { details?: Details })[];
}

export interface DetailedSummaryOptions<Details> {
  /** Is called once for each field, when the field is first seen. */
  createCollector: (dtype: DType, path: string) => FieldCollector<Details>;
  /** `partial()` returns the summary of the elements that have been read so far. */
  onProgress?: (progress: Progress, partial: () => DetailedSummary<Details>) => void;
  signal?: AbortSignal;
}

/**
 * Computes the same summary as `dataset.summary()`, and passes each field's values to a collector of your own in the
 * same pass. The viewer builds its histograms this way.
 */
export async function detailedSummary<Details>(
  dataset: Dataset<unknown>,
  options: DetailedSummaryOptions<Details>,
): Promise<DetailedSummary<Details>> {
  if (!isChunked(dataset)) throw invalidArgument("must be a dataset that open() returned", "dataset");
  checkPassOptions(options as { signal?: AbortSignal }, ["createCollector"]);
  const { createCollector, onProgress, signal } = options;
  if (typeof createCollector !== "function") throw invalidArgument("must be a function", "createCollector");
  const summarizer = new Summarizer(createCollector);
  const partial = () => summarizer.result();
  const chunks = dataset[CHUNKS]({ signal, onProgress: onProgress && ((progress) => onProgress(progress, partial)) });
  for await (const chunk of chunks) summarizer.addChunk(chunk);
  return summarizer.result();
}
