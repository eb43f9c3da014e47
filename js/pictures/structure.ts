// Checks that a JPEG or PNG file is whole, without decoding its pixels.
import crc32 from "crc-32";

/** Returns what is wrong with the picture, if anything. */
export function findFault(bytes: Uint8Array, format: "jpeg" | "png"): Fault | undefined {
  return format === "png" ? checkPng(bytes) : checkJpeg(bytes);
}

export interface Fault {
  code: "truncated" | "malformed" | "checksum";
  cause: string;
}

const PNG_SIGNATURE_BYTES = 8;
/** The length, the type and the checksum of a chunk. */
const PNG_CHUNK_BYTES = 12;

function checkPng(bytes: Uint8Array): Fault | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let hasPixels = false;
  for (let at = PNG_SIGNATURE_BYTES, end; at + PNG_CHUNK_BYTES <= bytes.length; at = end) {
    const type = String.fromCharCode(...bytes.subarray(at + 4, at + 8));
    if (!/^[A-Za-z]{4}$/.test(type) || (at === PNG_SIGNATURE_BYTES && type !== "IHDR")) {
      return { code: "malformed", cause: `the PNG picture has no valid chunk at byte ${at}` };
    }
    if ((end = at + PNG_CHUNK_BYTES + view.getUint32(at)) > bytes.length) break;
    // A decoder ignores damage in an optional chunk, whose name starts with a small letter.
    if (/^[A-Z]/.test(type) && crc32.buf(bytes.subarray(at + 4, end - 4)) !== view.getInt32(end - 4)) {
      return { code: "checksum", cause: `the PNG picture's ${type} chunk at byte ${at} has a wrong checksum` };
    }
    hasPixels ||= type === "IDAT";
    if (type === "IEND") return hasPixels ? undefined : { code: "malformed", cause: "the PNG picture has no pixels" };
  }
  return { code: "truncated", cause: `the PNG picture is cut short after ${bytes.length} bytes` };
}

const [START_OF_SCAN, END_OF_IMAGE] = [0xda, 0xd9];
/** 0 follows a byte 0xff in compressed data. The others are restart markers, which have no length. */
const hasNoSegment = (marker: number): boolean => marker <= 1 || (marker >= 0xd0 && marker <= 0xd7);
const startsFrame = (marker: number): boolean => marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);

/** Segments are skipped by their lengths, so the end of an embedded thumbnail is not taken for the picture's end. */
function checkJpeg(bytes: Uint8Array): Fault | undefined {
  let [hasFrame, hasScan] = [false, false];
  for (let at = 2; (at = bytes.indexOf(0xff, at)) >= 0 && at + 1 < bytes.length;) {
    const marker = bytes[at + 1];
    if (marker === END_OF_IMAGE) {
      return hasFrame && hasScan ? undefined : { code: "malformed", cause: "the JPEG picture has no pixels" };
    }
    if (marker === 0xff || hasNoSegment(marker)) {
      at++;
      continue;
    }
    if (at + 4 > bytes.length) break;
    const length = (bytes[at + 2] << 8) | bytes[at + 3];
    if (marker < 0xc0 || marker === 0xd8 || length < 2) {
      return { code: "malformed", cause: `the JPEG picture has no valid segment at byte ${at}` };
    }
    hasFrame ||= startsFrame(marker);
    hasScan ||= marker === START_OF_SCAN;
    at += 2 + length;
  }
  return { code: "truncated", cause: `the JPEG picture is cut short after ${bytes.length} bytes` };
}
