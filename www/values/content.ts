// What the bytes of a string value hold.
import { type Tensor, TensorProto, fromTensorProto } from "tfdata-wasm";
import { isTensor } from "./fields.js";

export type PictureFormat = "jpeg" | "png" | "gif" | "webp";

export type Content =
  | { kind: "picture"; format: PictureFormat }
  | { kind: "tensor"; tensor: Tensor }
  | { kind: "text"; text: string }
  | { kind: "bytes" };

/** Only these are ever handed to the browser as pictures: SVG can hold scripts and links, so it stays text. */
const SIGNATURES: [PictureFormat, RegExp][] = [
  ["jpeg", /^\xff\xd8\xff/],
  ["png", /^\x89PNG\r\n/],
  ["gif", /^GIF8[79]a/],
  ["webp", /^RIFF.{4}WEBP/s],
];

/** The first bytes of the signatures, which spare most strings the search. */
const PICTURE_STARTS = [0xff, 0x89, 0x47, 0x52];
const MAX_REPEATED = 1 << 16;

const CONTROL_CHARACTER = /[^\P{Cc}\t\n\r]/u;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function hex(bytes: Uint8Array, separator = ""): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(separator);
}

export function contentOf(bytes: Uint8Array): Content {
  const start = PICTURE_STARTS.includes(bytes[0]) && String.fromCharCode(...bytes.subarray(0, 12));
  const picture = start && SIGNATURES.find(([, signature]) => signature.test(start));
  if (picture) return { kind: "picture", format: picture[0] };
  // A serialized TensorProto starts with the tags of its dtype and its shape.
  const tensor = bytes[0] === 0x08 && bytes[2] === 0x12 && serializedTensor(bytes);
  if (tensor) return { kind: "tensor", tensor };
  const text = attempt(() => utf8.decode(bytes));
  return text === undefined || looksBinary(text) ? { kind: "bytes" } : { kind: "text", text };
}

/** A proto may leave its values to be repeated, so that a few bytes claim gigabytes. No guess is worth that. */
export function serializedTensor(bytes: Uint8Array): Tensor | undefined {
  return attempt(() => {
    const proto = TensorProto.decode(bytes);
    const size = (proto.tensorShape?.dim ?? []).reduce((total, { size }) => total * Number(size), 1);
    const value = proto.$unknown || size > bytes.length + MAX_REPEATED ? null : fromTensorProto(proto);
    return isTensor(value) ? value : undefined;
  });
}

/** Scraped text has a stray control character now and then; packed numbers are full of them. */
function looksBinary(text: string): boolean {
  if (!CONTROL_CHARACTER.test(text)) return false;
  const sample = text.slice(0, 200);
  return (sample.split(CONTROL_CHARACTER).length - 1) * 40 > sample.length;
}

/** For a guess, where failing only means that the guess was wrong. */
export function attempt<T>(guess: () => T): T | undefined {
  try {
    return guess();
  } catch {
    return undefined;
  }
}

export function pictureBlob(bytes: Uint8Array, format: PictureFormat): Blob {
  return new Blob([bytes as Uint8Array<ArrayBuffer>], { type: `image/${format}` });
}
