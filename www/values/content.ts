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
  ["jpeg", /^ffd8ff/],
  ["png", /^89504e470d0a1a0a/],
  ["gif", /^474946383[79]61/],
  ["webp", /^52494646.{8}57454250/],
];

/** A serialized TensorProto starts with its dtype, and then its shape. */
const TENSOR_SIGNATURE = /^08..12/;
const MAX_REPEATED = 1 << 16;

const CONTROL_CHARACTER = /[^\P{Cc}\t\n\r]/u;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function hex(bytes: Uint8Array, separator = ""): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(separator);
}

export function contentOf(bytes: Uint8Array): Content {
  const start = hex(bytes.subarray(0, 12));
  const picture = SIGNATURES.find(([, signature]) => signature.test(start));
  if (picture) return { kind: "picture", format: picture[0] };
  const tensor = TENSOR_SIGNATURE.test(start) && serializedTensor(bytes);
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
