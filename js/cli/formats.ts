// The plug-ins with which the command opens every dataset.
import type { OpenOptions } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";

/** The module for tables is large, so it is loaded only when a file needs it. */
export const FORMATS: OpenOptions["formats"] = [
  arrayRecord,
  ...(["parquet", "arrow"] as const).map((name) => ({
    name,
    load: async () => (await import("tfdata-wasm/parquet"))[name],
  })),
];
