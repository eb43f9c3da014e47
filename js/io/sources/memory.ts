// Bytes as a file.
import { changedError, guarded } from "./readers.js";
import type { SourceFile } from "./types.js";

/** The name of a value's class. Unlike `instanceof`, it holds for values from another frame or realm. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** A view of the bytes in any view or buffer; `undefined` for anything else. */
export function viewOfBytes(value: unknown): Uint8Array | undefined {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !classOf(value).endsWith("ArrayBuffer")) return undefined;
  const { byteLength } = value as ArrayBuffer;
  // A transferred buffer is empty, and takes no new view.
  if (byteLength === 0) return new Uint8Array(0);
  return isView ? new Uint8Array(value.buffer, value.byteOffset, byteLength) : new Uint8Array(value as ArrayBuffer);
}

export function isBlob(value: unknown): value is Blob {
  return classOf(value) === "Blob" || classOf(value) === "File";
}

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
