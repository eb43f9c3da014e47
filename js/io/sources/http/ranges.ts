// Reads a file from a server that supports ranges. Each range is downloaded completely, so no connection is held while
// the consumer is busy.
import { ignore } from "../../../promises.js";
import type { OpenFile } from "../types.js";
import { type RemoteFile, download } from "./download.js";

/** The most ranges that all the datasets of a program download at once. Small servers drop more than a browser's six. */
const MAX_CONNECTIONS = 6;
/** After a range of this size, which only a long pass asks for, the next ones are requested before they are needed. */
const LARGE_RANGE_BYTES = 2 << 20;
const RANGES_AHEAD = 2;

let activeConnections = 0;
const waiting: (() => void)[] = [];

export async function withConnection<Result>(use: () => Promise<Result>): Promise<Result> {
  if (activeConnections < MAX_CONNECTIONS) activeConnections++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await use();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else activeConnections--;
  }
}

export async function readRange(
  remote: RemoteFile,
  start: number,
  end: number,
  signal: AbortSignal,
  first?: Response,
): Promise<Uint8Array> {
  const bytes = new Uint8Array(Math.max(0, Math.min(end, remote.size!) - start));
  let filled = 0;
  for await (const chunk of download(remote, start, start + bytes.length, signal, first)) {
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
    ranges.push(withConnection(() => readRange(remote, start, end, controller.signal)));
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
