// Finds the reasons why TensorFlow cannot read a dataset's files, and the command that makes a copy that it can read.
import type { Compression, Dataset } from "../dataset/types.js";
import { localPaths } from "./paths.js";
import { escapeText } from "./python.js";
import type { FileStorage, Storage } from "./storage.js";

export interface Copy {
  comment: string[];
  path: string;
  compression: Compression;
}

/** With more files than this, the command names their folder or pattern. */
const MAX_LISTED_FILES = 3;

/** Returns `undefined` if TensorFlow can read the files as they are. */
export function neededCopy(dataset: Dataset<unknown>, { files, damage, format, split }: Storage): Copy | undefined {
  const unreadable = files.map((file) => whyUnreadable(dataset, file)).find(Boolean);
  if (!unreadable && damage.length === 0) return undefined;
  const isRecords = dataset.records !== null;
  const path = isRecords ? "copy.tfrecord" : "copy";
  const command = [unreadable ? "convert" : "repair", ...inputPaths(dataset).map(shellWord), path];
  if (split) command.push(`--split ${shellWord(split)}`);
  if (unreadable) command.push(`--to ${isRecords ? "tfrecord" : "saved-dataset"}`);
  if (unreadable && damage.length > 0) command.push("--skip-damage");
  // Without this flag records are copied as bytes, including those that do not parse.
  if (typeof dataset.records === "string" && damage.some(({ code }) => code === "malformed")) {
    command.push(`--records ${dataset.records}`);
  }
  const cause = unreadable ?? `the data is damaged (${damage[0].code})`;
  return {
    comment: [
      `# TensorFlow cannot read this dataset, because ${cause}.`,
      "# First make a copy that it can read:",
      `#   tfdata ${command.join(" ")}`,
    ],
    path,
    compression: unreadable || format === "array-record" ? "none" : (dataset.compression as Compression),
  };
}

function whyUnreadable({ records }: Dataset<unknown>, file: FileStorage): string | undefined {
  if (file.severalZlibStreams) return "a file has several zlib streams";
  if (file.emptyFirstGzipMember) return "a gzip file starts with an empty member";
  // The reader of a snapshot's chunks has a larger buffer, so folders are read with that.
  if (file.largeSnappyBlock && records) return "a snappy block holds more than 256 KiB";
  return undefined;
}

function inputPaths({ kind, location, files }: Dataset<unknown>): string[] {
  if (kind === "tfds") return localPaths([{ path: location || ".", size: null }], "").paths;
  if (kind !== "tfrecord" && kind !== "array-record") return [location || "."];
  const { paths, remark } = localPaths(files, "data.tfrecord");
  const locationNamesAll = location !== "" && remark.length === 0 && !paths.includes(location);
  return locationNamesAll && paths.length > MAX_LISTED_FILES ? [location] : paths;
}

/** Quotes a path for a shell. Invisible characters are escaped, because a line break would end the comment. */
function shellWord(text: string): string {
  const path = text.startsWith("-") ? `./${text}` : text;
  if (/^[\w./@%+=:,-]+$/.test(path)) return path;
  const escaped = escapeText(path, "'");
  return escaped === path ? `'${path}'` : `$'${escaped}'`;
}
