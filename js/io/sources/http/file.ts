// Presents an HTTP URL or a Response as a file. The first response from a URL shows whether ranges can be used.
import { type TfDataError, invalidArgument } from "../../../errors.js";
import { redactUrls } from "../../redact.js";
import { IN_BROWSER } from "../environment.js";
import { fileError, unreadableFile } from "../errors.js";
import { alreadyReadError, singlePassFile } from "../stream.js";
import type { OpenFile, ResolveOptions, SourceFile, UrlResolver } from "../types.js";
import { type RemoteFile, download } from "./download.js";
import { httpError, statusError } from "./errors.js";
import { request } from "./request.js";
import { bodyReader, discardBody, fileSize, isCompressed, isWholeFile } from "./response.js";
import { openWithFirstResponse, openWithoutRanges } from "./without-ranges.js";

/** During a pass, a range grows to this multiple of the consumer's reads, so that there are few round trips. */
const MAX_RANGE_FACTOR = 4;

const FOLDER_ADVICE =
  "A folder at a URL, such as a saved dataset, cannot be listed: pass a Map from the relative path of each of its " +
  "files to that file's URL, or an array of the URLs of TFRecord shards";

function fileNameOf(url: string): string {
  const name = url.split(/[?#]/)[0].split("/").at(-1) ?? "";
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

export async function responseFile(response: Response): Promise<SourceFile> {
  const { url } = response;
  const path = redactUrls(url);
  if (response.type === "opaque") {
    throw httpError(url, 'a response that was fetched with the mode "no-cors" cannot be read', {
      reason: "request-failed",
    });
  }
  if (!isWholeFile(response)) {
    const advice = response.status === 206 ? "Fetch it without a Range header, or pass the URL" : undefined;
    throw await statusError(url, response, { advice });
  }
  if (response.bodyUsed || response.body?.locked) throw alreadyReadError(path, "this response has been read already");
  return { ...singlePassFile(() => bodyReader(url, response), fileNameOf(url), path), unredactedPath: url };
}

export const resolveHttpUrl: UrlResolver = async (url, { role, signal }) => {
  const path = redactUrls(url.href);
  if (url.username || url.password) {
    throw invalidArgument(`${path} contains a user name or a password, which cannot be sent`, "source", {
      advice: "Fetch it with an Authorization header, and pass the Response",
    });
  }
  if (role === "single" && ["snapshot.metadata", "dataset_spec.pb"].includes(fileNameOf(url.href))) {
    const details = { reason: "folder-at-url", advice: FOLDER_ADVICE } as const;
    throw invalidArgument(`${path} is only one part of a dataset`, "source", details);
  }
  // The first response may outlive this call, and `signal` must then no longer cancel it.
  const controller = new AbortController();
  const abort = () => controller.abort();
  signal?.addEventListener("abort", abort);
  try {
    return await probe(url.href, role, controller);
  } finally {
    signal?.removeEventListener("abort", abort);
  }
};

/** Finds out the size of the file and how it can be read. */
async function probe(url: string, role: ResolveOptions["role"], controller: AbortController): Promise<SourceFile> {
  const file = { kind: "file", name: fileNameOf(url), path: redactUrls(url), unredactedPath: url } as const;
  const first = await requestFirstBytes(url, controller.signal);
  if (first && role === "single" && isFolderPage(first)) {
    discardBody(first);
    const details = { reason: "folder-at-url", advice: FOLDER_ADVICE } as const;
    throw fileError("unknown-format", file.path, "this is the HTML page of a folder", details);
  }
  if (first?.status === 206) {
    const size = await sizeForRanges(url, first, controller.signal);
    const remote = { url, size, sendRange: true, headers: first.headers };
    if (size !== null) return { ...file, size, readAhead: MAX_RANGE_FACTOR, open: () => openWithRanges(remote) };
  }

  // An empty file has no range at all (416), and a range of a compressed response cannot be decompressed.
  const sendRange = first !== null && first.status !== 206 && first.status !== 416;
  if (first && !sendRange) discardBody(first);
  const response = sendRange ? first : await request(url, null, controller.signal);
  if (!isWholeFile(response)) {
    const mayBeFolder = response.status === 404 && role === "single";
    const error = await statusError(url, response, {
      reason: mayBeFolder && file.name === "" ? "folder-at-url" : "http-status",
      advice: mayBeFolder ? `Check the address. ${FOLDER_ADVICE}` : undefined,
    });
    if (response.status === 404 && role === "map-value") return unreadableFile(file.name, file.path, error);
    throw error;
  }
  const remote = { url, size: fileSize(response), sendRange, headers: response.headers };
  if (role === "single")
    return { ...file, size: remote.size, open: openWithFirstResponse(remote, response, controller) };
  discardBody(response);
  return { ...file, size: remote.size, open: openWithoutRanges(remote) };
}

/**
 * Requests the first two bytes. HEAD would not do: a signed URL refuses it, and it does not prove that ranges work.
 *
 * Returns `null` if the request fails in a browser. A browser rejects a compressed response to a range request without
 * saying why, so only a request with no range can show whether the server is reachable.
 */
async function requestFirstBytes(url: string, signal: AbortSignal): Promise<Response | null> {
  if (!IN_BROWSER) return request(url, "0-1", signal);
  return request(url, "0-1", signal, 1).catch((error: TfDataError) => {
    if (error.reason === "request-failed") return null;
    throw error;
  });
}

function isFolderPage(response: Response): boolean {
  const isHtml = response.headers.get("content-type")?.startsWith("text/html") ?? false;
  return (isWholeFile(response) || response.status === 206) && isHtml && fileNameOf(response.url) === "";
}

/** Returns the file's size, or `null` if ranges cannot be used. `first` is the response with the first two bytes. */
async function sizeForRanges(url: string, first: Response, signal: AbortSignal): Promise<number | null> {
  if (isCompressed(first)) return null;
  const sent = Number(first.headers.get("content-length") ?? 2);
  if (sent > 2) discardBody(first);
  else {
    const received = (await first.arrayBuffer().catch(() => null))?.byteLength;
    // CORS hides `Content-Encoding`. The only sign of compression is then that the two bytes do not arrive.
    if (first.type === "cors" && received !== sent) return null;
  }
  return first.headers.has("content-range") ? fileSize(first) : sizeFromContentLengths(url, signal);
}

/** CORS hides `Content-Range` unless the server exposes it, but it never hides `Content-Length`. */
async function sizeFromContentLengths(url: string, signal: AbortSignal): Promise<number | null> {
  const lengthOf = async (range: string) => {
    const response = await request(url, range, signal);
    discardBody(response);
    return isWholeFile(response) || response.status === 206 ? Number(response.headers.get("content-length")) : 0;
  };
  const size = await lengthOf("0-");
  // A server may limit the size of a range, so check that no byte follows the last one.
  return size > 0 && (await lengthOf(`${size - 1}-${size}`)) === 1 ? size : null;
}

/** Each range is downloaded completely, so no connection is held while the consumer is busy. */
function openWithRanges(remote: RemoteFile): OpenFile {
  const controller = new AbortController();
  return {
    async read(offset, length) {
      const bytes = new Uint8Array(length);
      let filled = 0;
      for await (const chunk of download(remote, offset, offset + length, controller.signal)) {
        bytes.set(chunk, filled);
        filled += chunk.length;
      }
      return bytes;
    },
    close: () => controller.abort(),
  };
}
