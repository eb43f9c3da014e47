// Detects whether the input of `convert` is JSON lines, CSV or a dataset.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Source } from "tfdata-wasm";
import { fromSystemError } from "./exit.js";
import { sourceOf } from "./input.js";

/** The header of a record or of a compressed stream always has a control character within this many bytes. */
const HEAD_BYTES = 64;
const JSON_START =
  // eslint-disable-next-line no-control-regex
  /^(\xef\xbb\xbf)?\s*(([-\d[{"]|(true|false|null|NaN|Infinity)[ \t\r]*(\n|$))[^\0-\x08\x0e-\x1f]*)?$/;

/** Text with a delimiter in its first line, which is not markup, an object or a list. */
// eslint-disable-next-line no-control-regex
const CSV_START = /^(\xef\xbb\xbf)?(?![\s<{[])(?=[^\0-\x08\x0e-\x1f]*$)[^\n]*[,;\t]/;

export type TextFormat = "jsonl" | "csv";

function formatByExtension(path: string): TextFormat | undefined {
  const name = /^https?:/i.test(path) ? path.replace(/[?#].*/s, "") : path;
  return /\.(jsonl|ndjson|json)$/i.test(name) ? "jsonl" : /\.[ct]sv$/i.test(name) ? "csv" : undefined;
}

/** `text` is absent for a dataset. */
export async function detectText(paths: string[]): Promise<{ source: Source; text?: TextFormat }> {
  const [path] = paths;
  const source = sourceOf(paths);
  const stats = path === "-" ? undefined : await stat(path).catch(() => undefined);
  if (path !== "-" && (!stats || stats.isDirectory()))
    return { source, text: stats ? undefined : formatByExtension(path) };

  const isPipe = !stats?.isFile();
  if (isPipe && paths.length > 1) return { source, text: formatByExtension(path) };
  const stream = path === "-" || path === "/dev/stdin" ? process.stdin : createReadStream(path);
  const chunks = stream[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  const head = await readHead(chunks).catch((error) => Promise.reject(fromSystemError(error, path)));
  const start = head.toString("latin1", 0, HEAD_BYTES);
  // A text file with such an extension is parsed even if it starts badly, so that the error names the line.
  const isText = !start.includes("\0\0");
  const byContent =
    CSV_START.test(start) && !/^"[^"]*"\s*$/m.test(start)
      ? "csv"
      : start !== "" && JSON_START.test(start)
        ? "jsonl"
        : undefined;
  const text = (isText ? formatByExtension(path) : undefined) ?? byContent;
  if (!isPipe) {
    stream.destroy();
    return { source, text };
  }
  async function* withHead(): AsyncGenerator<Uint8Array> {
    yield head;
    yield* chunks;
  }
  return { source: Object.assign(withHead(), { destroy: () => stream.destroy() }), text };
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
