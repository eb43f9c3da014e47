// TFRecord framing on npm's crc-32, which owes nothing to the package.
import crc32c from "crc-32/crc32c.js";

/** @param {Uint8Array} bytes */
export function maskedCrc(bytes) {
  const crc = crc32c.buf(bytes);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

/** @param {Uint8Array} record */
export function framed(record) {
  const frame = Buffer.alloc(record.length + 16);
  frame.writeUInt32LE(record.length);
  frame.writeUInt32LE(maskedCrc(frame.subarray(0, 8)), 8);
  frame.set(record, 12);
  frame.writeUInt32LE(maskedCrc(record), 12 + record.length);
  return frame;
}
