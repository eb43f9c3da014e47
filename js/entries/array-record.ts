// The entry point for ArrayRecord files. It has its own WebAssembly module, with the hash and the codecs.
import { ArrayRecordFile } from "../array-record/container.js";
import type { ContainerFormat } from "../dataset/formats.js";

/** Lets `open()` read ArrayRecord files, as in `open(source, { formats: [arrayRecord] })`. */
export const arrayRecord: ContainerFormat = {
  name: "array-record",
  open: ({ size }, recordLimit) => new ArrayRecordFile(size, recordLimit),
};
