// The jobs that write a dataset to a file for the person to download.
import { downloadZip } from "client-zip";
import {
  type Compression,
  type FileTarget,
  type FolderTarget,
  type OutputFormat,
  type Problem,
  type WriteOptions,
  formatOf,
  outputFormats,
  repair as repairDataset,
  writeDataset,
} from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import type { Input } from "./input.js";
import { openInput } from "./open-input.js";
import { type Report, throttled } from "./report.js";

export interface Download {
  name: string;
  blob: Blob;
  /** The number of problems that were skipped. */
  skipped: number;
}

export interface ExportChoice {
  format: OutputFormat;
  plain?: boolean;
}

const NOTHING_TO_SAVE: Problem = {
  code: "incomplete",
  message: "Nothing could be saved, because no element is intact.",
};

export async function exportAs(input: Input, choice: ExportChoice, report: Report<Download>): Promise<Download> {
  const { format, plain } = choice;
  const dataset = await openInput(input, { onProgress: throttled(report) });
  const options = { format: format.name, plain, formats: await loadPlugIns(format) };
  const { blob } = await toBlob(format, (target) => writeDataset(target, dataset, options));
  const notes = [input.where && "filtered", plain && "plain", format.isFolder && format.name].filter(Boolean);
  return { name: [stem(input), ...notes].join("-") + ending(format), blob, skipped: dataset.problems.length };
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
  const formats = await loadPlugIns(format);
  const { blob, count } = await toBlob(format, (target) => write(target, dataset, { formats }));
  if (count === 0) throw NOTHING_TO_SAVE;
  return { name: `${stem(input)}-repaired${ending(format, compression)}`, blob, skipped: dataset.problems.length };
}

/** They are large, so they are loaded only for a format that needs one. */
async function loadPlugIns({ module }: OutputFormat): Promise<WriteOptions["formats"]> {
  if (!module) return [arrayRecord];
  const plugIns: Record<string, unknown> = await import("tfdata-wasm/parquet");
  return [arrayRecord, plugIns[module] as { name: string }];
}

/** A folder becomes a ZIP archive. A file is collected in blobs, which the browser may keep on disk. */
async function toBlob(
  { isFolder }: OutputFormat,
  write: (target: FileTarget | FolderTarget) => Promise<{ count: number }>,
): Promise<{ blob: Blob; count: number }> {
  const [files, parts] = [new Map<string, Uint8Array>(), [] as Blob[]];
  const { count } = await write(
    isFolder ? files : new WritableStream({ write: (bytes) => void parts.push(new Blob([bytes])) }),
  );
  const entries = [...files.keys()].sort().map((name) => ({ name, input: files.get(name)! }));
  return { blob: isFolder ? await downloadZip(entries).blob() : new Blob(parts), count };
}

function ending({ isFolder, extensions, compressions }: OutputFormat, compression: Compression = "none"): string {
  // A format that is compressed by default does that inside the file.
  const suffix =
    compression === "none" || compressions[0] !== "none" ? "" : compression === "gzip" ? ".gz" : `.${compression}`;
  return isFolder ? ".zip" : `.${extensions[0]}${suffix}`;
}

function stem({ name }: Input): string {
  const endings = [...outputFormats().flatMap(({ extensions }) => extensions), "gz", "zlib", "snappy"];
  return name.replace(new RegExp(`(\\.(${endings.join("|")}))+$`, "i"), "") || "dataset";
}
