// The files that the manual's examples name.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { open, tensor, writeDataset } from "tfdata-wasm";
import { root } from "../../scripts/shell.js";
import { numberedRecords } from "./numbered.js";

const FIXTURES = {
  "train.tfrecord": "datasets/tfrecord-zlib-no-extension/train-00000-of-00001",
  "damaged.tfrecord": "datasets/tfrecord-bad-checksum/data.tfrecord",
  "runs/train": "datasets/save-gzip/dataset",
  "tfds/episodes": "tfds/episodes/episodes",
  "train.array_record": "array-record/default/data.array_record",
  "table.parquet": "tables/tfrecord-example.parquet",
  "logs/train": "conversions/events",
  protos: "schemas",
};

/** The shade of each picture. One kitten is there twice, and one dog is in both folders. */
const PICTURES = {
  "photos/cat": [0, 1, 2, 3, 4, 5, 6, 7],
  "photos/dog": [10, 11, 12, 13, 14, 15, 16, 17],
  "photos/kitten": [20, 21, 22, 22],
  "more-photos/cat": [8, 9],
  "more-photos/dog": [17, 18],
};

function pngChunk(type, data) {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), Buffer.from(data), Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** A colour PNG file of one grey pixel. */
function png(shade) {
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    pngChunk("IHDR", [0, 0, 0, 1, 0, 0, 0, 1, 8, 2, 0, 0, 0]),
    pngChunk("IDAT", deflateSync(Uint8Array.of(0, shade, shade, shade))),
    pngChunk("IEND", []),
  ]);
}

export async function writeManualInputs(folder) {
  const at = (path) => join(folder, path);
  function write(path, bytes) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), bytes);
  }
  for (const [name, path] of Object.entries(FIXTURES))
    cpSync(join(root, "tests/fixtures", path), at(name), { recursive: true });
  for (const [path, shades] of Object.entries(PICTURES))
    shades.forEach((shade, index) => write(`${path}/${index}.png`, png(shade)));
  for (const index of [0, 1]) write(`shards/train-0000${index}-of-00002`, numberedRecords(5));

  const splits = { train: await open(at("photos")), test: await open(at("more-photos")) };
  await writeDataset(at("tfds/pets"), splits, { format: "tfds" });
  const digit = { image: tensor(new Uint8Array(4), { shape: [2, 2] }), label: tensor(7n) };
  await writeDataset(at("arrays"), [digit, digit], { format: "npy" });
  await writeDataset(at("table.arrow"), [digit], { format: "arrow" });
}
