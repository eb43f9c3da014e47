// A dataset may be written over its own files only if the new files hold all that the old ones did.
import { engineOf } from "../dataset/engine-dataset.js";
import type { AnyOpenOptions } from "../dataset/options.js";
import { TfDataError, namedOptions } from "../errors.js";
import { filesAt } from "../io/destinations/replace.js";
import type { FileTarget, FolderTarget, TargetOptions } from "../io/destinations/targets.js";

/**
 * Rejects if the target, or the `subfolder` of it that is written, holds files of the dataset `source`, and replacing them could lose something.
 * `writerOptions` are the options of the writer that can change a value.
 */
export async function checkInPlace(
  target: FileTarget | FolderTarget,
  subfolder: string | undefined,
  source: unknown,
  { overwrite }: TargetOptions,
  writerOptions: Record<string, unknown> = {},
): Promise<void> {
  const dataset = engineOf(source);
  if (!overwrite || !dataset) return;
  const { files, options, description } = dataset.source;
  const inputs = files.all;
  const identities = new Set(inputs.map(({ identity }) => identity));
  const replaced = await filesAt(target, subfolder);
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
  const option = lossyOption(options) ?? Object.keys(writerOptions).find((name) => writerOptions[name]);
  if (option)
    throw refuse(`it is the input, and \`${option}\` may leave out or change something`, namedOptions(option));
  if (dataset.isSelection) throw refuse("it is the input, of which this is a selection");
  if (!replaced.isFolder && new Set(description.files.map((id) => files.describe(id).path)).size > 1) {
    throw refuse("it is one of several input files");
  }
  // A saved dataset's folder may hold files that are not read, such as those of an earlier save.
  const isPart = dataset.diagnostics.warningDetails.some(({ reason }) => reason === "part-of-dataset");
  const isWholeFolder = files.isFolder && !isPart;
  const other = isWholeFolder ? undefined : replaced.files.find((file) => !isInput(file));
  if (other) throw refuse(`it holds the input, and also ${other.path}`);
}

/** Returns an option of `open()` with which the elements may hold less than the files. */
function lossyOption(options: AnyOpenOptions): string | undefined {
  if (options.onDamage === "skip") return "onDamage";
  if (options.records === "scalars") return "records";
  const declarations = options.otherFeatures === "keep" ? [] : (["features", "featureLists"] as const);
  return (["select", "drop", "rename", "shard", "split", ...declarations] as const).find(
    (name) => options[name] != null,
  );
}
