// Presents an HTTP URL or a Response as a file. The first response from a URL shows whether ranges can be used.
import { TfDataError, invalidArgument, namedOptions } from "../../../errors.js";
import { redactUrls } from "../../redact.js";
import { IN_BROWSER } from "../environment.js";
import { fileChangedError, fileError, unreadableFile } from "../errors.js";
import { shardNames } from "../pattern.js";
import { alreadyReadError, singlePassFile } from "../stream.js";
import type { OpenFile, ResolveOptions, SourceFile, UrlResolver } from "../types.js";
import { type Address, createClient } from "./client.js";
import { type Transfer, unlimitedTransfer, withConnection } from "./connections.js";
import type { RemoteFile } from "./download.js";
import { httpError, statusError } from "./errors.js";
import { openWithRanges, readRange } from "./ranges.js";
import { request } from "./request.js";
import { bodyReader, discardBody, fileSize, isCompressed, isWholeFile, readBody } from "./response.js";
import { isTimeout } from "./timeout.js";
import { openWithFirstResponse, openWithoutRanges } from "./without-ranges.js";

/** During a pass, a range grows to this multiple of the consumer's reads, so that there are few round trips. */
const MAX_RANGE_FACTOR = 4;
const MAX_PROBED_SHARDS = 16;

const MAP_OF_URLS = "a Map from the relative path of each of its files to that file's URL";
const FOLDER_ADVICE =
  `A folder at a URL, such as a saved dataset, cannot be listed: pass ${MAP_OF_URLS}, ` +
  "`split` for a TFDS folder, or the URLs of TFRecord shards. A folder in a bucket opens as s3:// or gs://";
const FOLDER_OPTIONS = [{ name: "source", text: MAP_OF_URLS }, ...namedOptions("split")];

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
  // The request is the caller's, and so is the choice of a timeout.
  const read = () => bodyReader(url, response, { hasTimeout: false });
  return { ...singlePassFile(read, fileNameOf(url), path), unredactedPath: url };
}

export const resolveHttpUrl: UrlResolver = async (url, options) => {
  const { role, signal } = options;
  const path = redactUrls(url.href);
  if (url.username || url.password) {
    throw invalidArgument(`${path} contains a user name or a password, which cannot be sent`, "source", {
      advice: "Send an Authorization header with `headers`",
      options: namedOptions("headers"),
    });
  }
  if (role === "single" && ["snapshot.metadata", "dataset_spec.pb"].includes(fileNameOf(url.href))) {
    const details = { reason: "folder-at-url", advice: FOLDER_ADVICE, options: FOLDER_OPTIONS } as const;
    throw invalidArgument(`${path} is only one part of a dataset`, "source", details);
  }
  const client = createClient(options);
  try {
    return await remoteFile({ url: url.href, client }, role, signal);
  } catch (thrown) {
    const { status } = thrown as TfDataError;
    const names =
      status === 404 || status === 403 ? shardNames(url.pathname.replace(/%40(?=\d+[^/]*$)/, "@")) : undefined;
    if (!names) throw thrown;
    const shards = names.map((pathname) => ({ url: Object.assign(new URL(url), { pathname }).href, client }));
    await checkSomeShardExists(shards, signal);
    return { kind: "shards", files: shards.map((shard) => unopenedFile(shard)) };
  }
};

/** Without this check, a mistyped name would read as an empty dataset when damage is skipped. */
async function checkSomeShardExists(shards: Address[], signal?: AbortSignal): Promise<void> {
  for (const shard of shards.slice(0, MAX_PROBED_SHARDS)) {
    const response = await requestRange(shard, "0-1", unlimitedTransfer(signal));
    if (response) discardBody(response);
    if (response?.status !== 404) return;
  }
  throw httpError(shards[0].url, "the server has neither this shard nor the next ones", {
    reason: "file-not-found",
    status: 404,
    advice: "Check the name, and give any extension, as in train@4.gz",
  });
}

export async function remoteFile(
  address: Address,
  role: ResolveOptions["role"],
  signal?: AbortSignal,
): Promise<SourceFile> {
  // The first response may outlive this call, and `signal` must then no longer cancel it.
  const controller = new AbortController();
  const abort = () => controller.abort();
  signal?.addEventListener("abort", abort);
  try {
    return await probe(address, role, unlimitedTransfer(controller.signal), controller);
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}

function fileAt({ url }: Address) {
  return { kind: "file", name: fileNameOf(url), path: redactUrls(url), unredactedPath: url, isRemote: true } as const;
}

function withRanges(remote: RemoteFile) {
  return { size: remote.size, readAhead: MAX_RANGE_FACTOR, holdsNoHandle: true, open: () => openWithRanges(remote) };
}

/** Sends no request until the file is read, and then usually only one for a small file. `size` is that in a listing. */
export function unopenedFile(address: Address, size: number | null = null): SourceFile {
  const file: SourceFile = { ...fileAt(address), size, open: openFirst };

  /** Returns the first bytes if the server sends them as a plain range. In any case `file` then reads directly. */
  async function learn(offset: number, length: number, transfer: Transfer): Promise<Uint8Array | undefined> {
    const response = await requestRange(address, `${offset}-${offset + length - 1}`, transfer);
    if (response?.status === 404) throw missingFileError(await statusError(address.url, response));
    const total = response?.status === 206 ? fileSize(response) : null;
    const remote =
      response && total !== null ? { ...address, size: total, sendRange: true, headers: response.headers } : undefined;
    if (response && !remote) discardBody(response);
    const found = remote ? withRanges(remote) : await probe(address, "shard", transfer);
    if (size !== null && found.size !== null && found.size !== size) {
      throw fileChangedError(file.path, `it was listed with ${size} bytes, and now has ${found.size}`);
    }
    if (size !== null && found.size === null && response && isCompressed(response)) {
      throw httpError(address.url, "it is stored with a Content-Encoding, so its size is not the listed one", {
        reason: "http-status",
        advice: "Open this file by itself",
      });
    }
    if (file.open === openFirst)
      Object.assign(file, {
        readAhead: found.readAhead,
        holdsNoHandle: found.holdsNoHandle,
        size: found.size ?? size,
        open: found.open,
      });
    else if (remote) return void discardBody(response!);
    return remote && readRange(remote, offset, offset + length, transfer, response!);
  }

  function openFirst(peek: boolean): OpenFile {
    const controller = new AbortController();
    let opened: OpenFile | undefined;
    return {
      async read(offset, length) {
        const first =
          file.open === openFirst &&
          length > 0 &&
          (await withConnection(address.client.originOf(address.url), controller.signal, (transfer) =>
            learn(offset, length, transfer),
          ));
        if (first || length === 0) return first || new Uint8Array(0);
        controller.signal.throwIfAborted();
        return (opened ??= file.open(peek)).read(offset, Math.min(length, (file.size ?? Infinity) - offset));
      },
      close() {
        controller.abort();
        return opened?.close?.();
      },
    };
  }

  return file;
}

function missingFileError({ message, path, status }: TfDataError): TfDataError {
  return new TfDataError("incomplete", `${message}, so this shard is missing`, {
    reason: "missing-data",
    path,
    status,
  });
}

/**
 * Finds out the size of the file and how it can be read. With `controller`, which aborts the transfer, a response that
 * holds the whole file is kept for the first pass.
 */
async function probe(
  address: Address,
  role: ResolveOptions["role"],
  transfer: Transfer,
  controller?: AbortController,
): Promise<SourceFile> {
  const [file, { url }] = [fileAt(address), address];
  // HEAD would not do: a signed URL refuses it, and it does not prove that ranges work.
  const first = await requestRange(address, "0-1", transfer);
  if (first && role === "single" && isFolderPage(first)) {
    discardBody(first);
    const details = { reason: "folder-at-url", advice: FOLDER_ADVICE, options: FOLDER_OPTIONS } as const;
    throw fileError("unknown-format", file.path, "this is the HTML page of a folder", details);
  }
  if (first?.status === 206) {
    const size = await sizeForRanges(address, first, transfer);
    if (size !== null) return { ...file, ...withRanges({ ...address, size, sendRange: true, headers: first.headers }) };
  }

  // An empty file has no range at all (416), and a range of a compressed response cannot be decompressed.
  const sendRange = first !== null && first.status !== 206 && first.status !== 416;
  if (first && !sendRange) discardBody(first);
  const response = sendRange ? first : await request(address, null, transfer);
  if (!isWholeFile(response)) {
    const mayBeFolder = response.status === 404 && role === "single";
    const error = await statusError(url, response, {
      reason: mayBeFolder && file.name === "" ? "folder-at-url" : "http-status",
      advice: mayBeFolder ? `Check the address. ${FOLDER_ADVICE}` : undefined,
      options: mayBeFolder ? FOLDER_OPTIONS : undefined,
    });
    if (response.status === 404 && role === "map-value") return unreadableFile(file.name, file.path, error);
    throw error;
  }
  const remote = { ...address, size: fileSize(response), sendRange, headers: response.headers };
  if (role === "single" && controller)
    return { ...file, size: remote.size, open: openWithFirstResponse(remote, response, controller) };
  discardBody(response);
  return { ...file, size: remote.size, open: openWithoutRanges(remote) };
}

/**
 * Returns `null` if the request fails in a browser. A browser rejects a compressed response to a range request without
 * saying why, so only a request with no range can show whether the server is reachable.
 */
async function requestRange(address: Address, range: string, transfer: Transfer): Promise<Response | null> {
  if (!IN_BROWSER) return request(address, range, transfer);
  return request(address, range, transfer, 1).catch((error: TfDataError) => {
    if (error.reason === "request-failed" && !isTimeout(error)) return null;
    throw error;
  });
}

function isFolderPage(response: Response): boolean {
  const isHtml = response.headers.get("content-type")?.startsWith("text/html") ?? false;
  return (isWholeFile(response) || response.status === 206) && isHtml && fileNameOf(response.url) === "";
}

/** Returns the file's size, or `null` if ranges cannot be used. `first` is the response with the first two bytes. */
async function sizeForRanges(address: Address, first: Response, transfer: Transfer): Promise<number | null> {
  if (isCompressed(first)) return null;
  const sent = Number(first.headers.get("content-length") ?? 2);
  if (sent > 2) discardBody(first);
  else {
    const received = (await readBody(address.url, first).catch(() => null))?.size;
    // CORS hides `Content-Encoding`. The only sign of compression is then that the two bytes do not arrive.
    if (first.type === "cors" && received !== sent) return null;
  }
  return first.headers.has("content-range") ? fileSize(first) : sizeFromContentLengths(address, transfer);
}

/** CORS hides `Content-Range` unless the server exposes it, but it never hides `Content-Length`. */
async function sizeFromContentLengths(address: Address, transfer: Transfer): Promise<number | null> {
  const lengthOf = async (range: string) => {
    const response = await request(address, range, transfer);
    discardBody(response);
    return isWholeFile(response) || response.status === 206 ? Number(response.headers.get("content-length")) : 0;
  };
  const size = await lengthOf("0-");
  // A server may limit the size of a range, so check that no byte follows the last one.
  return size > 0 && (await lengthOf(`${size - 1}-${size}`)) === 1 ? size : null;
}
