// Bytes as a file.
import { changedError, guarded } from "./readers.js";
import type { SourceFile } from "./types.js";

export function bytesFile(bytes: Uint8Array, name: string, path: string): SourceFile {
  const size = bytes.length;
  return {
    kind: "file",
    name,
    path,
    size,
    open(offset, { signal }) {
      const read = (length: number) => {
        if (bytes.length !== size) throw changedError(path, "its buffer was transferred or resized");
        return Promise.resolve(bytes.subarray(offset, (offset += length)));
      };
      return guarded({ read, close: () => Promise.resolve() }, path, signal);
    },
  };
}
