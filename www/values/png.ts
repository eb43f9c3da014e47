// Writes a `[h, w]` or `[h, w, channels]` tensor as a PNG file.
import { encode } from "fast-png";
import type { Tensor } from "tfdata-wasm";
import { toPixels } from "./pixels.js";
import { finiteRange, isInteger, numbersOf } from "./tensors.js";

/** Returns the number of bits with which a PNG holds these values exactly, or `undefined` if it cannot. */
export function exactDepth(tensor: Tensor): 8 | 16 | undefined {
  if (tensor.dtype === "uint8" || tensor.dtype === "uint16") return tensor.dtype === "uint8" ? 8 : 16;
  if (!isInteger(tensor)) return undefined;
  const [min, max] = finiteRange(numbersOf(tensor));
  if (min < 0 || max > 0xffff) return undefined;
  return max > 0xff ? 16 : 8;
}

/** Keeps the values if it can. Otherwise it writes the pixels that the page shows, as `toPixels` draws them. */
export function toPng(tensor: Tensor, heatChannel?: number): Uint8Array {
  const depth = exactDepth(tensor);
  if (!depth) {
    const { width, height, data } = toPixels(tensor, Infinity, heatChannel);
    return encode({ width, height, data });
  }
  const [height, width, channels = 1] = tensor.shape;
  const numbers = numbersOf(tensor);
  const data = depth === 8 ? Uint8Array.from(numbers, Number) : Uint16Array.from(numbers, Number);
  return encode({ width, height, channels, depth, data });
}
