import { gunzipSync } from "fflate";
import { nativeGunzip } from "./native-gunzip.js";

/**
 * Decodes a module that the build has inlined as base64 of gzip. `DecompressionStream` cannot be used, because the
 * first call must be synchronous.
 */
export function decompressModule(base64: string): Uint8Array<ArrayBuffer> {
  if (nativeGunzip) return nativeGunzip(base64);
  const text = atob(base64);
  const compressed = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) compressed[index] = text.charCodeAt(index);
  return gunzipSync(compressed) as Uint8Array<ArrayBuffer>;
}
