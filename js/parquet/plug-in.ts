// Runs `crates/parquet`, which converts the engine's Arrow streams to Parquet files.
import type { TableFormat } from "../dataset/formats.js";
import { TfDataError } from "../errors.js";
import { ParquetFile, __wbg_reset_state, initSync } from "../generated/parquet.js";
import { Instance } from "../wasm/instance.js";
import type { OutputPlugIn } from "../write/options.js";
import { compiledModule } from "./module.js";
import { startTask } from "./reader.js";

const instance = new Instance({ initSync, reset: __wbg_reset_state }, compiledModule);

/**
 * Lets `open()` read Parquet, and `writeDataset` write it.
 *
 * @example
 * const dataset = await open("table.parquet", { formats: [parquet] });
 * await writeDataset("cats.parquet", dataset.filter("label == 3"), { format: "parquet", formats: [parquet] });
 */
export const parquet: OutputPlugIn & TableFormat = {
  name: "parquet",
  startTask,
  createFile(compression) {
    const file = instance.call(() => new ParquetFile(compression !== "none"));
    const { generation } = instance;
    // A trap ends all that lived in the memory, and to use such an object would corrupt the new instance.
    const isAlive = () => generation === instance.generation;
    return {
      write(bytes, isLast) {
        if (!isAlive()) throw new TfDataError("internal", "a fault in another call ended this one: try it again");
        const encoded = instance.call(() => file.write(bytes, isLast));
        if (encoded) return encoded as Uint8Array<ArrayBuffer>;
        throw new TfDataError("limit", "an element is too large to be encoded as Parquet in WebAssembly's memory", {
          reason: "out-of-memory",
          advice: "Write Arrow instead",
        });
      },
      free: () => void (isAlive() && instance.call(() => file.free())),
    };
  },
};
