// Detects what a string value contains.
import { isBytes } from "../values/check.js";
import { invalidArgument } from "../errors.js";
import { textOrBytes } from "../values/plain.js";

/** Each pattern is matched against a string's first bytes, with each byte taken as one character. */
/* eslint-disable no-control-regex -- signatures are binary */
const SIGNATURES = {
  jpeg: /^\xff\xd8\xff/,
  png: /^\x89PNG\r\n/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF....WEBP/s,
  bmp: /^BM....\0\0\0\0..\0\0/s,
  wav: /^RIFF....WAVE/s,
  flac: /^fLaC/,
  ogg: /^OggS/,
  mp4: /^\0\0\0.ftyp/s,
  npy: /^\x93NUMPY/,
  // `tf.io.serialize_tensor` writes a dtype, and then a shape that is empty or starts with a dimension.
  tensor: /^\x08[\x01-\x21]\x12(?:\0|.\x12)/s,
};
/* eslint-enable no-control-regex */
const SIGNATURE_BYTES = 14;

/** What a string value contains. `tensor` is the output of `tf.io.serialize_tensor`. */
export type StringContent = "text" | "binary" | keyof typeof SIGNATURES;

const TAB = 0x09;
const CARRIAGE_RETURN = 0x0d;
const ESCAPE = 0x1b;

/**
 * Detects what a string value contains, by the rule that `summary()` uses.
 *
 * Valid UTF-8 with no control characters other than white space and escape is `text`, whatever it starts with.
 * Other bytes are identified by their signature, without being decoded, and are `binary` if they have none.
 */
export function detectContent(bytes: Uint8Array): StringContent {
  if (!isBytes(bytes)) throw invalidArgument("must be a Uint8Array", "bytes");
  return detectInRange(bytes, 0, bytes.length);
}

function detectInRange(bytes: Uint8Array, start: number, end: number): StringContent {
  if (isText(bytes, start, end)) return "text";
  const head = String.fromCharCode(...bytes.subarray(start, Math.min(end, start + SIGNATURE_BYTES)));
  const formats = Object.keys(SIGNATURES) as (keyof typeof SIGNATURES)[];
  return formats.find((format) => SIGNATURES[format].test(head)) ?? "binary";
}

function isText(bytes: Uint8Array, start: number, end: number): boolean {
  let allBits = 0;
  for (let index = start; index < end; index++) {
    const byte = bytes[index];
    if (byte < 0x20 && byte !== ESCAPE && (byte < TAB || byte > CARRIAGE_RETURN)) return false;
    allBits |= byte;
  }
  return allBits < 0x80 || typeof textOrBytes(bytes.subarray(start, end)) === "string";
}
