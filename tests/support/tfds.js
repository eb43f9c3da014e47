import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { open } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";

export const TFDS_FIXTURES = join(import.meta.dirname, "../fixtures/tfds");

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** A fixture's folder of shards, and what TFDS read from it. */
export function tfdsFixture(name) {
  const expected = readJson(TFDS_FIXTURES, name, "expected.json");
  return { ...expected, folder: join(TFDS_FIXTURES, name, expected.entry) };
}

/** An object of datasets, by the names of the splits. */
export async function openSplits(folder, names, options) {
  const entry = async (split) => [split, await open(folder, { split, formats: [arrayRecord], ...options })];
  return Object.fromEntries(await Promise.all(names.map(entry)));
}

export const openJsonLines = (rows) => open(new Blob(rows.map((row) => `${JSON.stringify(row)}\n`)), { kind: "jsonl" });

/** A PNG file of one pixel. `more` has further chunks, by their names. */
export function onePixel(colorType, depth, pixel, more = {}) {
  const word = (number) => Buffer.from(Uint32Array.of(number).buffer).reverse();
  const chunk = ([name, data]) => {
    const body = Buffer.concat([Buffer.from(name), Buffer.from(data)]);
    return [word(data.length), body, word(crc32(body))];
  };
  const header = [0, 0, 0, 1, 0, 0, 0, 1, depth, colorType, 0, 0, 0];
  const chunks = { IHDR: header, ...more, IDAT: deflateSync(Buffer.from([0, ...pixel])), IEND: [] };
  const signature = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
  return new Uint8Array(Buffer.concat([signature, ...Object.entries(chunks).flatMap(chunk)]));
}
