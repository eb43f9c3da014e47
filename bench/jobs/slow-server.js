// A server on loopback that answers late, and shares a limited bandwidth among its connections. It prints its port.
// Every path is a file of the size that its first part gives, and /requests is the number of requests since the last.
import { createServer } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { framed } from "./framing.js";

const [latencyMs, bytesPerSecond, maxSize] = process.argv.slice(2).map(Number);
const PIECE_BYTES = 256 << 10;
const content = Buffer.alloc(maxSize, framed(new Uint8Array(1000 - 16)));
let [requests, busyUntil] = [0, 0];

/** @type {(...args: Parameters<import("node:http").RequestListener>) => Promise<unknown>} */
async function answer({ url = "", headers }, response) {
  if (url === "/requests") return response.end(String(requests), () => (requests = 0));
  requests++;
  await delay(latencyMs);
  if (url.includes("@")) return response.writeHead(404).end();
  const size = Number(url.split("/")[1]);
  const [, first = 0, last] = /(\d+)-(\d*)/.exec(headers.range ?? "") ?? [];
  const [start, end] = [Number(first), Math.min(size, Number(last || size) + 1)];
  const range = headers.range && { "content-range": `bytes ${start}-${end - 1}/${size}` };
  response.writeHead(range ? 206 : 200, { "content-length": end - start, ...range });
  for (let at = start; at < end; at += PIECE_BYTES) {
    const piece = content.subarray(at, Math.min(at + PIECE_BYTES, end));
    // A timer is late by a millisecond or two, which must not count as an idle line.
    busyUntil = Math.max(busyUntil, performance.now() - 3) + (1e3 * piece.length) / bytesPerSecond;
    if (busyUntil > performance.now()) await delay(busyUntil - performance.now());
    response.write(piece);
  }
  return response.end();
}

const server = createServer((request, response) => void answer(request, response)).listen(0, "127.0.0.1", () => {
  console.log(/** @type {import("node:net").AddressInfo} */ (server.address()).port);
});
