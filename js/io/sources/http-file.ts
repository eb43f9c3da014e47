// A file on a server, read in ranges where the server has them, and as one stream where it has not.
import { blobFile } from "./blob.js";
import { type Remote, download } from "./http-download.js";
import { IN_BROWSER, guarded, readingAhead } from "./readers.js";
import { streamFile } from "./stream.js";
import type { ByteReader, ReadOptions, SourceFile } from "./types.js";

type Open = SourceFile["open"];

/** Once reading proves sequential, a range grows to this many reads, so that round trips count for little. */
const RANGE_GROWTH = 4;
/** A browser opens six connections to a host. Were all held by streams that wait their turn, the next would hang. */
const MAX_BROWSER_STREAMS = 4;
/** How long the first response waits for a pass before it is let go. */
const IDLE_MILLISECONDS = 1000;

/** Every range is bounded and read whole, so no connection is held while the caller is busy. */
export function openInRanges(remote: Remote, size: number): Open {
  return (offset, { signal, peek }) => {
    const closing = new AbortController();
    const readAt = async (position: number, length: number) => {
      const bytes = new Uint8Array(length);
      let filled = 0;
      for await (const piece of download(remote, position, position + length, closing.signal)) {
        bytes.set(piece, filled);
        filled += piece.length;
      }
      return bytes;
    };
    const read = readingAhead(readAt, offset, size, peek ? 1 : RANGE_GROWTH);
    return guarded({ read, close: () => Promise.resolve(closing.abort()) }, remote.url, signal);
  };
}

/** A response that is under way, and the means to end it. */
export interface Begun {
  response: Response;
  closing: AbortController;
}

function oneStream(remote: Remote, offset: number, begun?: Begun): SourceFile {
  const closing = begun?.closing ?? new AbortController();
  const chunks = download(remote, offset, null, closing.signal, begun?.response);
  return streamFile(() => Object.assign(chunks, { destroy: () => closing.abort() }), "", remote.url);
}

function onClose(reader: ByteReader, action: () => void): ByteReader {
  let pending: typeof action | undefined = action;
  return {
    read: (length) => reader.read(length),
    close() {
      pending?.();
      pending = undefined;
      return reader.close();
    },
  };
}

let openStreams = 0;

/** Each reader asks for the file anew, and passes over what lies before its offset. */
export function openAsStreams(remote: Remote): Open {
  let stored: Promise<SourceFile> | undefined;

  /** A browser keeps a large Blob on disk. */
  async function store(): Promise<SourceFile> {
    const parts = [];
    for await (const piece of download(remote, 0, null, new AbortController().signal)) {
      parts.push(new Blob([piece as Uint8Array<ArrayBuffer>]));
    }
    return blobFile(new Blob(parts), "", remote.url);
  }

  function openStored(offset: number, options: ReadOptions): ByteReader {
    let reader: ByteReader | undefined;
    const read = async (length: number) => {
      const file = await (stored ??= store()).catch((thrown: Error) => {
        stored = undefined;
        throw thrown;
      });
      return (reader ??= file.open(offset, options)).read(length);
    };
    return guarded({ read, close: async () => reader?.close() }, remote.url, options.signal);
  }

  return (offset, options) => {
    const crowded = openStreams >= MAX_BROWSER_STREAMS && IN_BROWSER && !options.peek;
    if (stored || crowded) return openStored(offset, options);
    openStreams++;
    return onClose(oneStream(remote, offset).open(0, { signal: options.signal }), () => openStreams--);
  };
}

/** Serves the peeks and the first pass from the response that showed the server to have no ranges. */
export function openFirstFrom(begun: Begun, remote: Remote, later: Open): Open {
  let first: SourceFile | undefined = oneStream(remote, 0, begun);
  let peeks = 0;
  let timer: ReturnType<typeof setTimeout>;
  const letGoWhenIdle = () => {
    if (peeks > 0 || !first) return;
    timer = setTimeout(() => {
      first = undefined;
      begun.closing.abort();
    }, IDLE_MILLISECONDS);
    // In Node, the wait must not keep a finished program alive.
    (timer as Partial<NodeJS.Timeout>).unref?.();
  };
  letGoWhenIdle();

  return (offset, options) => {
    if (!first || (peeks > 0 && !options.peek)) return later(offset, options);
    clearTimeout(timer);
    const reader = first.open(offset, options);
    if (!options.peek) {
      first = undefined;
      return onClose(reader, () => begun.closing.abort());
    }
    peeks++;
    return onClose(reader, () => {
      peeks--;
      letGoWhenIdle();
    });
  };
}
