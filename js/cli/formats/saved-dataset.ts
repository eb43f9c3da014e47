// A folder that `tf.data.Dataset.load` reads.
import { saveDataset } from "tfdata-wasm";
import type { OutputFormat } from "./types.js";

export const savedDataset: OutputFormat = {
  compressions: ["gzip", "zlib", "snappy"],
  supportsShards: true,
  readsTextAs: "saved-dataset",
  isFolder: () => true,
  write: (elements, { path, overwrite, signal }, { outCompression: compression, shards }) =>
    saveDataset(path, elements, { spec: elements.spec, compression, shards, overwrite, signal }),
};
