// The peer: the fastest parts on npm, put together with care. It checks every checksum and decodes every record.
// It is told the compression, declares only the fields that these files use, and never awaits an element.
import { createReadStream, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createGunzip } from "node:zlib";
import { snappyUncompressor } from "hysnappy";
import protobuf from "protobufjs";
import { maskedCrc } from "./framing.js";

const { root: schema } = protobuf.parse(`
  syntax = "proto3";
  message Metadata { string run_id = 2; repeated int32 dtype = 5; }
  message Tensor {
    message Shape { message Dim { int32 size = 1; } repeated Dim dim = 2; }
    int32 dtype = 1; Shape shape = 2; bytes content = 4;
  }
  message Example {
    message Bytes { repeated bytes value = 1; }
    message Floats { repeated float value = 1; }
    message Integers { repeated int64 value = 1; }
    message Feature { oneof kind { Bytes bytes = 1; Floats floats = 2; Integers integers = 3; } }
    message Features { map<string, Feature> feature = 1; }
    Features features = 1;
  }`);
const [Metadata, Tensor, Example] = ["Metadata", "Tensor", "Example"].map((name) => schema.lookupType(name));

/** @type {Record<number, import("../../js/values/dtypes.js").TypedArrayConstructor>} */
const ARRAYS = { 1: Float32Array, 3: Int32Array, 4: Uint8Array, 9: BigInt64Array };
const PIECE_BYTES = 2 ** 20;

/**
 * Cuts chunks into frames, and copies only a frame that straddles two.
 * @param {number} headerBytes
 * @param {(bytes: Buffer, at: number) => number} lengthAt the length of the whole frame, from its header
 * @param {(bytes: Buffer, start: number, end: number) => void} onFrame
 */
function splitter(headerBytes, lengthAt, onFrame) {
  /** @type {Buffer} */
  let carried = Buffer.alloc(0);
  /** @param {Buffer} chunk */
  const push = (chunk) => {
    let at = 0;
    while (carried.length > 0 && at < chunk.length) {
      const needed = () => (carried.length < headerBytes ? headerBytes : lengthAt(carried, 0)) - carried.length;
      carried = Buffer.concat([carried, chunk.subarray(at, (at += needed()))]);
      if (needed() > 0) continue;
      onFrame(carried, 0, carried.length);
      carried = Buffer.alloc(0);
    }
    while (at + headerBytes <= chunk.length) {
      const end = at + lengthAt(chunk, at);
      if (end > chunk.length) break;
      onFrame(chunk, at, end);
      at = end;
    }
    if (at < chunk.length) carried = chunk.subarray(at);
  };
  const finish = () => {
    if (carried.length > 0) throw new Error("the file is cut short");
  };
  return { push, finish };
}

/**
 * @param {string} path
 * @param {string} compression
 * @param {(record: Buffer) => void} onRecord
 */
async function readRecords(path, compression, onRecord) {
  const records = splitter(
    12,
    (bytes, at) => bytes.readUInt32LE(at) + 16,
    (bytes, start, end) => {
      const record = bytes.subarray(start + 12, end - 4);
      const headerIsSound = maskedCrc(bytes.subarray(start, start + 8)) === bytes.readUInt32LE(start + 8);
      if (!headerIsSound || maskedCrc(record) !== bytes.readUInt32LE(end - 4)) throw new Error("a wrong checksum");
      onRecord(record);
    },
  );
  const uncompress = snappyUncompressor();
  const blocks = splitter(
    4,
    (bytes, at) => bytes.readUInt32BE(at) + 4,
    (bytes, start, end) => {
      const block = bytes.subarray(start + 4, end);
      records.push(Buffer.from(uncompress(block, protobuf.Reader.create(block).uint32()).buffer));
    },
  );
  const file = createReadStream(path, { highWaterMark: PIECE_BYTES });
  // Node inflates on another thread, which the peer is welcome to.
  const chunks = compression === "gzip" ? file.pipe(createGunzip({ chunkSize: PIECE_BYTES })) : file;
  for await (const chunk of chunks) (compression === "snappy" ? blocks : records).push(chunk);
  blocks.finish();
  records.finish();
}

/** @param {Buffer} record */
function decodeTensor(record) {
  const { dtype, shape, content } = Tensor.decode(record);
  const Items = ARRAYS[dtype];
  let { buffer, byteOffset } = content;
  if (byteOffset % Items.BYTES_PER_ELEMENT !== 0) {
    // A typed array must be aligned. Node's pool is the cheapest aligned memory.
    const copy = Buffer.allocUnsafe(content.length);
    copy.set(content);
    ({ buffer, byteOffset } = copy);
  }
  const data = new Items(buffer, byteOffset, content.length / Items.BYTES_PER_ELEMENT);
  return { dtype, shape: shape.dim.map((/** @type {{ size: number }} */ { size }) => size), data };
}

/** @typedef {ReturnType<typeof decodeTensor>[]} Components */
/** @typedef {{ value: unknown[] }} List */
/** @typedef {Record<string, { bytes?: List, floats?: List, integers?: List }>} Features */

/**
 * @param {string} path
 * @param {(element: Components | Features) => void} onElement
 */
export async function readElements(path, onElement) {
  const compression = path.slice(path.lastIndexOf("-") + 1);
  if (statSync(path).isFile()) {
    return readRecords(path, compression, (record) => onElement(Example.decode(record).features.feature));
  }
  const { runId, dtype } = Metadata.decode(readFileSync(join(path, "snapshot.metadata")));
  /** @type {Components} */
  let components = [];
  await readRecords(join(path, runId, "00000000.shard/00000000.snapshot"), compression, (record) => {
    if (components.push(decodeTensor(record)) < dtype.length) return;
    onElement(components);
    components = [];
  });
}

/**
 * @param {unknown} _tfdata
 * @param {string} path
 */
export async function elements(_tfdata, path) {
  let count = 0;
  await readElements(path, () => count++);
  return count;
}
