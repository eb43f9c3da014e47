// Segmentation masks, in which each pixel holds the number of a class.
import type { Tensor } from "tfdata-wasm";
import { samplePixels } from "./pixels.js";
import { isInteger, numbersOf } from "./tensors.js";

const MASK_NAME = /mask|seg(ment|_|$)|label|annot|class|instance|trimap/i;
const MAX_CLASSES = 200;
/** A picture with only smaller values than this would look black, so it is taken for a mask whatever its name. */
const DARK_LEVEL = 40;
/** Many datasets mark the pixels to ignore with this value. */
const IGNORED_CLASS = 255;
const GOLDEN_ANGLE = 137.508;

export const hasMaskName = (name: string): boolean => MASK_NAME.test(name);

/** Returns the sorted classes of a `[h, w]` or `[h, w, 1]` tensor, or `undefined` if it does not look like a mask. */
export function maskClasses(tensor: Tensor, name: string): number[] | undefined {
  if (!isInteger(tensor) || (tensor.shape[2] ?? 1) !== 1) return undefined;
  const [numbers, found] = [numbersOf(tensor), new Set<number>()];
  for (let at = 0; at < numbers.length && found.size <= MAX_CLASSES; at++) found.add(Number(numbers[at]));
  const classes = [...found].sort((a, b) => a - b);
  const ordinary = classes.filter((value) => value !== 0 && value !== IGNORED_CLASS);
  const isDark = ordinary.length > 0 && ordinary.every((value) => value >= -1 && value < DARK_LEVEL);
  return found.size <= MAX_CLASSES && (isDark || hasMaskName(name)) ? classes : undefined;
}

/** A class has the same colour in every mask, and neighbouring numbers get very different hues. */
export function classColour(value: number): number[] {
  if (value === 0) return [24, 24, 32];
  if (value === IGNORED_CLASS) return [235, 235, 235];
  const hue = (Math.abs(value) * GOLDEN_ANGLE) / 30;
  const lightness = 0.45 + 0.1 * (Math.abs(value) % 3);
  return [0, 8, 4].map((offset) => {
    const position = (offset + hue) % 12;
    return Math.round(255 * (lightness - 0.35 * Math.max(-1, Math.min(position - 3, 9 - position, 1))));
  });
}

/** Draws each class in its colour. With a `picture`, the colours tint it, and class 0 leaves it as it is. */
export function maskPixels(mask: Tensor, maxSide: number, picture?: ImageData): ImageData {
  const [numbers, colours] = [numbersOf(mask), new Map<number, number[]>()];
  const [height, width] = mask.shape;
  const colourOf = (value: number): number[] =>
    colours.get(value) ?? (colours.set(value, classColour(value)), colourOf(value));
  if (!picture)
    return samplePixels(mask, maxSide, (at, out, offset) => out.set([...colourOf(Number(numbers[at])), 255], offset));
  const tinted = new ImageData(picture.data.slice(), picture.width);
  for (let y = 0, offset = 0; y < picture.height; y++) {
    const row = Math.floor(((y + 0.5) * height) / picture.height) * width;
    for (let x = 0; x < picture.width; x++, offset += 4) {
      const value = Number(numbers[row + Math.floor(((x + 0.5) * width) / picture.width)]);
      if (value !== 0)
        colourOf(value).forEach(
          (level, channel) => (tinted.data[offset + channel] = (tinted.data[offset + channel] + level) / 2),
        );
    }
  }
  return tinted;
}
