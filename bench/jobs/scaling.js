// Inputs of any size that cost little to make, and passes over them.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { framed } from "./framing.js";
import { batches } from "./ours.js";

/** @param {number} count */
function zeroRecords(count, recordBytes = 10_000) {
  return Buffer.concat(Array(count).fill(framed(new Uint8Array(recordBytes - 16))));
}

/**
 * Reads a stream of this many megabytes, in 10 kB records. Each chunk is new, as from a socket.
 * @param {import("./ours.js").Package} tfdata
 * @param {number} megabytes
 */
export function stream(tfdata, megabytes) {
  const megabyte = zeroRecords(100);
  async function* chunks() {
    for (let sent = 0; sent < megabytes; sent++) yield Buffer.from(megabyte);
  }
  return batches(tfdata, chunks(), 1024);
}

/**
 * Writes a gzip file that decompresses to this many hundred megabytes, at several hundred to one.
 * @param {string} path
 * @param {number} hundreds
 */
export function writeBomb(path, hundreds) {
  writeFileSync(path, Buffer.concat(Array(hundreds).fill(gzipSync(zeroRecords(10_000)))));
}

/**
 * Writes a folder of TFRecord shards, each of a hundred 1 kB records.
 * @param {string} folder
 * @param {number} count
 * @param {boolean} gzipped
 */
export function writeShards(folder, count, gzipped) {
  const padded = (/** @type {number} */ number) => String(number).padStart(5, "0");
  const plain = zeroRecords(100, 1000);
  const shard = gzipped ? gzipSync(plain) : plain;
  mkdirSync(folder);
  for (let index = 0; index < count; index++) {
    writeFileSync(join(folder, `part-${padded(index)}-of-${padded(count)}`), shard);
  }
}
