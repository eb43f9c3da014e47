// Opens a split of a folder that TensorFlow Datasets prepared.
import { TfDataError, invalidArgument } from "../errors.js";
import type { Leaf } from "../features/declarations.js";
import { createSchema } from "../features/schema.js";
import type { Source, SourceFile } from "../io/sources/types.js";
import { mapConcurrently } from "../promises.js";
import type { FeatureTree } from "../tfds/features.js";
import { readMetadata } from "../tfds/metadata.js";
import { shardSlices } from "../tfds/splits.js";
import type { Dataset } from "./dataset.js";
import { declaredSchema } from "./declared.js";
import type { SplitSource } from "./files.js";
import { openFiles } from "./open-files.js";
import type { AnyOpenOptions } from "./options.js";

/** The stored keys of a feature of an unknown class are looked for in this many records. */
const SAMPLE_RECORDS = 100;

export async function openSplit(source: Source, options: AnyOpenOptions & { split: string }): Promise<Dataset> {
  const { signal, records, spec } = options;
  if (spec != null) throw invalidArgument("cannot be given with `split`, whose features.json is its spec", "spec");
  const declared = declaredSchema(options);
  const { folder, info, features, classNames, warnings } = await readMetadata(source, options);
  if (!/^(tfrecord|array_record)$/.test(info.fileFormat)) {
    throw new TfDataError(
      "unsupported",
      `the shards are ${JSON.stringify(info.fileFormat)} files, not TFRecord or ArrayRecord`,
    );
  }
  const slices = shardSlices(info.splits, options.split);
  const found = await mapConcurrently(slices, ({ path }) => folder.shard(path), signal);
  const shards: SplitSource = {
    kind: "shards",
    files: found.filter((file): file is SourceFile => file !== undefined),
    slices: slices.filter((_, index) => found[index]),
  };
  const missing = slices.filter((_, index) => !found[index]).map(({ path }) => folder.pathOf(path));
  const additions = { location: folder.location, missing, classNames };
  if (declared || records != null) return openFiles(shards, options, { ...additions, schema: declared });
  if (!features) return openFiles(shards, { ...options, records: "example" }, { ...additions, warnings });

  const sampling = { ...options, select: undefined, drop: undefined, rename: undefined, onProgress: undefined };
  const sample =
    features.unknown.length > 0
      ? await openFiles(shards, { ...sampling, records: "example", onDamage: "skip" }, additions)
      : undefined;
  const schema = createSchema([...features.leaves, ...(await rawLeaves(features, sample))], features);
  return openFiles(shards, options, { ...additions, warnings, schema });
}

/** A feature of an unknown class is stored under its own key, or under several keys that start with it. */
async function rawLeaves({ unknown, leaves }: FeatureTree, sample: Dataset | undefined): Promise<Leaf[]> {
  const stored = (await sample?.summary({ limit: SAMPLE_RECORDS }))?.fields ?? [];
  const known = new Set(leaves.map(({ key }) => key));
  return unknown.flatMap(({ path }) => {
    const prefix = path.join("/");
    const own = stored.filter(
      (field) => field.dtype && !known.has(field.path) && `${field.path}/`.startsWith(`${prefix}/`),
    );
    const isSingle = own.every((field) => field.path === prefix);
    return own.map(({ path: key, dtype }) => ({
      path: isSingle ? path : [...path, key.slice(prefix.length + 1)],
      key,
      dtype: dtype ?? "string",
      shape: [null],
    }));
  });
}
