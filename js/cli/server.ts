// Serves the viewer, and at most one dataset, on loopback.
import { once } from "node:events";
import { statSync } from "node:fs";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, dirname, resolve } from "node:path";
import { unescape } from "node:querystring";
import send from "send";
import type { SourceFile } from "../io/sources/types.js";
import { viewerFolder } from "./package.js";
import { relay } from "./relay.js";

export interface SharedDataset {
  name: string;
  /** The paths as they were typed. */
  commandPaths: string[];
  /** The folder, as it was typed, to which the paths of the files are relative. */
  root?: string;
  /** If true, the files are shards in this order, and not the contents of a folder. */
  shards?: boolean;
  /** Maps the path that the viewer shows to the path on disk, or to a file on a server. */
  files: Map<string, string | SourceFile>;
}

const ADDRESS = "127.0.0.1";
/** Any other name is a foreign site whose DNS points here. The port is free to differ, as it does through a tunnel. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const MANIFEST = "dataset/manifest.json";
const FILES = "/dataset/files/";

/** Resolves to the viewer's URL once it listens. */
export async function serveViewer(port: number, dataset?: SharedDataset): Promise<string> {
  const server = createServer((request, response) => respond(request, response, dataset));
  await once(server.listen(port, ADDRESS), "listening");
  const origin = `http://${ADDRESS}:${(server.address() as AddressInfo).port}`;
  return dataset ? `${origin}/?manifest=${MANIFEST}` : `${origin}/`;
}

function respond(request: IncomingMessage, response: ServerResponse, dataset?: SharedDataset): void {
  response.setHeader("X-Content-Type-Options", "nosniff");
  response.setHeader("Cross-Origin-Resource-Policy", "same-origin");
  response.setHeader("X-Frame-Options", "DENY");
  response.setHeader("Cache-Control", "no-cache");
  if (!OWN_HOST.test(request.headers.host ?? "")) return refuse(response, 403, `Open this page at ${ADDRESS}.`);
  if (request.method !== "GET" && request.method !== "HEAD") {
    return refuse(response.setHeader("Allow", "GET, HEAD"), 405, "This server only reads.");
  }
  const [path] = (request.url ?? "/").split("?");
  if (dataset && path === `/${MANIFEST}`) {
    response.setHeader("Content-Type", "application/json").end(JSON.stringify(manifest(dataset)));
  } else if (dataset && path.startsWith(FILES)) {
    const file = dataset.files.get(unescape(path.slice(FILES.length)));
    if (file === undefined) return refuse(response, 404, "That file is not part of the dataset.");
    // Whatever its name, a browser must never render it.
    response.setHeader("Content-Type", "application/octet-stream");
    if (typeof file !== "string") return void relay(file, request, response);
    const options = { root: dirname(resolve(file)), dotfiles: "allow" } as const;
    send(request, encodeURIComponent(basename(file)), options).pipe(response);
  } else {
    send(request, path, { root: viewerFolder }).pipe(response);
  }
}

function manifest({ files, shards, ...details }: SharedDataset): object {
  // The path of a shard may be absolute or contain "..", so its slashes are escaped too.
  const escape = (path: string) => (shards ? [path] : path.split("/")).map(encodeURIComponent).join("/");
  const listed = Array.from(files, ([path, file]) => ({ path, url: `files/${escape(path)}`, size: sizeOf(file) }));
  return { ...details, shards, files: listed };
}

/** A size saves the page one request for each file. It is read each time, so that a changed file can be opened again. */
function sizeOf(file: string | SourceFile): number | null {
  if (typeof file !== "string") return file.size;
  try {
    return statSync(file).size;
  } catch {
    return null;
  }
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8" }).end(`${reason}\n`);
}
