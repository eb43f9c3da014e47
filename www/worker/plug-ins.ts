// The library's optional modules. They are large, so each is fetched only when a file needs it.
import type { ContainerFormat, OpenOptions, Problem } from "tfdata-wasm";

/** How a program imports a plug-in. */
export interface PlugIn {
  name: string;
  entry: string;
}

const used = new Map<string, PlugIn>();
let codecs: ContainerFormat[] = [];

const TABLES = (["parquet", "arrow"] as const).map((name) => ({
  name,
  async load() {
    used.set(name, { name, entry: "tfdata-wasm/parquet" });
    return (await import("tfdata-wasm/parquet"))[name];
  },
}));

export const usedPlugIns = (): PlugIn[] => [...used.values()];

/** The engine cannot wait for the codecs of ArrayRecord, so `work` starts again if it turns out to need them. */
export async function withPlugIns<T>(work: (formats: OpenOptions["formats"]) => Promise<T>): Promise<T> {
  try {
    return await work([...codecs, ...TABLES]);
  } catch (thrown) {
    if ((thrown as Problem).reason !== "format-needed") throw thrown;
    codecs = [(await import("tfdata-wasm/array-record")).arrayRecord];
    used.set("arrayRecord", { name: "arrayRecord", entry: "tfdata-wasm/array-record" });
    return work([...codecs, ...TABLES]);
  }
}
