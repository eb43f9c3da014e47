// Fetches `dataset_info.json`, in which TensorFlow Datasets (TFDS) lists a dataset's splits and their shards.
import { TfDataError } from "../errors.js";
import { tfdsDescription } from "../generated/core.js";
import { readText } from "../io/sources/reader.js";
import type { SourceFile } from "../io/sources/types.js";
import { callWasm } from "../wasm/runtime.js";

export const DATASET_INFO = "dataset_info.json";

/** The file, as the core takes it. */
export interface InfoFile {
  path: string;
  text: string;
}

interface DatasetDescription {
  name: string;
  version: string;
  config: string | null;
  description: string;
  fileFormat: string;
  splits: { name: string; count: number; shardCounts: number[] }[];
}

export async function readInfoFile(file: SourceFile, signal?: AbortSignal): Promise<InfoFile> {
  return { path: file.path, text: await readText(file, signal) };
}

/** Other tools write a file of this name too, and the data beside it can be read without it. */
export async function readInfoFileIfTfds(file: SourceFile, signal?: AbortSignal): Promise<InfoFile | undefined> {
  try {
    const info = await readInfoFile(file, signal);
    return describeDataset(info).splits.length > 0 ? info : undefined;
  } catch (error) {
    if (error instanceof TfDataError && (error.code === "malformed" || error.code === "limit")) return undefined;
    throw error;
  }
}

export function describeDataset(info: InfoFile): DatasetDescription {
  return callWasm(() => tfdsDescription(info) as DatasetDescription);
}
