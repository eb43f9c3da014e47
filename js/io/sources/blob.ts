// A Blob as a file.
import { ignore } from "../../promises.js";
import { IN_BROWSER, NO_BYTES, changedError, guarded, inPieces, readingAhead } from "./readers.js";
import type { ByteReader, SourceFile } from "./types.js";

/** Less than this may be all that is wanted: one element, or one turn among many shards. */
const SLICED_BYTES = 256 << 10;
const PIECE_BYTES = 1 << 20;

export function blobFile(blob: Blob, name: string, path: string): SourceFile {
  const open: SourceFile["open"] = (offset, { signal }) => guarded(blobReader(blob, path, offset), path, signal);
  return { kind: "file", name, path, size: blob.size, open };
}

function blobReader(blob: Blob, path: string, offset: number): ByteReader {
  const { size } = blob;
  async function sliceAt(position: number, length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(await blob.slice(position, position + length).arrayBuffer());
    if (bytes.length !== length) throw changedError(path, `it no longer has ${size} bytes`);
    return bytes;
  }
  // A browser keeps a Blob in another process, and sends a stream of it twice as fast as slices. Node's Blob is near,
  // and its stream slow.
  if (!IN_BROWSER) return { read: readingAhead(sliceAt, offset, size), close: () => Promise.resolve() };

  let position = offset;
  let stream: ReadableStreamBYOBReader | undefined;
  let streamFailed = false;
  let buffer: ArrayBuffer | undefined;

  async function streamed(): Promise<Uint8Array | undefined> {
    stream ??= blob.slice(position).stream().getReader({ mode: "byob" });
    const { value } = await stream.read(new Uint8Array(buffer ?? new ArrayBuffer(PIECE_BYTES)));
    buffer = value?.buffer;
    return value;
  }

  async function next(length: number): Promise<Uint8Array> {
    if (!streamFailed && position - offset >= SLICED_BYTES) {
      const bytes = await streamed().catch(ignore);
      if (bytes?.length) return bytes;
      // A stream fails with no word of why, and some browsers cannot read one into a buffer. A slice tells, or goes on.
      streamFailed = true;
    }
    return sliceAt(position, Math.min(length, size - position));
  }

  return {
    read: inPieces(async (length) => {
      if (position >= size) return NO_BYTES;
      const bytes = await next(length);
      position += bytes.length;
      return bytes;
    }),
    close() {
      stream?.cancel().catch(ignore);
      return Promise.resolve();
    },
  };
}
