import zlib from "node:zlib";

/** Node's own Brotli starts several times sooner than the portable entries' inflate. One chunk holds a whole module. */
export function decompressInNode(base64: string): Uint8Array<ArrayBuffer> {
  return zlib.brotliDecompressSync(Buffer.from(base64, "base64"), { chunkSize: 1 << 20 }) as Uint8Array<ArrayBuffer>;
}
