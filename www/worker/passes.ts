// The jobs that read a whole dataset. Each opens it anew, in a worker of its own.
import { downloadZip } from "client-zip";
import {
  type DetailedSummary,
  type FieldSummary,
  type Problem,
  type Verification,
  detailedSummary,
  exportDataset,
  loaderCode,
  saveDataset,
  toTfRecord,
} from "tfdata-wasm";
import { type Distribution, distributionCollectors } from "./distribution.js";
import { type Input, insideFolder } from "./input.js";
import { openInput } from "./open-input.js";
import { type Report, throttled } from "./report.js";

export type Statistics = DetailedSummary<Distribution>;

export interface Download {
  name: string;
  blob: Blob;
  /** The number of problems that were skipped. */
  skipped: number;
}

const FIRST_RECORDS = 1000;
const NOTHING_TO_SAVE: Problem = {
  code: "incomplete",
  message: "Nothing could be saved, because no element is intact.",
};

export async function verify(input: Input, report: Report<Verification>): Promise<Verification> {
  return (await openInput(input)).verify({ onProgress: throttled(report) });
}

export async function findFeatures(input: Input, report: Report<FieldSummary[]>): Promise<FieldSummary[]> {
  return (await (await openInput(input)).summary({ onProgress: throttled(report) })).fields;
}

export async function statistics(input: Input, report: Report<Statistics>): Promise<Statistics> {
  let partial: () => Statistics;
  const reportSometimes = throttled(report, () => partial());
  const dataset = await openInput(input);
  return detailedSummary(dataset, {
    createCollector: distributionCollectors(dataset.classNames),
    onProgress(progress, partialSummary) {
      partial = partialSummary;
      reportSometimes(progress);
    },
  });
}

/** Features can vary, so the final code needs every record; code that suits the first ones is reported meanwhile. */
export async function pythonCode(input: Input, report: Report<string>): Promise<string> {
  let dataset = await openInput(input);
  // The contents of a folder were dropped without the folder, so the code needs a name for it.
  if (!dataset.records && !dataset.location && input.layout === "folder")
    dataset = await openInput(insideFolder(input, "dataset"));
  const summary = dataset.records ? await dataset.summary({ limit: FIRST_RECORDS }) : undefined;
  const early = summary && (await loaderCode(dataset, { summary }));
  return loaderCode(dataset, { onProgress: throttled(report, () => early) });
}

export async function exportAs(input: Input, format: "jsonl" | "csv", report: Report<Download>): Promise<Download> {
  const dataset = await openInput(input, { onProgress: throttled(report) });
  const blob = await new Response(exportDataset(dataset, { format })).blob();
  return { name: `${stem(input.name)}.${format}`, blob, skipped: dataset.problems.length };
}

/** Writes the intact elements in the same compression, as a TFRecord file or as a saved dataset in a ZIP archive. */
export async function repair(input: Input, report: Report<Download>): Promise<Download> {
  const dataset = await openInput(input, { onProgress: throttled(report) });
  // A TFRecord file cannot have the compressions of an ArrayRecord file.
  const compression = dataset.compression === "zstd" || dataset.compression === "brotli" ? "none" : dataset.compression;
  const name = `${stem(input.name)}-repaired`;
  const { problems, count } = await dataset.verify();
  if (count === 0) throw NOTHING_TO_SAVE;
  if (dataset.records) {
    // Records are copied byte for byte, unless some have valid checksums and yet do not parse.
    const mustParse = problems.some(({ code }) => code === "malformed" || code === "mismatch");
    const records = mustParse ? dataset : await openInput(input, { records: "bytes", onProgress: throttled(report) });
    const blob = await new Response(toTfRecord(records, { compression })).blob();
    const suffix = { none: "", gzip: ".gz", zlib: ".zlib", snappy: ".snappy" }[compression];
    return { name: `${name}.tfrecord${suffix}`, blob, skipped: problems.length };
  }
  const files = new Map<string, Uint8Array>();
  await saveDataset(files, dataset, { compression });
  const blob = await downloadZip(Array.from(files, ([path, input]) => ({ name: `${name}/${path}`, input }))).blob();
  return { name: `${name}.zip`, blob, skipped: dataset.problems.length };
}

const stem = (name: string): string => name.replace(/(\.(tfrecords?|gz|zlib|snappy))+$/i, "") || "dataset";
