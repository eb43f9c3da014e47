// Decodes picture files to the pixels that TensorFlow would get from them.
import type { PictureFormat } from "./content.js";
import type { Drawing } from "./pixels.js";

const JPEG_EXIF = 0xe1;
const JPEG_COLOUR_PROFILE = 0xe2;
const JPEG_START_OF_SCAN = 0xda;
const PNG_SIGNATURE_BYTES = 8;
const PNG_DISPLAY_CHUNKS = ["eXIf", "iCCP", "gAMA", "cHRM", "cICP"];

type Range = [start: number, end: number];

/** TensorFlow ignores a picture's rotation and colour profile, so they are removed before a browser applies them. */
export function pictureBlob(bytes: Uint8Array, format: PictureFormat): Blob {
  const removed = format === "jpeg" ? jpegDisplaySegments(bytes) : format === "png" ? pngDisplayChunks(bytes) : [];
  const edges = [0, ...removed.flat(), bytes.length];
  const parts = Array.from({ length: edges.length / 2 }, (_, at) => bytes.subarray(edges[2 * at], edges[2 * at + 1]));
  return new Blob(parts as BlobPart[], { type: `image/${format}` });
}

function jpegDisplaySegments(bytes: Uint8Array): Range[] {
  const ranges: Range[] = [];
  for (let start = 2; bytes[start] === 0xff && start + 4 <= bytes.length && bytes[start + 1] !== JPEG_START_OF_SCAN;) {
    const marker = bytes[start + 1];
    // Any number of 0xff bytes may pad a marker.
    const end = marker === 0xff ? start + 1 : start + 2 + 256 * bytes[start + 2] + bytes[start + 3];
    if (marker === JPEG_EXIF || marker === JPEG_COLOUR_PROFILE) ranges.push([start, end]);
    start = end;
  }
  return ranges;
}

function pngDisplayChunks(bytes: Uint8Array): Range[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const ranges: Range[] = [];
  for (let start = PNG_SIGNATURE_BYTES; start + 8 <= bytes.length;) {
    const end = start + 12 + view.getUint32(start);
    if (PNG_DISPLAY_CHUNKS.includes(String.fromCharCode(...bytes.subarray(start + 4, start + 8))))
      ranges.push([start, end]);
    start = end;
  }
  return ranges;
}

/**
 * Draws a file no larger than `maxSide`, or returns `undefined` if it does not decode. Without smoothing, every pixel
 * of the result is one of the original's.
 */
export async function decodeFile(
  bytes: Uint8Array,
  format: PictureFormat,
  maxSide: number,
  smooth: boolean,
): Promise<Drawing | undefined> {
  const bitmap = await createImageBitmap(pictureBlob(bytes, format)).catch(() => undefined);
  if (!bitmap) return undefined;
  const { width, height } = bitmap;
  const scale = Math.min(1, maxSide / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  const context = canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingEnabled = smooth;
  context.imageSmoothingQuality = "medium";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return { pixels: context.getImageData(0, 0, canvas.width, canvas.height), width, height };
}
