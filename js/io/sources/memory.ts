// Presents bytes in memory as a file.
import { fileChangedError } from "./errors.js";
import type { SourceFile } from "./types.js";

export function bytesFile(bytes: Uint8Array, name: string, path: string): SourceFile {
  const size = bytes.length;
  async function read(offset: number, length: number): Promise<Uint8Array> {
    if (bytes.length !== size) throw fileChangedError(path, "its buffer was transferred or resized");
    return bytes.subarray(offset, offset + length);
  }
  return { kind: "file", name, path, size, open: () => ({ read }) };
}
