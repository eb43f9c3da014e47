// TFRecord files whose records carry their own numbers, so that a lost, repeated or misplaced byte shows.
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { open } from "tfdata-wasm";
import { framed } from "../../bench/jobs/framing.js";

export const range = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

/** Each record is a zero, which no message starts with, its number, and noise. */
export function numberedRecords(count, { first = 0, recordBytes = 1000 } = {}) {
  const record = (number) => {
    const bytes = randomBytes(recordBytes - 16).fill(0, 0, 1);
    bytes.writeUInt32LE(number, 1);
    return framed(bytes);
  };
  return Buffer.concat(range(count, first).map(record));
}

export const numberOf = ({ data: [bytes] }) => new DataView(bytes.buffer, bytes.byteOffset).getUint32(1, true);

export async function numbersOf(dataset) {
  const numbers = [];
  for await (const element of dataset) numbers.push(numberOf(element));
  return numbers;
}

export const numbersIn = async (source, options) => numbersOf(await open(source, options));

/** A folder that holds `files`, by relative path, until the test `t` ends. */
export function folderWith(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tfdata-sources-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** The relative paths of all files below a folder. */
export const filesBelow = (folder) =>
  readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
