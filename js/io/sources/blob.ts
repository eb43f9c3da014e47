// Presents a Blob, or a `blob:` or `data:` URL, as a file.
import { ignore } from "../../promises.js";
import { IN_BROWSER } from "./environment.js";
import { fileChangedError, fileError } from "./errors.js";
import type { OpenFile, SourceFile, UrlResolver } from "./types.js";

/** A browser's Blob is streamed after this many bytes. A shorter read is often for one element only. */
const STREAM_AFTER_BYTES = 256 << 10;
const STREAM_BUFFER_BYTES = 1 << 20;

export function blobFile(blob: Blob, name: string, path: string): SourceFile {
  const { size } = blob;
  async function readSlice(offset: number, length: number): Promise<Uint8Array> {
    const reading = blob.slice(offset, offset + length).arrayBuffer();
    const bytes = new Uint8Array(await reading.catch<never>((thrown) => Promise.reject(readingError(thrown, path))));
    if (bytes.length !== length) throw fileChangedError(path, `it no longer has ${size} bytes`);
    return bytes;
  }
  // Each call of a handle's `getFile` gives a new object.
  const identity = "lastModified" in blob ? `${(blob as File).name} ${(blob as File).lastModified} ${size}` : blob;
  const file = { kind: "file", name, path, identity, size } as const;
  if (IN_BROWSER) return { ...file, open: () => openAsStream(blob, readSlice) };
  return { ...file, readAhead: 1, open: () => ({ read: readSlice }) };
}

/** A picked file can be read only while it stays as it was. Chromium's own message then blames the permissions. */
function readingError(thrown: unknown, path: string): unknown {
  const hasChanged = ["NotReadableError", "NotFoundError"].includes((thrown as Error | undefined)?.name ?? "");
  return hasChanged ? fileChangedError(path, "it was written to, moved or deleted") : thrown;
}

/** A browser keeps a Blob in another process, from which one stream arrives faster than a series of slices. */
function openAsStream(blob: Blob, readSlice: OpenFile["read"]): OpenFile {
  let start: number | undefined;
  let stream: ReadableStreamBYOBReader | undefined;
  let streamFailed = false;
  let buffer: ArrayBuffer | undefined;

  async function readStream(offset: number): Promise<Uint8Array | undefined> {
    stream ??= blob.slice(offset).stream().getReader({ mode: "byob" });
    const { value } = await stream.read(new Uint8Array(buffer ?? new ArrayBuffer(STREAM_BUFFER_BYTES)));
    buffer = value?.buffer;
    return value;
  }

  return {
    async read(offset, length) {
      start ??= offset;
      if (!streamFailed && offset - start >= STREAM_AFTER_BYTES) {
        const bytes = await readStream(offset).catch(ignore);
        if (bytes?.length) return bytes;
        // A stream fails without giving the cause, and some browsers cannot read one into a buffer. Reading a slice
        // either reports the cause or succeeds.
        streamFailed = true;
      }
      return readSlice(offset, length);
    },
    close: () => void stream?.cancel().catch(ignore),
  };
}

/** Resolves a `blob:` or `data:` URL, whose bytes are already on this machine. */
export const resolveBlobUrl: UrlResolver = async (url, { signal }) => {
  const response = await fetch(url, { signal }).catch(() => {
    const problem = url.protocol === "blob:" ? "has been revoked, or belongs to another page" : "is malformed";
    throw fileError("io", "", `this ${url.protocol} URL ${problem}`);
  });
  return blobFile(await response.blob(), "", "");
};
