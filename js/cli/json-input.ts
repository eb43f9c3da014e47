// Tells JSON lines from a dataset, for `convert`.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Source } from "tfdata-wasm";
import { fromSystemError } from "./exit.js";
import { sourceOf } from "./input.js";

/** Every record's header, and every compressed stream's, has a control character within its first bytes. */
const HEAD_BYTES = 64;
// eslint-disable-next-line no-control-regex
const JSON_START = /^(\xef\xbb\xbf)?\s*([-\d[{"][^\0-\x08\x0e-\x1f]*)?$/;
const JSON_NAME = /\.(jsonl|ndjson|json)$/i;

export async function sniff(paths: string[]): Promise<{ source: Source; isJsonLines: boolean }> {
  const [path] = paths;
  const source = sourceOf(paths);
  const stats = path === "-" ? undefined : await stat(path).catch(() => undefined);
  if (path !== "-" && (!stats || stats.isDirectory())) return { source, isJsonLines: !stats && JSON_NAME.test(path) };

  const isPipe = !stats?.isFile();
  if (isPipe && paths.length > 1) return { source, isJsonLines: JSON_NAME.test(path) };
  const stream = path === "-" || path === "/dev/stdin" ? process.stdin : createReadStream(path);
  const chunks = stream[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  const head = await readHead(chunks).catch((error) => Promise.reject(fromSystemError(error, path)));
  const start = head.toString("latin1", 0, HEAD_BYTES);
  // A file of text under such a name is meant as JSON lines, and is best told what is wrong with it as such.
  const isText = !start.includes("\0\0");
  const isJsonLines = (start !== "" && JSON_START.test(start)) || (isText && JSON_NAME.test(path));
  if (!isPipe) {
    stream.destroy();
    return { source, isJsonLines };
  }
  async function* rejoined(): AsyncGenerator<Uint8Array> {
    yield head;
    yield* chunks;
  }
  return { source: Object.assign(rejoined(), { destroy: () => stream.destroy() }), isJsonLines };
}

async function readHead(chunks: AsyncIterator<Buffer>): Promise<Buffer> {
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  return head;
}
