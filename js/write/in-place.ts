// A dataset may be written over its own files only if the new files hold all that the old ones did.
import { isChunked } from "../chunk/chunk.js";
import { type StorageDetails, storageDetails } from "../dataset/storage.js";
import type { Dataset } from "../dataset/types.js";
import { TfDataError, namedOptions } from "../errors.js";
import { filesAt } from "../io/destinations/replace.js";
import type { FileTarget, FolderTarget, TargetOptions } from "../io/destinations/targets.js";
import type { Elements } from "./write-chunks.js";

/**
 * Rejects if the target holds files of the dataset `source`, and replacing them could lose something.
 * `writerOptions` are the options of the writer that can change a value.
 */
export async function checkInPlace(
  target: FileTarget | FolderTarget,
  source: Elements,
  { overwrite }: TargetOptions,
  writerOptions: Record<string, unknown> = {},
): Promise<void> {
  if (!overwrite || !isChunked(source)) return;
  const storage = storageDetails(source as unknown as Dataset);
  const { files: inputs, isFolder } = storage.input;
  const identities = new Set(inputs.map(({ identity }) => identity));
  const replaced = await filesAt(target);
  const isInput = ({ identity }: (typeof inputs)[number]) => identity !== undefined && identities.has(identity);
  const shared = replaced.files.find(isInput);
  if (!shared) return;

  const path = replaced.path || undefined;
  const refuse = (cause: string, options?: TfDataError["options"]) =>
    new TfDataError("exists", `${path ?? "the target"}: ${cause}, so it is not replaced`, {
      reason: "replaces-input",
      advice: "Write to another path, and then move that",
      options,
      path,
    });
  const option = lossyOption(storage) ?? Object.keys(writerOptions).find((name) => writerOptions[name]);
  if (option)
    throw refuse(`it is the input, and \`${option}\` may leave out or change something`, namedOptions(option));
  if (storage.original) throw refuse("it is the input, of which this is a selection");
  if (!replaced.isFolder && new Set((source as unknown as Dataset).files.map(({ path }) => path)).size > 1) {
    throw refuse("it is one of several input files");
  }
  // A saved dataset's folder may hold files that are not read, such as those of an earlier save.
  const isWholeFolder = isFolder && !isPartOfDataset(source as unknown as Dataset);
  const other = isWholeFolder ? undefined : replaced.files.find((file) => !isInput(file));
  if (other) throw refuse(`it holds the input, and also ${other.path}`);
}

function isPartOfDataset({ warningDetails }: Dataset): boolean {
  return warningDetails.some(({ reason }) => reason === "part-of-dataset");
}

/** Returns an option of `open()` with which the elements may hold less than the files. */
function lossyOption({ input: { options } }: StorageDetails): string | undefined {
  if (options.onDamage === "skip") return "onDamage";
  const declarations = options.otherFeatures === "keep" ? [] : (["features", "featureLists"] as const);
  return (["select", "drop", "rename", "shard", "split", ...declarations] as const).find(
    (name) => options[name] != null,
  );
}
