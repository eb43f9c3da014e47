// Lets several threads share the files of one dataset, and combines their results into those of one pass.
import { invalidArgument } from "../errors.js";
import { mergeTotals } from "../generated/core.js";
import { callWasm } from "../wasm/runtime.js";
import { Dataset } from "./dataset.js";
import { EngineDataset, engineOf } from "./engine-dataset.js";
import { checkPassOptions, wholeNumber } from "./options.js";
import { unknownStructure } from "./structure.js";
import type * as Public from "./types.js";

/** The statistics of one partition, as plain data that can be posted to another thread. */
export interface PartialSummary {
  /** The partition's position. */
  readonly partition: number;
  /** Only `mergeSummaries` of the same version of the package reads it. */
  readonly totals: string;
}

/** The elements of one file. Its warnings and problems are only those that its own passes find. */
export interface Partition extends Pick<Public.Dataset, "count" | "verify" | "warningDetails" | "problems"> {
  partialSummary(options?: Public.PassOptions): Promise<PartialSummary>;
}

/** A merge returns `null` if only a pass over the whole dataset can give the result, or the error. */
export interface Partitions {
  readonly length: number;
  get(position: number): Partition;
  /** Takes the count of every partition. */
  mergeCounts(counts: readonly number[]): number | null;
  /** Takes the partial summary of every partition, in any order. */
  mergeSummaries(partials: readonly PartialSummary[]): Public.Summary | null;
}

/**
 * Divides a dataset into one partition for each of its files. It returns `null` if the files cannot be read apart, as
 * for a selection, a stream, or a shard that takes a part of each file.
 *
 * Each thread opens the dataset with the same options, reads some partitions, and posts their results. The merged
 * result is exactly that of one pass. If a partition has skipped damage, read the whole dataset instead.
 *
 * @example
 * const partitions = partitionsOf(await open("runs/train"));
 * const partials = [];
 * for (let position = 0; position < partitions.length; position++) partials.push(await partitions.get(position).partialSummary());
 * console.log(partitions.mergeSummaries(partials));
 */
export function partitionsOf(dataset: Public.Dataset<unknown>): Partitions | null {
  const engine = engineOf(dataset);
  if (!engine) throw invalidArgument("must be a dataset that open() returned", "dataset");
  const { files, shards, total } = engine.source.description;
  if (engine.isSelection || dataset.isStream || !shards) return null;
  const { length } = files;
  const isAsRecorded = (count: number) => total == null || count === total;
  return {
    length,
    get: (position) => partitionAt(engine, wholeNumber(position, "position", 0, length - 1)),
    mergeCounts(counts) {
      checkOneForEach(counts, length, "counts");
      const count = Array.from(counts).reduce((sum, each) => sum + wholeNumber(each, "counts", 0), 0);
      return isAsRecorded(count) ? count : null;
    },
    mergeSummaries(partials) {
      checkOneForEach(partials, length, "partials");
      const byPosition = new Map(Array.from(partials, (each) => [each?.partition, each?.totals]));
      const totals = files.map((_, position) => byPosition.get(position));
      if (totals.includes(undefined)) throw invalidArgument("must have one item from each partition", "partials");
      const summary = callWasm(() => mergeTotals(Uint32Array.from(shards), totals) as Public.Summary | null);
      return summary && isAsRecorded(summary.count) ? summary : null;
    },
  };
}

function checkOneForEach(results: unknown, length: number, name: string): void {
  if (Array.isArray(results) && results.length === length) return;
  throw invalidArgument(`must be an array with one item from each partition, which makes ${length}`, name);
}

function partitionAt({ source, core }: EngineDataset, partition: number): Partition {
  const description = { ...source.description, files: [source.description.files[partition]], warnings: [] };
  const ofFile = core.derive((whole) => whole.partition(partition)!);
  const engine = new EngineDataset({ ...source, description }, ofFile);
  const dataset = new Dataset(engine, unknownStructure());
  return {
    warningDetails: dataset.warningDetails,
    problems: dataset.problems,
    count: (options) => dataset.count(options),
    verify: (options) => dataset.verify(options),
    async partialSummary(options = {}) {
      checkPassOptions(options);
      return { partition, totals: await engine.compute<string>((file) => file.totals(), options) };
    },
  };
}
