// What a string holds, told from its first bytes.
import { textOrBytes } from "../values/plain.js";

/** Matched against a string's first bytes, each taken as one character. */
/* eslint-disable no-control-regex -- signatures are binary */
const SIGNATURES = Object.entries({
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
  // What `tf.io.serialize_tensor` gives: a dtype, then a shape that is empty or starts with a dimension.
  tensor: /^\x08[\x01-\x21]\x12(?:\0|.\x12)/s,
});
/* eslint-enable no-control-regex */
const SIGNATURE_BYTES = 14;

const TAB = 0x09;
const CARRIAGE_RETURN = 0x0d;
const ESCAPE = 0x1b;

function isText(bytes: Uint8Array, start: number, end: number): boolean {
  let union = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (byte < 0x20 && byte !== ESCAPE && (byte < TAB || byte > CARRIAGE_RETURN)) return false;
    union |= byte;
  }
  return union < 0x80 || typeof textOrBytes(bytes.subarray(start, end)) === "string";
}

function contentOf(bytes: Uint8Array, start: number, end: number): string {
  if (isText(bytes, start, end)) return "text";
  const head = String.fromCharCode(...bytes.subarray(start, Math.min(end, start + SIGNATURE_BYTES)));
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0] ?? "binary";
}

/** What a field holds, given what it held so far and one more string. An empty string says nothing. */
export function mergedContent(
  soFar: string | undefined,
  bytes: Uint8Array,
  start: number,
  end: number,
): string | undefined {
  if (start === end || soFar === "mixed") return soFar;
  const content = contentOf(bytes, start, end);
  if (soFar === undefined || soFar === content) return content;
  // Raw bytes now and then happen to spell text.
  return [soFar, content].every((kind) => kind === "text" || kind === "binary") ? "binary" : "mixed";
}
