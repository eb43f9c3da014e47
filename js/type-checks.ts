// Identifies the values that callers pass, including values from another frame or realm, where `instanceof` fails.

/** Returns the name of a value's class, such as `Map` or `Uint8Array`. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** Returns a view of the bytes in any typed array, `DataView` or buffer, and `undefined` for any other value. */
export function viewOfBytes(value: unknown): Uint8Array | undefined {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !classOf(value).endsWith("ArrayBuffer")) return undefined;
  const { byteLength } = value as ArrayBuffer;
  // A buffer that has been transferred is empty, and creating a view of it would throw.
  if (byteLength === 0) return new Uint8Array(0);
  return isView ? new Uint8Array(value.buffer, value.byteOffset, byteLength) : new Uint8Array(value as ArrayBuffer);
}

export function isBlob(value: unknown): value is Blob {
  return classOf(value) === "Blob" || classOf(value) === "File";
}
