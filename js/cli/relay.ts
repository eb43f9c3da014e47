// Passes the bytes of a file on a server or in a bucket on to the viewer.
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Reason } from "tfdata-wasm";
import { SequentialReader } from "../io/sources/reader.js";
import type { SourceFile } from "../io/sources/types.js";
import { log } from "./terminal.js";

const READ_BYTES = 1 << 20;

/** Answers a request for a file, or for one range of it. */
export async function relay(file: SourceFile, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
  try {
    // The first read shows the size of a file that was not listed.
    if (file.size === null) await buffer(bytesOf(file, 0, 1));
    const isRange = first !== undefined && file.size !== null;
    const [start, end] = isRange
      ? [Number(first), Math.min(Number(last || Infinity) + 1, file.size!)]
      : [0, file.size ?? Infinity];
    if (isRange && start >= end) return void response.writeHead(416, { "Content-Range": `bytes */${file.size}` }).end();
    // A failure can reach the page with its cause only if nothing has been sent yet.
    const chunks = bytesOf(file, start, end);
    const firstChunk = await chunks.next();
    response.on("close", () => void chunks.return(undefined));
    if (isRange) response.setHeader("Content-Range", `bytes ${start}-${end - 1}/${file.size}`);
    if (end < Infinity) response.setHeader("Content-Length", end - start);
    response.statusCode = isRange ? 206 : 200;
    if (!firstChunk.done) response.write(firstChunk.value);
    await pipeline(chunks, response);
  } catch (thrown) {
    const { code, reason, status } = thrown as { code?: string; reason?: Reason; status?: number };
    const message = (thrown as Error).message + (reason === "file-changed" ? ", by starting tfdata view again" : "");
    if (code !== "ERR_STREAM_PREMATURE_CLOSE") log("warning", message);
    if (response.headersSent || response.destroyed) response.destroy();
    else response.writeHead(status === 404 ? 404 : 424, { "Content-Type": "text/plain; charset=utf-8" }).end(message);
  }
}

async function* bytesOf(file: SourceFile, start: number, end: number): AsyncGenerator<Uint8Array> {
  const reader = new SequentialReader(file, { peek: true }, start);
  try {
    while (reader.offset < end) {
      const bytes = await reader.read(Math.min(READ_BYTES, end - reader.offset));
      if (bytes.length === 0) return;
      yield bytes.slice();
    }
  } finally {
    await reader.close();
  }
}
