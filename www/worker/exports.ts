// The jobs that write a dataset to a file for the person to download.
import { downloadZip } from "client-zip";
import { type Dataset, type Problem, exportDataset, saveDataset, toTfRecord } from "tfdata-wasm";
import type { Input } from "./input.js";
import { openInput } from "./open-input.js";
import { type Report, throttled } from "./report.js";

export interface Download {
  name: string;
  blob: Blob;
  /** The number of problems that were skipped. */
  skipped: number;
}

const NOTHING_TO_SAVE: Problem = {
  code: "incomplete",
  message: "Nothing could be saved, because no element is intact.",
};

/** Each format's extension and writer. The large ones are loaded only when they are asked for. */
const FORMATS = {
  parquet: [".parquet", async (dataset) => (await import("tfdata-wasm/parquet")).toParquet(dataset)],
  plain: ["-plain.jsonl", (dataset) => exportDataset(dataset, { plain: true })],
  jsonl: [".jsonl", (dataset) => exportDataset(dataset)],
  csv: [".csv", (dataset) => exportDataset(dataset, { format: "csv" })],
  tfrecord: [".tfrecord", (dataset) => toTfRecord(dataset)],
  pictures: ["-pictures.zip", (dataset) => downloadZip(pictureFiles(dataset)).body!],
} satisfies Record<string, [string, (dataset: Dataset) => ReadableStream | Promise<ReadableStream>]>;

export type ExportFormat = keyof typeof FORMATS;

export async function exportAs(input: Input, format: ExportFormat, report: Report<Download>): Promise<Download> {
  const dataset = await openInput(input, { onProgress: throttled(report) });
  const [ending, write] = FORMATS[format];
  const blob = await toBlob(await write(dataset));
  return {
    name: `${stem(input.name)}${input.where ? "-filtered" : ""}${ending}`,
    blob,
    skipped: dataset.problems.length,
  };
}

/** `Response.blob()` would replace the stream's error with "Failed to fetch". */
async function toBlob(stream: ReadableStream<Uint8Array>): Promise<Blob> {
  let failure: unknown;
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const piped = stream.pipeTo(writable).catch((thrown) => (failure = thrown));
  return new Response(readable)
    .blob()
    .catch(async (thrown) => (await piped, Promise.reject((failure ?? thrown) as Error)));
}

async function* pictureFiles(dataset: Dataset): AsyncGenerator<{ name: string; input: Uint8Array | Blob }> {
  const { toPictures } = await import("tfdata-wasm/pictures");
  const metadata: BlobPart[] = [];
  let metadataName = "";
  for await (const { name, bytes } of toPictures(dataset)) {
    if (name.startsWith("metadata.")) {
      metadataName = name;
      metadata.push(bytes as BlobPart);
    } else yield { name, input: bytes };
  }
  yield { name: metadataName, input: new Blob(metadata) };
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
