// The entry point for ArrayRecord files. It has its own WebAssembly module, with the codecs that their chunks use.
import type { ContainerFormat } from "../dataset/formats.js";
import { embeddedModule } from "../generated/array-record-bytes.js";
import { __wbg_reset_state, compress, decompress, initSync, reserve } from "../generated/array-record.js";
import { Instance } from "../wasm/instance.js";

const instance = new Instance({ initSync, reset: __wbg_reset_state }, embeddedModule);

/**
 * Lets `open()` read ArrayRecord files, and `writeDataset` write them with zstd.
 *
 * @example
 * const dataset = await open("train.array_record", { formats: [arrayRecord] });
 * await writeDataset("copy", dataset, { format: "array-record", formats: [arrayRecord], shards: 4 });
 */
export const arrayRecord: ContainerFormat = {
  name: "array-record",
  decompress: (codec, input, output) =>
    instance.call(() => {
      const start = reserve(input.length + output.length);
      if (start === 0) return undefined;
      instance.bytes().set(input, start);
      if (!decompress(codec, input.length, output.length)) return false;
      output.set(instance.bytes().subarray(start + input.length, start + input.length + output.length));
      return true;
    }),
  compressZstd: (input, output) =>
    instance.call(() => {
      const start = reserve(input.length + output.length);
      if (start === 0) return undefined;
      instance.bytes().set(input, start);
      const length = compress(input.length, output.length);
      output.set(instance.bytes().subarray(start + input.length, start + input.length + length));
      return length || undefined;
    }),
};
