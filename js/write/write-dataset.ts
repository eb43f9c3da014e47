// `writeDataset` writes any format of the engine's table to a file or a folder, all or nothing.
import type { Rows } from "../dataset/rows.js";
import type { FilePart } from "../dataset/run-job.js";
import { invalidArgument } from "../errors.js";
import { formatOwns } from "../generated/core.js";
import type { Owns } from "../io/destinations/replace.js";
import {
  type FileTarget,
  type FolderSink,
  type FolderTarget,
  type TargetOptions,
  committing,
  nameOf,
  openFile,
  openFolder,
} from "../io/destinations/targets.js";
import { ignore, untilAborted } from "../promises.js";
import { classOf } from "../type-checks.js";
import { describe } from "../values/describe.js";
import { callWasm } from "../wasm/runtime.js";
import { Conversion, inputOf } from "./convert.js";
import { type OutputFormat, checkWriteOptions, outputFormats } from "./format-table.js";
import { checkInPlace } from "./in-place.js";
import type { WriteOptions } from "./options.js";

export interface Written {
  /** The number of elements. */
  count: number;
  /** The number in each split, if the source is an object of splits. */
  splits?: Record<string, number>;
  /** What else the format has to say about the output, if anything. */
  notes?: string[];
}

/**
 * Writes a dataset, or an iterable of elements, in one of the `outputFormats()`. An object of these by split name
 * is written as one dataset if the format has splits, and otherwise as a folder that holds each under its name. They all
 * get one schema, and one numbering of their classes. A single dataset keeps the name of its split, or becomes `train`.
 *
 * @example
 * await writeDataset("parts", dataset.split({ train: 80, test: 20 }), { format: "jsonl" });
 * await writeDataset("data/pets", { train: await open("photos"), test: await open("more-photos") }, { format: "tfds" });
 */
export async function writeDataset(
  target: FileTarget | FolderTarget,
  source: Rows | Record<string, Rows>,
  options: WriteOptions,
): Promise<Written> {
  return writeChecked(target, source, checkWriteOptions(options), options);
}

/** The options must suit the format. */
export async function writeChecked(
  target: FileTarget | FolderTarget,
  source: Rows | Record<string, Rows>,
  format: OutputFormat,
  options: WriteOptions,
): Promise<Written> {
  const names = isIterable(source) || classOf(source) !== "Object" ? undefined : splitNames(source);
  const sources = names
    ? names.map((name) => checkSource((source as Record<string, Rows>)[name], `source.${name}`))
    : [checkSource(source, "source")];
  const inputs = sources.map((rows) => inputOf(rows, options));
  const conversion = await Conversion.start(inputs, options, { splits: names, folder: nameOf(target) }, options.signal);
  // A format that has no splits gets a file or a folder for each.
  const subfolders = format.hasSplits ? undefined : names;
  const notes: string[] = [];
  try {
    const { subfolder } = conversion;
    const owns = subfolders ? ownsSplits(format, subfolders) : ownsFiles(format, conversion);
    const sink =
      names || format.isFolder || options.shards != null
        ? await openFolder(target as FolderTarget, options, owns, subfolder)
        : await openOnlyFile(target as FileTarget, options);
    const counts = await committing(sink, options.signal, async () => {
      for (const rows of sources) await checkInPlace(target, subfolder, rows, options, lossyOptions(rows, options));
      const pathOf = ({ part, path }: FilePart) => (subfolders ? subfolders[part] + (path && `/${path}`) : path);
      return writeParts(conversion, options, sink, pathOf, (note) => notes.push(note));
    });
    const count = counts.reduce((sum, each) => sum + each);
    const splits = names && { splits: Object.fromEntries(names.map((name, part) => [name, counts[part]])) };
    return { count, ...splits, ...(notes.length > 0 && { notes }) };
  } finally {
    conversion.free();
  }
}

export function isIterable(value: unknown): value is Rows {
  return typeof value === "object" && !!value && (Symbol.iterator in value || Symbol.asyncIterator in value);
}

/** `name` is that of the argument. */
export function checkSource(source: unknown, name: string): Rows {
  if (isIterable(source) && !ArrayBuffer.isView(source)) return source;
  const advice = source instanceof Promise ? ": await it first" : "";
  throw invalidArgument(`must be an array, an iterable or a dataset, but is ${describe(source)}${advice}`, name);
}

/** Each name becomes that of a file or a folder, also on a file system that ignores case. */
function splitNames(splits: object): string[] {
  const names = Object.keys(splits);
  if (names.length === 0) throw invalidArgument("is an object with no splits", "source");
  const wrong = names.find((name) => !/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(name));
  if (wrong !== undefined)
    throw invalidArgument(`the name of the split ${JSON.stringify(wrong)} does not suit a file`, "source", {
      reason: "invalid-name",
      advice: "Use letters, digits, underscores, dots and hyphens, and start with neither of the last two",
    });
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length)
    throw invalidArgument("the names of two splits differ only in case", "source", { reason: "invalid-name" });
  return names;
}

/** A saved dataset also replaces a snapshot, so it has the rule of `checkReplaceable` itself. */
function ownsFiles(format: OutputFormat, conversion: Conversion): Owns | undefined {
  if (format.name === "saved-dataset") return undefined;
  return (path, siblings) => owns(format, path, siblings) && conversion.owns(path);
}

function owns({ name, markers }: OutputFormat, path: string, siblings: Set<string>): boolean {
  const isMarked = markers.length === 0 || markers.some((marker) => siblings.has(marker));
  return isMarked && callWasm(() => formatOwns(name, path));
}

/** The splits may have been written in another format, if its files are numbered shards, which nobody makes by hand. */
function ownsSplits(format: OutputFormat, names: string[]): Owns {
  const owners = [format, ...outputFormats().filter(({ maxShards, hasSplits }) => maxShards > 0 && !hasSplits)];
  return (path, siblings) => {
    const [split, ...below] = path.split("/");
    const isOwner = (owner: OutputFormat) => owns(owner, below.join("/"), siblings);
    return names.includes(split) && (below.length === 0 || owners.some(isOwner));
  };
}

async function openOnlyFile(target: FileTarget, options: TargetOptions): Promise<FolderSink> {
  const file = await openFile(target, options);
  return { ...file, append: (_, bytes) => (bytes.length > 0 ? file.append(bytes) : Promise.resolve()) };
}

/** Returns the options with which the output may hold other values than the source. */
function lossyOptions(rows: Rows, options: WriteOptions): Record<string, unknown> {
  const { roundFloats, flatten, plain, features, featureLists, records } = options;
  return { roundFloats, plain, features, featureLists, records: records != null && records !== rows.records, flatten };
}

/** An abort takes effect even if the source or the target hangs. */
async function writeParts(
  conversion: Conversion,
  options: WriteOptions,
  sink: FolderSink,
  pathOf: (part: FilePart) => string,
  onNote: (note: string) => void,
): Promise<number[]> {
  const { signal, onProgress } = options;
  const parts = conversion.run({
    signal,
    onProgress,
    onNote,
    copy: sink.borrows ? doubleBuffer() : undefined,
  });
  try {
    for (;;) {
      const next = await untilAborted(parts.next(), signal);
      if (next.done) return next.value;
      await untilAborted(sink.append(pathOf(next.value), next.value.bytes), signal);
    }
  } finally {
    await untilAborted(parts.return([]), signal).catch(ignore);
  }
}

const MAX_SPARE_BYTES = 1 << 20;

/** Copies into two buffers in turn, because allocating memory for every part costs more than encoding it. */
function doubleBuffer(): (bytes: Uint8Array) => Uint8Array<ArrayBuffer> {
  const buffers = [new Uint8Array(0), new Uint8Array(0)];
  return (bytes) => {
    // An empty part may never reach the target, so it takes no turn.
    if (bytes.length > 0) buffers.reverse();
    if (buffers[0].length < bytes.length)
      buffers[0] = new Uint8Array(bytes.length + Math.min(bytes.length, MAX_SPARE_BYTES));
    buffers[0].set(bytes);
    return buffers[0].subarray(0, bytes.length);
  };
}
