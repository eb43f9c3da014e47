// Steps through two datasets for the engine, which compares them in src/ops/diff.
import { type EngineDataset, engineOf } from "../dataset/engine-dataset.js";
import { checkPassOptions } from "../dataset/options.js";
import type { Dataset } from "../dataset/types.js";
import { TfDataError, invalidArgument } from "../errors.js";
import { CoreComparison, type CoreDataset } from "../generated/core.js";
import type { PassOptions } from "../progress.js";
import { Handle } from "../wasm/runtime.js";
import type { DescribedDifference, DiffOptions, DiffResult } from "./types.js";

type Report = Omit<DiffResult, "differences"> & { differences: DescribedDifference[] };

/**
 * Compares the values of two datasets of any kinds. `onProgress` follows the first of them.
 *
 * What a lossless conversion changes is no difference: a wider dtype, a list of one value for that value, `a/b` for
 * `a.b`, a float32 for the decimal that it prints as, text for its bytes, a list of structs for a struct of lists, or a
 * null for a missing key. NaN equals NaN, but -0 differs from 0, and an empty value from a missing one.
 *
 * In order, it holds one batch of each dataset. With `unordered`, it keeps 16 bytes for each element.
 *
 * @example
 * const select = ["image"];
 * const [train, test] = [await open("photos", { select }), await open("more-photos", { select })];
 * const { inBoth } = await diffDatasets(train, test, { unordered: true });
 */
export async function diffDatasets(
  first: Dataset<unknown>,
  second: Dataset<unknown>,
  options: DiffOptions = {},
): Promise<DiffResult> {
  const engines = Object.entries({ first, second }).map(([name, dataset]) => {
    const engine = engineOf(dataset);
    if (!engine) throw invalidArgument("must be a dataset that open() returned", name);
    return engine;
  });
  checkPassOptions(options, ["unordered", "onDifference"]);
  const { unordered = false, onDifference } = options;
  if (typeof unordered !== "boolean") throw invalidArgument("must be true or false", "unordered");
  if (onDifference != null && typeof onDifference !== "function")
    throw invalidArgument("must be a function", "onDifference");

  const comparison = new Handle(() => new CoreComparison(unordered));
  try {
    for (;;) {
      await readBoth(comparison, engines, options);
      const report = comparison.use((core) => core.finish() as Report | null | undefined);
      if (report) {
        for (const difference of report.differences) onDifference?.(difference);
        return { ...report, differences: report.differences.map(({ index, field }) => ({ index, field })) };
      }
      if (first.isStream || second.isStream) throw streamError();
    }
  } finally {
    comparison.free();
  }
}

async function readBoth(
  comparison: Handle<CoreComparison>,
  engines: EngineDataset[],
  { signal, onProgress }: PassOptions,
): Promise<void> {
  const datasets = await Promise.all(engines.map((engine) => engine.core.get(signal)));
  const start = (side: number, dataset: CoreDataset) =>
    datasets[1 - side].use((other) => comparison.use((core) => core.read(side, dataset, other)));
  const passes = engines.map((engine, side) =>
    engine.run<void>((dataset) => start(side, dataset), {
      signal,
      onProgress: side === 0 ? onProgress : undefined,
    }),
  );
  const wanted = () => comparison.use((core) => core.wanted());
  try {
    for (let side = wanted(); side !== undefined; side = wanted()) await passes[side].next();
  } catch (error) {
    // Throwing into a pass ends it and releases its files.
    await Promise.allSettled(passes.map((pass) => pass.throw(error)));
    throw error;
  }
}

function streamError(): TfDataError {
  const cause =
    "a field first appeared late, with another type than in the other dataset, so both must be read again, " +
    "which a stream cannot be";
  return new TfDataError("unsupported", cause, {
    reason: "stream-already-read",
    advice: "Save the stream to a file first",
  });
}
