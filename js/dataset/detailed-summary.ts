// A summary that the caller can extend, and watch while it is computed.
import { invalidArgument } from "../errors.js";
import { CoreSummary } from "../generated/core.js";
import type { StructColumn, TensorColumn } from "../values/columns.js";
import { toTensorData } from "../values/items.js";
import type { DType, Tensor } from "../values/types.js";
import { Handle } from "../wasm/runtime.js";
import { engineOf } from "./engine-dataset.js";
import { checkPassOptions } from "./options.js";
import type { Dataset, FieldSummary, Progress, Summary } from "./types.js";

/** Computes something more about one field during a summary, such as a histogram. */
export interface FieldCollector<Details> {
  /** Receives some of the field's values, in the form that a tensor's `data` has. */
  add(data: Tensor["data"]): void;
  /** Returns the result for the values so far. It may be called many times. */
  result(): Details;
}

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
  const engine = engineOf(dataset);
  if (!engine) throw invalidArgument("must be a dataset that open() returned", "dataset");
  checkPassOptions(options as { signal?: AbortSignal }, ["createCollector"]);
  const { createCollector, onProgress, signal } = options;
  if (typeof createCollector !== "function") throw invalidArgument("must be a function", "createCollector");

  // The garbage collector frees it, since `partial` may be called after the pass.
  const totals = new Handle(() => new CoreSummary());
  const collectors: FieldCollector<Details>[] = [];
  const pathOf = (number: number) => totals.use((core) => core.pathOf(number));
  const collectorOf = (number: number, dtype: DType) => (collectors[number] ??= createCollector(dtype, pathOf(number)));
  function partial(): DetailedSummary<Details> {
    const [summary, numbers] = totals.use((core) => core.result() as [Summary, number[]]);
    const fields = summary.fields.map((field, position) =>
      field.dtype ? { ...field, details: collectorOf(numbers[position], field.dtype).result() } : field,
    );
    return { ...summary, fields };
  }
  function report(progress: Progress): void {
    // The collectors must have seen the same elements as the totals.
    if (!totals.use((core) => core.isDelivering())) onProgress?.(progress, partial);
  }

  const pass = { signal, onProgress: onProgress && report };
  for await (const { element } of engine.run((core) => totals.use((summary) => summary.read(core)), pass)) {
    for (const { name, dtype, items } of (element as StructColumn).fields as TensorColumn[]) {
      collectorOf(Number(name), dtype).add(toTensorData(items));
    }
  }
  return partial();
}
