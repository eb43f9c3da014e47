import { strToU8 } from "fflate/browser";
import { decompress } from "fzstd";

/** Undoes the build's base64 and Zstandard. It cannot use `DecompressionStream`, since a first call may not wait. */
export function unpackModule(packed: string): Uint8Array<ArrayBuffer> {
  return decompress(strToU8(atob(packed), true)) as Uint8Array<ArrayBuffer>;
}
