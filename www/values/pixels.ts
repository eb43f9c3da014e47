// Tensors as pictures and heat maps.
import type { Tensor } from "tfdata-wasm";
import { finiteRange, isInteger, numbersOf, stringsOf } from "./tensors.js";

export interface Drawing {
  pixels: ImageData;
  /** The size before the picture was reduced. */
  width: number;
  height: number;
}

/** Stops along a scale from dark violet to yellow, whose lightness rises evenly. */
export const HEAT_STOPS = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

/** How many of the last dimensions make one picture: 3 with channels, 2 without, 0 where it cannot be drawn. */
export function pictureRank(tensor: Tensor): 0 | 2 | 3 {
  const { shape } = tensor;
  if (stringsOf(tensor) || shape.length < 2 || shape.includes(0)) return 0;
  return shape.length >= 3 && [1, 3, 4].includes(shape[shape.length - 1]) ? 3 : 2;
}

/** Whether a person would take it for a picture rather than for a small matrix or a signal. */
export function looksLikePicture(tensor: Tensor): boolean {
  const rank = pictureRank(tensor);
  const [height, width] = tensor.shape.slice(-rank);
  return rank > 0 && Math.min(height, width) >= Math.max(8, Math.max(height, width) / 100);
}

/** Bytes and fractions of one keep their usual scale; anything else is stretched over its own range. */
export function pixelRange(tensor: Tensor, heat: boolean): [number, number] {
  const [min, max] = finiteRange(numbersOf(tensor));
  if (min > max) return [0, 1];
  if (heat || min < 0) return [min, max];
  if (max <= 1) return [0, 1];
  const isMask = isInteger(tensor) && max < 32 && (tensor.shape[2] ?? 1) === 1;
  return max <= 255 && max >= 8 && !isMask ? [0, 255] : [min, max];
}

/** Matrices of bytes are grey pictures; other matrices are measurements. */
export const prefersHeat = (tensor: Tensor): boolean => pictureRank(tensor) === 2 && tensor.dtype !== "uint8";

/**
 * Draws `[h, w]` or `[h, w, 1|3|4]`, taking every nth pixel to stay within `maxSide`; with `heatChannel`, a heat map
 * of that channel. NaN is transparent.
 */
export function toPixels(tensor: Tensor, maxSide: number, heatChannel?: number): ImageData {
  const heat = heatChannel !== undefined;
  const [, , channels = 1] = tensor.shape;
  const numbers = numbersOf(tensor);
  const [min, max] = pixelRange(tensor, heat);
  const level = (at: number): number => (Number(numbers[at]) - min) / (max - min || 1);
  return samplePixels(tensor, maxSide, (at, out, offset) => {
    const first = level(at + (heatChannel ?? 0));
    for (let colour = 0; colour < 3; colour++) {
      out[offset + colour] = heat ? heatLevel(first, colour) : 255 * (channels > 1 ? level(at + colour) : first);
    }
    out[offset + 3] = Number.isNaN(first) ? 0 : channels === 4 && !heat ? 255 * level(at + 3) : 255;
  });
}

/** Calls `paint` with the position in the tensor of every nth pixel, and with the place for its RGBA bytes. */
export function samplePixels(
  { shape: [height, width, channels = 1] }: Tensor,
  maxSide: number,
  paint: (at: number, out: Uint8ClampedArray, offset: number) => void,
): ImageData {
  const step = Math.max(1, Math.ceil(Math.max(height, width) / maxSide));
  const image = new ImageData(Math.ceil(width / step), Math.ceil(height / step));
  for (let y = 0, offset = 0; y < height; y += step) {
    for (let x = 0; x < width; x += step, offset += 4) paint((y * width + x) * channels, image.data, offset);
  }
  return image;
}

function heatLevel(level: number, colour: number): number {
  const position = Math.min(Math.max(level || 0, 0), 1) * (HEAT_STOPS.length - 1);
  const [below, above] = [HEAT_STOPS[Math.floor(position)][colour], HEAT_STOPS[Math.ceil(position)][colour]];
  return below + (above - below) * (position % 1);
}
