// The formats that `convert` writes. To add one, implement `OutputFormat` in this folder and list it here.
import { npy } from "./npy.js";
import { parquet } from "./parquet.js";
import { pictures } from "./pictures.js";
import { savedDataset } from "./saved-dataset.js";
import { csv, jsonLines } from "./text.js";
import { tfRecord } from "./tfrecord.js";
import type { OutputFormat } from "./types.js";

export const OUTPUT_FORMATS: Record<string, OutputFormat> = {
  "saved-dataset": savedDataset,
  tfrecord: tfRecord,
  jsonl: jsonLines,
  csv,
  npy,
  parquet,
  pictures,
};
