// Runs the decoders of `crates/parquet`. src/format/columnar/decoder.rs is the other side.
import type { PlugInTask, TableFormat } from "../dataset/formats.js";
import type { TfDataError } from "../errors.js";
import { Decoder, __wbg_reset_state, initSync } from "../generated/parquet-reader.js";
import { Instance } from "../wasm/instance.js";
import { compiledModule } from "./module.js";

/** Damaged input can make a decoder trap. This instance is its own, so that a file being written outlives that. */
const instance = new Instance({ initSync, reset: __wbg_reset_state }, compiledModule);

const PANIC = "panic: ";

export function startTask(): PlugInTask {
  const decoder = instance.call(() => new Decoder());
  const { generation } = instance;
  // A trap ends all that lived in the memory, and to use such an object would corrupt the new instance.
  const isAlive = () => generation === instance.generation;
  return {
    resume(message) {
      if (!isAlive()) return { code: "io", cause: "damage in another file ended this reading: try it again" };
      try {
        return instance.call(() => decoder.resume(message));
      } catch (thrown) {
        if (isAlive()) throw thrown;
        const { message: trap } = (thrown as TfDataError).cause as Error;
        if (trap.startsWith(PANIC))
          return { code: "malformed", cause: `the data is damaged (${trap.slice(PANIC.length)})` };
        return { code: "limit", cause: "the data is too large or too deeply nested for WebAssembly's memory" };
      }
    },
    free: () => void (isAlive() && instance.call(() => decoder.free())),
  };
}

/**
 * Lets `open()` read Arrow IPC files and streams, and the folders of Hugging Face's `save_to_disk`.
 *
 * @example
 * const dataset = await open("table.arrow", { formats: [arrow] });
 */
export const arrow: TableFormat = { name: "arrow", startTask };
