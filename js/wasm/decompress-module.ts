import { strToU8 } from "fflate/browser";
import { decompress } from "fzstd";

/** Decodes the inlined module. It cannot use `DecompressionStream`, because the first call must be synchronous. */
export function decompressModule(base64: string): Uint8Array<ArrayBuffer> {
  return decompress(strToU8(atob(base64), true)) as Uint8Array<ArrayBuffer>;
}
