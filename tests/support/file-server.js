// A server on loopback with the habits and faults of real ones.
import { gzipSync } from "node:zlib";
import { listen } from "./browser.js";

/**
 * Serves `files`, by path, until the test `t` ends. Gives `{ url, requests }`; each request is logged as
 * `{ path, range, sent, open }`. The files and the habits may be changed meanwhile.
 *
 * - `ranges: false` ignores `Range`, and `maxRange` caps what one answer holds.
 * - `gzip`: `"stored"` encodes the file and then cuts ranges from that; `"live"` encodes only answers with no range.
 * - `headers` go on every answer; `chunked` leaves out `Content-Length`.
 * - `dropAfter(request)`, `stallAfter(request)`: how many bytes to send before the connection is cut, or goes quiet.
 * - `intercept(request, response)`: answers in the server's place, where it returns true.
 */
export async function serveFiles(t, files, habits = {}) {
  const requests = [];
  const server = await listen((incoming, response) => {
    const path = decodeURIComponent(incoming.url.split("?")[0].slice(1));
    const request = { path, range: incoming.headers.range, index: requests.length, sent: 0, open: true };
    requests.push(request);
    response.on("close", () => (request.open = false));
    response.setHeaders(new Headers(habits.headers));
    if (habits.intercept?.(request, response)) return;
    if (!Object.hasOwn(files, path)) return response.writeHead(404).end("no such file");

    let body = files[path];
    const asked = habits.ranges !== false && /^bytes=(\d+)-(\d*)$/.exec(request.range ?? "");
    if (habits.gzip === "stored" || (habits.gzip === "live" && !asked)) {
      body = gzipSync(body, { level: 1 });
      response.setHeader("content-encoding", "gzip");
    }
    if (asked) {
      const start = Number(asked[1]);
      if (start >= body.length) return response.writeHead(416, { "content-range": `bytes */${body.length}` }).end();
      const end = Math.min(body.length, Number(asked[2] || Infinity) + 1, start + (habits.maxRange ?? Infinity));
      response.statusCode = 206;
      response.setHeader("content-range", `bytes ${start}-${end - 1}/${body.length}`);
      body = body.subarray(start, end);
    }
    if (!habits.chunked) response.setHeader("content-length", body.length);
    const drop = habits.dropAfter?.(request) ?? Infinity;
    request.sent = Math.min(body.length, drop, habits.stallAfter?.(request) ?? Infinity);
    response.write(body.subarray(0, request.sent), () => {
      if (request.sent === body.length) response.end();
      else if (request.sent === drop) response.socket?.end();
    });
  });
  t.after(() => server.close());
  return { url: server.url, requests };
}
