// Packs an exported folder into one download.
import { ZipWriter } from "zip-writer";

const PART_BYTES = 8 << 20;

/** Collects what is written to `stream` in blobs, which the browser may keep on disk. */
export function blobCollector(): { stream: WritableStream<Uint8Array<ArrayBuffer>>; result: () => Blob } {
  const parts: Blob[] = [];
  let [pending, size] = [[] as Uint8Array<ArrayBuffer>[], 0];
  const write = (bytes: Uint8Array<ArrayBuffer>): void => {
    pending.push(bytes);
    if ((size += bytes.length) < PART_BYTES) return;
    parts.push(new Blob(pending));
    [pending, size] = [[], 0];
  };
  return { stream: new WritableStream({ write }), result: () => new Blob([...parts, ...pending]) };
}

/** Empties `files`, so that little is in memory twice. A large archive, or one of many files, is ZIP64. */
export async function toZip(files: Map<string, Uint8Array>): Promise<Blob> {
  const [zip, collector] = [new ZipWriter(), blobCollector()];
  async function addAll(): Promise<void> {
    for (const name of [...files.keys()].sort()) {
      const readable = new ReadableStream({
        start(controller) {
          controller.enqueue(files.get(name));
          controller.close();
        },
      });
      files.delete(name);
      await zip.addEntry({ name, readable, store: true });
    }
    await zip.finalize();
  }
  await Promise.all([zip.readable.pipeTo(collector.stream), addAll()]);
  return collector.result();
}
