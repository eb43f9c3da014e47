// Node's own decompressors start several times sooner than the portable entries' inflate.

/** Loading it takes milliseconds, which a program that decompresses nothing should not pay. */
const zlib = () => process.getBuiltinModule("node:zlib");
/** One chunk holds a whole module. */
const OPTIONS = { chunkSize: 8 << 20 };

export function decompressInNode(base64: string): Uint8Array<ArrayBuffer> {
  return zlib().brotliDecompressSync(Buffer.from(base64, "base64"), OPTIONS) as Uint8Array<ArrayBuffer>;
}

export function gunzipInNode(base64: string): Uint8Array<ArrayBuffer> {
  return zlib().gunzipSync(Buffer.from(base64, "base64"), OPTIONS) as Uint8Array<ArrayBuffer>;
}
