// Reads a file from a server that supports ranges. Each range is downloaded completely, so no connection is held while
// the consumer is busy.
import { ignore } from "../../../promises.js";
import type { OpenFile } from "../types.js";
import { type Transfer, withConnection } from "./connections.js";
import { type RemoteFile, download } from "./download.js";

/** After a range of this size, which only a long pass asks for, the next ones are requested before they are needed. */
const LARGE_RANGE_BYTES = 2 << 20;
const RANGES_AHEAD = 2;

export async function readRange(
  remote: RemoteFile,
  start: number,
  end: number,
  transfer: Transfer,
  first?: Response,
): Promise<Uint8Array> {
  const bytes = new Uint8Array(Math.max(0, Math.min(end, remote.size!) - start));
  let filled = 0;
  for await (const chunk of download(remote, start, start + bytes.length, transfer, first)) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}

export function openWithRanges(remote: RemoteFile): OpenFile {
  const controller = new AbortController();
  const ranges: Promise<Uint8Array>[] = [];
  let requestedEnd = 0;
  function requestNext(length: number): void {
    const [start, end] = [requestedEnd, (requestedEnd += length)];
    const origin = remote.client.originOf(remote.url);
    ranges.push(withConnection(origin, controller.signal, (transfer) => readRange(remote, start, end, transfer)));
    ranges[ranges.length - 1].catch(ignore);
  }
  return {
    read(offset, length) {
      if (ranges.length === 0) requestedEnd = offset;
      const wanted = 1 + (length >= LARGE_RANGE_BYTES ? RANGES_AHEAD : 0);
      while (ranges.length === 0 || (ranges.length < wanted && requestedEnd < remote.size!)) requestNext(length);
      return ranges.shift()!;
    },
    close: () => controller.abort(),
  };
}
