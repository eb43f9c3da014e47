import type {
  DeclaredColumns,
  DeclaredFeatures,
  DeclaredListColumns,
  DeclaredLists,
  FeatureDeclarations,
} from "../features/types.js";
import { httpUrlOf, resolveSource } from "../io/sources/resolve.js";
import type { Source } from "../io/sources/types.js";
import { detectTfdsFolder, findTfdsFolder, listedOnce } from "../tfds/folder.js";
import { declaredSchema } from "./declared.js";
import { engineOf } from "./engine-dataset.js";
import { mayBeTfds, splitsByNames } from "./list-splits.js";
import { openFiles } from "./open-files.js";
import { openPart } from "./open-part.js";
import { openSplit } from "./open-split.js";
import { type AnyOpenOptions, toCoreOptions } from "./options.js";
import { recipeOf } from "./recipe.js";
import type { Dataset, OpenOptions, RecordType } from "./types.js";

/** Opens `SequenceExample`s with declared features. The type of the elements follows from the declarations. */
export function open<
  const Lists extends FeatureDeclarations,
  const Context extends FeatureDeclarations = Record<never, never>,
>(
  source: Source,
  options: OpenOptions & { featureLists: Lists; features?: Context },
): Promise<
  Dataset<
    { context: DeclaredFeatures<Context>; featureLists: DeclaredLists<Lists> },
    { context: DeclaredColumns<Context>; featureLists: DeclaredListColumns<Lists> }
  >
>;
/** Opens `Example`s with declared features. The type of the elements follows from the declarations. */
export function open<const Features extends FeatureDeclarations>(
  source: Source,
  options: OpenOptions & { features: Features },
): Promise<Dataset<DeclaredFeatures<Features>, DeclaredColumns<Features>>>;
/**
 * Opens a dataset of any `DatasetKind`. The format, and the compression of each file, are detected from the content.
 * Only the start is read, so damage and missing shards show in a pass, after the elements that come before them.
 *
 * Gzip members and zlib streams that were joined end to end are all read. Records are taken for `Example`s if the first
 * eight that are not empty have an `Example`'s fields and no others, and for `SequenceExample`s if the first 1,000
 * records or 256 KiB have feature lists. A later record of another kind is an error.
 *
 * @example
 * const dataset = await open("train.tfrecord");
 * for await (const element of dataset) console.log(toPlain(element));
 */
export function open(source: Source, options?: OpenOptions): Promise<Dataset>;
/** Opens TFRecord files whose records are messages of one type. */
export function open<Message>(
  source: Source,
  options: Omit<OpenOptions, "records"> & { records: RecordType<Message> },
): Promise<Dataset<Message>>;
export async function open(source: Source, options: AnyOpenOptions = {}): Promise<unknown> {
  // This checks the options before anything is read.
  toCoreOptions(options);
  const dataset = await openChecked(source, options);
  const engine = engineOf(dataset)!;
  engine.recipe = recipeOf(source, options, engine.source);
  return dataset;
}

async function openChecked(source: Source, options: AnyOpenOptions): Promise<unknown> {
  const { split, signal } = options;
  if (split != null && httpUrlOf(source)) return openSplit(await findTfdsFolder(source, options), options);
  const schema = declaredSchema(options);
  const resolved = await resolveSource(source, options);
  const root = resolved.kind === "folder" ? listedOnce(resolved) : resolved;
  // Its metadata comes first, because to find splits by their names is to read a shard, which may be missing.
  const tfdsFolder = root.kind === "folder" && mayBeTfds(options) && (await detectTfdsFolder(root, signal));
  if (tfdsFolder) return openSplit(tfdsFolder, options);
  if (split != null && (root.kind !== "folder" || (await splitsByNames(root, options)).length === 0))
    return openPart(root, split, options);
  return openFiles(root, options, { schema });
}
