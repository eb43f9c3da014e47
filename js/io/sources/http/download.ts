// Downloads part of a file. It resumes after a lost connection, and never combines two versions of the file.
import type { TfDataError } from "../../../errors.js";
import { ignore } from "../../../promises.js";
import { redactUrls } from "../../redact.js";
import { fileChangedError } from "../errors.js";
import type { Address } from "./client.js";
import type { Transfer } from "./connections.js";
import { httpError, printable, statusError } from "./errors.js";
import { request } from "./request.js";
import { bodyReader, discardBody, fileSize, isWholeFile } from "./response.js";
import { Retries } from "./retries.js";

/** What the first response showed about a file on a server. */
export interface RemoteFile extends Address {
  /** `null` if the server does not give the size, or gives the compressed size. */
  size: number | null;
  /**
   * Whether to send `Range`. It is sent even to a server that ignores it, because it also asks for no compression, and
   * every response must be compressed in the same way as the first.
   */
  sendRange: boolean;
  headers: Headers;
}

/**
 * Yields the bytes from `start` up to `end`, or up to the end of the file. `firstResponse` is used in place of the
 * first request.
 */
export async function* download(
  remote: RemoteFile,
  start: number,
  end: number | null,
  transfer: Transfer,
  firstResponse?: Response,
): AsyncGenerator<Uint8Array, void> {
  const { url, headers } = remote;
  let position = start;
  let stop = end ?? remote.size ?? Infinity;
  let retries = new Retries(remote, transfer);
  while (position < stop) {
    const range = remote.sendRange ? `${position}-${end === null ? "" : end - 1}` : null;
    const response = firstResponse ?? (await request(remote, range, transfer));
    firstResponse = undefined;
    const isPartial = response.status === 206;
    let bodyOffset = await checkResponse(remote, response, position).catch((thrown) => {
      discardBody(response);
      throw thrown;
    });
    if (isPartial) stop = Math.min(stop, fileSize(response) ?? Infinity);

    const requested = position;
    const body = bodyReader(url, response, { offset: bodyOffset });
    let failure: TfDataError | undefined;
    try {
      // A range is read until the body reports its end, so that the connection can be used for the next request.
      while (bodyOffset < stop || (isPartial && bodyOffset === stop)) {
        const { value: chunk } = await body.read();
        if (!chunk) break;
        const wanted = chunk.subarray(Math.max(0, position - bodyOffset), stop - bodyOffset);
        bodyOffset += chunk.length;
        position += wanted.length;
        if (wanted.length > 0) yield wanted;
      }
    } catch (thrown) {
      failure = thrown as TfDataError;
      if (failure.reason !== "connection-lost") throw failure;
    } finally {
      body.cancel().catch(ignore);
    }

    if (position >= stop) return;
    if (!failure && stop === Infinity) {
      if (bodyOffset < position) throw changedError(url, `it now ends before byte ${position}`);
      return;
    }
    if (position > requested) retries = new Retries(remote, transfer);
    // A server may limit the size of a range. The rest is then requested without a delay.
    if (!failure && isPartial && position > requested) continue;
    // Without ranges or a version, the server could generate the next response anew, with different bytes.
    const canResume = position === start || isPartial || headers.has("etag") || headers.has("last-modified");
    failure ??= httpError(url, `the response ended early, at byte ${position}`, { reason: "connection-lost" });
    if (!canResume) throw failure;
    await retries.afterError(failure);
  }
}

function changedError(url: string, evidence: string): TfDataError {
  return fileChangedError(redactUrls(url), printable(evidence));
}

/** Checks that a response has bytes of the same file as the first response. Returns the offset of its first byte. */
async function checkResponse(remote: RemoteFile, response: Response, position: number): Promise<number> {
  const { url } = remote;
  if (response.status === 416) throw changedError(url, `it now ends before byte ${position}`);
  if (!isWholeFile(response) && !(response.status === 206 && remote.sendRange)) throw await statusError(url, response);

  const size = fileSize(response);
  if (size !== null && remote.size !== null && size !== remote.size) {
    throw changedError(url, `it had ${remote.size} bytes, and now has ${size}`);
  }
  const version = ["ETag", "Last-Modified"].find((name) => remote.headers.get(name) && response.headers.get(name));
  if (version) {
    const [before, now] = [remote, response].map(({ headers }) => headers.get(version)?.replace(/^W\//, ""));
    if (before !== now) throw changedError(url, `its ${version} was ${before}, and is now ${now}`);
  }

  if (response.status !== 206) return 0;
  const offset = Number(/^bytes[ =](\d+)-/.exec(response.headers.get("content-range") ?? "")?.[1] ?? position);
  if (offset <= position) return offset;
  const problem = `the server sent a range that starts at byte ${offset}, but byte ${position} was requested`;
  throw httpError(url, problem, { reason: "http-status" });
}
