// Interprets the status and the headers of an HTTP response, and reads its body.
import { ignore } from "../../../promises.js";
import type { ChunkReader } from "../stream.js";
import { httpError, networkError } from "./errors.js";
import { withTimeout } from "./timeout.js";

/** Servers also send values of `Content-Encoding` that leave the bytes as they are, such as `aws-chunked` or `UTF-8`. */
const COMPRESSION = /(?:^|,)\s*(?:(?:x-)?(?:gzip|compress)|deflate|br|zstd|dcb|dcz)\s*(?:,|$)/i;

/** Other successful statuses, such as 202 and 204, do not deliver the file. 203 is a 200 that came through a proxy. */
export function isWholeFile({ status }: Response): boolean {
  return status === 200 || status === 203;
}

export function isCompressed({ headers }: Response): boolean {
  return COMPRESSION.test(headers.get("content-encoding") ?? "");
}

/** Returns the size of the whole file, or `null` if the response does not show it. */
export function fileSize(response: Response): number | null {
  const { status, headers, type } = response;
  // CORS hides `Content-Encoding`, so the `Content-Length` of another origin may count compressed bytes.
  if (isCompressed(response) || (status !== 206 && type === "cors")) return null;
  const size = status === 206 ? headers.get("content-range")?.split("/")[1] : headers.get("content-length");
  return /^\d+$/.test(size ?? "") ? Number(size) : null;
}

export function discardBody(response: Response): void {
  response.body?.cancel().catch(ignore);
}

/**
 * Reads the body of a response from `url`. `offset` is the position of the body's first byte in the file. The timeout
 * runs only during a read, so the consumer may pause for any time.
 */
export function bodyReader(url: string, response: Response, { offset = 0, hasTimeout = true } = {}): ChunkReader {
  const reader = (response.body ?? new Blob().stream()).getReader();
  const next = () =>
    hasTimeout ? withTimeout(reader.read(), () => void reader.cancel().catch(ignore)) : reader.read();
  let received = 0;
  return {
    async read() {
      const chunk = await next().catch((thrown) => {
        throw networkError(url, `the connection was lost at byte ${offset + received}`, thrown, {
          reason: "connection-lost",
        });
      });
      if (chunk.done) checkFullyDecompressed(url, response, received);
      else received += chunk.value.length;
      return chunk;
    },
    cancel: () => reader.cancel(),
  };
}

/** Reads the whole of a small body. */
export async function readBody(url: string, response: Response): Promise<Blob> {
  const body = bodyReader(url, response);
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let chunk; (chunk = (await body.read()).value);) chunks.push(chunk as Uint8Array<ArrayBuffer>);
  return new Blob(chunks);
}

/**
 * Chromium decompresses only the first member of a body with `Content-Encoding: gzip`, and drops the rest without an
 * error. The only sign of this is a body that is longer than the bytes that came out of it could have needed.
 */
function checkFullyDecompressed(url: string, response: Response, received: number): void {
  const mayBeCompressed = isCompressed(response) || response.type === "cors";
  const sent = Number(response.headers.get("content-length"));
  // Deflate needs at most nine bits for a byte. The rest allows for the gzip header, a file name and the trailer.
  if (!mayBeCompressed || sent <= (received * 9) / 8 + 300) return;
  const problem =
    `the server sent ${sent} compressed bytes, but only ${received} bytes came out. This happens when a gzip file ` +
    "of several members is served with Content-Encoding: gzip. Serve it without that header, or download it first";
  throw httpError(url, problem, { reason: "partly-decompressed" });
}
