// Relays the files of a dataset on a server or in a bucket to the viewer, which thus needs no CORS and no credentials.
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { open, redactUrls, tfdsInfo } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { provideBucketCredentials } from "../io/sources/buckets/node-host.js";
import { createClient } from "../io/sources/http/client.js";
import { unopenedFile } from "../io/sources/http/file.js";
import { SequentialReader } from "../io/sources/reader.js";
import { inNaturalOrder, resolveSource } from "../io/sources/resolve.js";
import type { RemoteOptions, SourceEntry, SourceFile } from "../io/sources/types.js";
import type { SharedDataset } from "./server.js";
import { log } from "./terminal.js";

const READ_BYTES = 1 << 20;

export async function remoteDataset(addresses: string[], options: RemoteOptions): Promise<SharedDataset> {
  provideBucketCredentials();
  const commandPaths = addresses.map(redactUrls);
  const name =
    addresses.length > 1
      ? `${addresses.length} files`
      : (commandPaths[0].split("?")[0].split("/").findLast(Boolean) ?? "dataset");
  const tfdsFiles =
    addresses.length === 1 && /^https?:/i.test(addresses[0]) && (await tfdsFilesAt(addresses[0], options));
  if (tfdsFiles) return { name, commandPaths, files: new Map(tfdsFiles.map((file) => [file.name, file])) };
  const source = await resolveSource(addresses, options);
  if (source.kind === "folder") return { name, commandPaths, files: new Map(await filesIn(source, "")) };
  const files = source.kind === "file" ? [source] : source.pattern ? inNaturalOrder(source.files) : source.files;
  return { name, commandPaths, shards: true, files: new Map(files.map((file) => [file.path, file])) };
}

async function filesIn(entry: SourceEntry, path: string): Promise<[string, SourceFile][]> {
  if (entry.kind === "file") return [[path, entry]];
  const children = (await entry.list()).map((child) => filesIn(child, path ? `${path}/${child.name}` : child.name));
  return (await Promise.all(children)).flat();
}

/** A folder at a URL cannot be listed, so its metadata files are those that the library asks for and gets. */
async function tfdsFilesAt(address: string, options: RemoteOptions): Promise<SourceFile[] | undefined> {
  const urls = new Set<string>();
  const folder = address.split("?")[0].replace(/\/(dataset_info\.json)?$/, "");
  const noting: RemoteOptions["fetch"] = async (url, init) => {
    const response = await fetch(url, init);
    if (response.status < 400 && url.startsWith(new URL(folder).href)) urls.add(url);
    return response;
  };
  if (!(await tfdsInfo(address, { ...options, fetch: noting }).catch(() => undefined))) return undefined;
  const { files } = await open(address, {
    ...options,
    split: "all",
    records: "bytes",
    onDamage: "skip",
    formats: [arrayRecord],
  });
  const client = createClient(options);
  return [...urls, ...files.map(({ path }) => path)].map((url) => unopenedFile({ url, client }));
}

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
    if (isRange) response.setHeader("Content-Range", `bytes ${start}-${end - 1}/${file.size}`);
    if (end < Infinity) response.setHeader("Content-Length", end - start);
    response.statusCode = isRange ? 206 : 200;
    await pipeline(bytesOf(file, start, end), response);
  } catch (thrown) {
    const { code, message, status } = thrown as Error & { code?: string; status?: number };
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
