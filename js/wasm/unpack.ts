import { inflateSync, strToU8 } from "fflate/browser";

/** Undoes the build's deflate and base64. It cannot use `DecompressionStream`, since a first call may not wait. */
export function unpackModule(packed: string): Uint8Array<ArrayBuffer> {
  return inflateSync(strToU8(atob(packed), true));
}
