// Reads a file from a server that does not support ranges. Every reader has to download the file from its start.
import { blobFile } from "../blob.js";
import { IN_BROWSER } from "../environment.js";
import { singlePassFile } from "../stream.js";
import type { OpenFile, SourceFile } from "../types.js";
import { unlimitedTransfer } from "./connections.js";
import { type RemoteFile, download } from "./download.js";

/** A browser opens six connections to a host. If paused downloads held them all, the next request would hang. */
const MAX_BROWSER_DOWNLOADS = 4;
/** The first response is cancelled if nothing reads it for this long. */
const IDLE_MILLISECONDS = 1000;

let activeDownloads = 0;

/** Returns an `open` function whose readers each send one request, and skip the bytes before their offset. */
export function openWithoutRanges(remote: RemoteFile): SourceFile["open"] {
  let copy: Promise<SourceFile> | undefined;

  /** Frees the connection by downloading the whole file. A browser keeps a large Blob on disk. */
  async function downloadToBlob(): Promise<SourceFile> {
    const parts = [];
    for await (const chunk of download(remote, 0, null, unlimitedTransfer())) {
      parts.push(new Blob([chunk as Uint8Array<ArrayBuffer>]));
    }
    return blobFile(new Blob(parts), "", "");
  }

  function openCopy(): OpenFile {
    let openFile: OpenFile | undefined;
    return {
      async read(offset, length) {
        const file = await (copy ??= downloadToBlob()).catch((thrown) => {
          copy = undefined;
          throw thrown;
        });
        return (openFile ??= file.open(false)).read(offset, Math.max(0, Math.min(length, (file.size ?? 0) - offset)));
      },
      close: () => openFile?.close?.(),
    };
  }

  function openDownload(): OpenFile {
    const controller = new AbortController();
    let chunks: AsyncGenerator<Uint8Array, void> | undefined;
    activeDownloads++;
    return {
      async read(offset) {
        chunks ??= download(remote, offset, null, unlimitedTransfer(controller.signal));
        return (await chunks.next()).value ?? new Uint8Array(0);
      },
      close() {
        activeDownloads--;
        controller.abort();
      },
    };
  }

  return (peek) =>
    copy || (IN_BROWSER && !peek && activeDownloads >= MAX_BROWSER_DOWNLOADS) ? openCopy() : openDownload();
}

/**
 * Like `openWithoutRanges`, but the peeks and the first pass read `response`, which has already begun to arrive. The
 * server then has to produce the file only once. `controller` cancels the response.
 */
export function openWithFirstResponse(
  remote: RemoteFile,
  response: Response,
  controller: AbortController,
): SourceFile["open"] {
  const openAgain = openWithoutRanges(remote);
  const chunks = download(remote, 0, null, unlimitedTransfer(controller.signal), response);
  const reader = { read: () => chunks.next(), cancel: async () => controller.abort() };
  let first: SourceFile | undefined = singlePassFile(() => reader, "", "");
  let activePeeks = 0;
  let timer: ReturnType<typeof setTimeout>;

  function cancelWhenIdle(): void {
    timer = setTimeout(() => {
      first = undefined;
      controller.abort();
    }, IDLE_MILLISECONDS);
    // In Node, the timer must not keep a finished program running.
    (timer as Partial<NodeJS.Timeout>).unref?.();
  }
  cancelWhenIdle();

  return (peek) => {
    if (!first || (activePeeks > 0 && !peek)) return openAgain(peek);
    clearTimeout(timer);
    const { read } = first.open(peek);
    if (!peek) {
      first = undefined;
      return { read, close: () => controller.abort() };
    }
    activePeeks++;
    return {
      read,
      close() {
        if (--activePeeks === 0) cancelWhenIdle();
      },
    };
  };
}
