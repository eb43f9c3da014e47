// Opens a split of a folder that TensorFlow Datasets prepared.
import { invalidArgument } from "../errors.js";
import type { Leaf } from "../features/declarations.js";
import { createSchema } from "../features/schema.js";
import type { FeatureTree } from "../tfds/features.js";
import type { TfdsFolder } from "../tfds/folder.js";
import { readMetadata } from "../tfds/metadata.js";
import { findShards } from "../tfds/splits.js";
import type { Dataset } from "./dataset.js";
import { declaredSchema } from "./declared.js";
import type { SplitSource } from "./files.js";
import { openFiles } from "./open-files.js";
import type { AnyOpenOptions } from "./options.js";

/** The stored keys of a feature of an unknown class are looked for in this many records. */
const SAMPLE_RECORDS = 100;

/** Without the option `split`, it opens the only split whose files are there. */
export async function openSplit(folder: TfdsFolder, options: AnyOpenOptions): Promise<Dataset> {
  const { signal, records, spec } = options;
  if (spec != null) throw invalidArgument("cannot be given with `split`, whose features.json is its spec", "spec");
  const declared = declaredSchema(options);
  const { features, annotations, warnings } = await readMetadata(folder, signal);
  const readsArrayRecord = !!options.formats?.some(({ name }) => name === "array-record");
  const { files, shards: slices, missing, split } = await findShards(folder, options.split, readsArrayRecord);
  const shards: SplitSource = { kind: "shards", files, slices };
  const coreOptions = { annotations: annotations(!declared && records == null) };
  const additions = { location: folder.location, split, missing, coreOptions };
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
      isFromTfds: true,
    }));
  });
}
