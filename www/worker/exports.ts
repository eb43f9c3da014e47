// The jobs that write a dataset to a file for the person to download.
import {
  type Compression,
  type DType,
  type Dataset,
  type FileTarget,
  type FolderTarget,
  type NamedOption,
  type OpenOptions,
  type OutputFormat,
  type Problem,
  type Written,
  formatOf,
  outputFormats,
  repair as repairDataset,
  writeDataset,
} from "tfdata-wasm";
import type { Input } from "./input.js";
import { openInput } from "./open-input.js";
import { withPlugIns } from "./plug-ins.js";
import { type Report, throttled } from "./report.js";
import { blobCollector, toZip } from "./zip.js";

export interface Download extends Written {
  name: string;
  blob: Blob;
  /** What was skipped. */
  problems: Problem[];
}

export interface ExportRequest {
  format: OutputFormat;
  plain?: boolean;
  where?: string;
  /** The splits to write together, in place of the one that is open. */
  splits?: string[];
  /** Whether the records can be copied without being decoded. */
  hasRecords: boolean;
  /** The options with which the person has accepted a loss. The `key` of `drop` is the field. */
  accepted: Omit<NamedOption, "text">[];
}

type Write = (target: FileTarget | FolderTarget, formats: OpenOptions["formats"]) => Promise<Written>;

const NOTHING_TO_SAVE: Problem = {
  code: "incomplete",
  message: "Nothing could be saved, because no element is intact.",
};

/** It refuses what `tfdata convert` refuses. */
export async function exportAs(input: Input, request: ExportRequest, report: Report<Download>): Promise<Download> {
  const { format, plain, where, splits, hasRecords, accepted } = request;
  const named = (name: string) => accepted.filter((option) => option.name === name);
  const accepts = (name: string) => named(name).length > 0;
  const drop = named("drop").map(({ key }) => key as string);
  // Like `--features`, these apply both to the columns of text and to the features that are written.
  const dtypes = Object.fromEntries(named("features").map(({ key, value }) => [key, value as DType]));
  // As bytes, records that are of another kind, or that do not fit a declaration, are copied too.
  const copies =
    hasRecords && format.options.includes("records") && !where && drop.length === 0 && !accepts("features");
  const reading: OpenOptions = {
    onDamage: accepts("onDamage") ? "skip" : "throw",
    dtypes,
    onProgress: throttled(report),
    ...(copies && { records: "bytes" }),
  };
  const datasets: Dataset[] = [];
  for (const split of splits ?? [input.split]) {
    const whole = await openInput({ ...input, split }, reading);
    const matches = where ? whole.filter(where) : whole;
    datasets.push(drop.length > 0 ? matches.project({ drop }) : matches);
  }
  const source = splits ? Object.fromEntries(splits.map((split, at) => [split, datasets[at]])) : datasets[0];
  const writing = {
    format: format.name,
    plain,
    roundFloats: accepts("roundFloats"),
    flatten: accepts("flatten"),
    ...(accepts("features") && format.options.includes("features") && { features: dtypes }),
  };
  const written = await toBlob(format, (target, formats) => writeDataset(target, source, { ...writing, formats }));
  const marks = [!splits && input.split, where && "filtered", plain && "plain", format.isFolder && format.name];
  const problems = datasets.flatMap(({ problems }) => problems);
  return { ...written, name: fileName(input, marks) + ending(format), problems };
}

export function repair(input: Input, report: Report<Download>): Promise<Download> {
  return copy(input, report, repairDataset);
}

/** Unlike a repair, this also leaves out the intact records that are not of the chosen kind. */
export function copyReadable(input: Input, report: Report<Download>): Promise<Download> {
  return copy(input, report, (target, dataset, options) => {
    const { format, compression } = formatOf(dataset);
    return writeDataset(target, dataset, { ...options, format: format.name, compression });
  });
}

async function copy(input: Input, report: Report<Download>, write: typeof repairDataset): Promise<Download> {
  const dataset = await openInput(input, { onProgress: throttled(report) });
  const { format, compression } = formatOf(dataset);
  const written = await toBlob(format, (target, formats) => write(target, dataset, { formats }));
  if (written.count === 0) throw NOTHING_TO_SAVE;
  const name = fileName(input, [input.split, "repaired"]) + ending(format, compression);
  return { ...written, name, problems: [...dataset.problems] };
}

/** A folder becomes a ZIP archive. */
function toBlob({ isFolder }: OutputFormat, write: Write): Promise<Written & { blob: Blob }> {
  return withPlugIns(async (formats) => {
    const [files, file] = [new Map<string, Uint8Array>(), blobCollector()];
    const written = await write(isFolder ? files : file.stream, formats);
    return { ...written, blob: isFolder ? await toZip(files) : file.result() };
  });
}

function ending({ isFolder, extensions, compressions }: OutputFormat, compression: Compression = "none"): string {
  // A format that is compressed by default does that inside the file.
  const suffix =
    compression === "none" || compressions[0] !== "none" ? "" : compression === "gzip" ? ".gz" : `.${compression}`;
  return isFolder ? ".zip" : `.${extensions[0]}${suffix}`;
}

/** Returns the input's name, without its folder, its wildcard and its extensions, and followed by the marks. */
function fileName({ name }: Input, marks: (string | false | undefined)[]): string {
  const endings = [...outputFormats().flatMap(({ extensions }) => extensions), "gz", "zlib", "snappy"];
  const start = name.replace(/^.*\/|[-_.]*\*[^/]*$/g, "");
  const stem = start.replace(new RegExp(`(\\.(${endings.join("|")}))+$`, "i"), "") || "dataset";
  return [stem, ...marks].filter(Boolean).join("-");
}
