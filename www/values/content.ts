// Decides how to show the bytes of a string value.
import { type Tensor, TensorProto, detectContent, fromTensorProto, isTensor } from "tfdata-wasm";

/** Only these formats are given to the browser as pictures. SVG can contain scripts and links, so it stays text. */
const PICTURE_FORMATS = ["jpeg", "png", "gif", "webp", "bmp"] as const;

export type PictureFormat = (typeof PICTURE_FORMATS)[number];

const SOUND_FORMATS = ["wav", "flac", "ogg", "mp3"] as const;

export type SoundFormat = (typeof SOUND_FORMATS)[number];

export type Content =
  | { kind: "picture"; format: PictureFormat }
  | { kind: "sound"; format: SoundFormat }
  | { kind: "tensor"; tensor: Tensor }
  | { kind: "text"; text: string }
  | { kind: "bytes" };

const MAX_REPEATED_VALUES = 1 << 16;

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

export const isPictureFormat = (name: string | undefined): name is PictureFormat =>
  PICTURE_FORMATS.some((format) => format === name);

export function hex(bytes: Uint8Array, separator = ""): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(separator);
}

export function contentOf(bytes: Uint8Array): Content {
  const detected = detectContent(bytes);
  if (detected === "text" || (detected === "binary" && isMostlyText(bytes)))
    return { kind: "text", text: utf8.decode(bytes) };
  if (isPictureFormat(detected)) return { kind: "picture", format: detected };
  const sound = SOUND_FORMATS.find((format) => format === detected);
  if (sound) return { kind: "sound", format: sound };
  const tensor = detected === "tensor" && serializedTensor(bytes);
  return tensor ? { kind: "tensor", tensor } : { kind: "bytes" };
}

/** A `TensorProto` may repeat its last value to fill its shape. One that would grow very large is not expanded. */
export function serializedTensor(bytes: Uint8Array): Tensor | undefined {
  return attempt(() => {
    const proto = TensorProto.decode(bytes);
    const size = (proto.tensorShape?.dim ?? []).reduce((total, { size }) => total * Number(size), 1);
    const value = proto.$unknown || size > bytes.length + MAX_REPEATED_VALUES ? null : fromTensorProto(proto);
    return isTensor(value) ? value : undefined;
  });
}

/** Scraped text may have a stray control character, and is still easier to read as text than as hex. */
function isMostlyText(bytes: Uint8Array): boolean {
  const sample = utf8.decode(bytes.subarray(0, 200));
  const unreadable = sample.match(/[^\P{Cc}\t\n\r]|\ufffd(?!$)/gu) ?? [];
  return unreadable.length * 40 <= sample.length && !utf8.decode(bytes).includes("\ufffd");
}

/** Returns `undefined` if `guess` throws. Use it where an error only means that a guess was wrong. */
export function attempt<T>(guess: () => T): T | undefined {
  try {
    return guess();
  } catch {
    return undefined;
  }
}
