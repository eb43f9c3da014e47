// One schema for the tasks that each write a shard of a dataset.
import { engineOf } from "../dataset/engine-dataset.js";
import { checkPassOptions } from "../dataset/options.js";
import type { Dataset, PassOptions } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import type { DatasetSchema } from "./options.js";

/**
 * Infers the fields, dtypes and lengths of all the elements, as `writeDataset` would. Given to that as the option
 * `schema`, the result gives every `shard` the same columns, with no declarations and no first pass.
 *
 * @example
 * const schema = await inferSchema(await open("shards/train-*"));
 * const part = await open("shards/train-*", { shard: { index: 0, count: 4 } });
 * await writeDataset("part-0.arrow", part, { format: "arrow", schema });
 */
export async function inferSchema(dataset: Dataset<unknown>, options: PassOptions = {}): Promise<DatasetSchema> {
  const engine = engineOf(dataset);
  if (!engine) throw invalidArgument("must be a dataset that open() returned", "dataset");
  checkPassOptions(options);
  return JSON.parse(await engine.compute<string>((core) => core.inferSchema(), options)) as DatasetSchema;
}
