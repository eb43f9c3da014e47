// URLs and responses as files. A URL's first response tells how the rest can be fetched.
import { TfDataError, invalidArgument } from "../../errors.js";
import { blobFile } from "./blob.js";
import {
  discard,
  httpError,
  isEncoded,
  networkReason,
  request,
  requestStart,
  sizeIn,
  statusText,
} from "./http-download.js";
import { openAsStreams, openFirstFrom, openInRanges } from "./http-file.js";
import { unreadableFile } from "./readers.js";
import { streamFile } from "./stream.js";
import type { SourceFile } from "./types.js";

/** A URL stands alone, or among others in an array of shards or a Map. */
export type Company = "alone" | "shard" | "member";

const NO_LISTING =
  "A folder at a URL, such as a saved dataset, cannot be listed: pass a Map from the relative path of each of its " +
  "files to that file's URL, or an array of the URLs of TFRecord shards";

function nameIn(url: string): string {
  const name = url.split(/[?#]/)[0].split("/").at(-1) ?? "";
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

export function responseFile(response: Response): SourceFile {
  const { url } = response;
  if (response.type === "opaque") throw httpError(url, 'a response fetched with mode "no-cors" cannot be read');
  if (!response.ok) throw httpError(url, statusText(response));
  if (response.bodyUsed) throw invalidArgument("this response has been read already. Fetch it again", "source");
  const explain = (thrown: unknown) => httpError(url, `the response broke off (${networkReason(thrown)})`, thrown);
  return streamFile(() => response.body ?? new Blob().stream(), nameIn(url), url, explain);
}

/** For `blob:` and `data:` URLs, whose bytes are here already. */
export async function localUrlFile(url: URL, signal?: AbortSignal): Promise<SourceFile> {
  return blobFile(await (await fetch(url, { signal })).blob(), "", "");
}

export async function urlFile(url: URL, company: Company, signal?: AbortSignal): Promise<SourceFile> {
  if (url.username || url.password) {
    throw invalidArgument("a URL cannot hold a password. Fetch it yourself, and pass the Response", "source");
  }
  if (company === "alone" && ["snapshot.metadata", "dataset_spec.pb"].includes(nameIn(url.href))) {
    throw invalidArgument(`${url.href} is only one part of a dataset. ${NO_LISTING}`, "source");
  }
  const closing = new AbortController();
  const abort = () => closing.abort();
  signal?.addEventListener("abort", abort);
  try {
    return await probe(url.href, company, closing);
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}

async function probe(url: string, company: Company, closing: AbortController): Promise<SourceFile> {
  const file = { kind: "file", name: nameIn(url), path: url } as const;
  // Not HEAD, which a signed URL refuses, and which does not show whether ranges really work.
  const start = await requestStart(url, closing.signal);
  if (start && company === "alone") refuseListing(url, start);
  if (start?.status === 206) {
    const size = await sizeForRanges(url, start, closing.signal);
    const remote = { url, size, askForRanges: true, headers: start.headers };
    if (size !== null) return { ...file, size, open: openInRanges(remote, size) };
  }

  // An empty file has no range at all, and part of an encoded one cannot be decoded.
  const askForRanges = start !== null && start.status !== 206 && start.status !== 416;
  if (start && !askForRanges) discard(start);
  const response = askForRanges ? start : await request(url, null, closing.signal);
  if (!response.ok) {
    discard(response);
    const mayBeFolder = company === "alone" && [400, 403, 404].includes(response.status);
    const error = httpError(url, statusText(response) + (mayBeFolder ? `. Check the address. ${NO_LISTING}` : ""));
    if (company === "member" && response.status === 404) return unreadableFile(file.name, url, error);
    throw error;
  }
  const remote = { url, size: sizeIn(response), askForRanges, headers: response.headers };
  const open = openAsStreams(remote);
  if (company === "alone")
    return { ...file, size: remote.size, open: openFirstFrom({ response, closing }, remote, open) };
  discard(response);
  return { ...file, size: remote.size, open };
}

function refuseListing(url: string, response: Response): void {
  const isPage = response.ok && response.headers.get("content-type")?.startsWith("text/html");
  if (!isPage || nameIn(response.url) !== "") return;
  discard(response);
  throw new TfDataError("unknown-format", `${url}: this is an HTML page for a folder. ${NO_LISTING}`, { path: url });
}

/** The file's size, or `null` where its ranges are of no use. `partial` answers a request for the first two bytes. */
async function sizeForRanges(url: string, partial: Response, signal: AbortSignal): Promise<number | null> {
  if (isEncoded(partial)) return null;
  const sent = Number(partial.headers.get("content-length") ?? 2);
  if (sent > 2) discard(partial);
  else {
    const received = (await partial.arrayBuffer().catch(() => null))?.byteLength;
    // Another origin's `Content-Encoding` is hidden, and shows only in that these bytes do not decode.
    if (partial.type === "cors" && received !== sent) return null;
  }
  return partial.headers.has("content-range") ? sizeIn(partial) : sizeByLengths(url, signal);
}

/** CORS hides `Content-Range` unless the server exposes it, but never `Content-Length`. */
async function sizeByLengths(url: string, signal: AbortSignal): Promise<number | null> {
  const lengthOf = async (range: string) => {
    const response = await request(url, range, signal);
    discard(response);
    return response.ok ? Number(response.headers.get("content-length")) : 0;
  };
  const size = await lengthOf("0-");
  // A server may cap a range, so see that nothing follows the last byte.
  return size > 0 && (await lengthOf(`${size - 1}-${size}`)) === 1 ? size : null;
}
