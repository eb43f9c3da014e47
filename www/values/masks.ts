// Segmentation masks, in which each pixel holds the number of a class.
import type { Tensor } from "tfdata-wasm";
import type { Field } from "./fields.js";
import { samplePixels } from "./pixels.js";
import { type Numbers, isInteger, numbersOf } from "./tensors.js";

/** What is known about a picture, apart from its pixels. */
export type Hints = Pick<Field, "label" | "media">;

/** The red, green and blue of each class, by its number. */
export type Palette = number[][];

const MASK_NAME = /mask|seg(ment|_|$)|label|annot|class|instance|trimap/i;
const DEPTH_NAME = /depth|disparity/i;
/** A picture with more values than this is a mask only if it consists of regions, as a photograph does not. */
const FEW_CLASSES = 200;
const MIN_REGION_WIDTH = 4;
const MAX_CLASSES = 2 ** 16;
/** A picture with only smaller values than this would look black, so it is taken for a mask whatever its name. */
const DARK_LEVEL = 40;
/** Many datasets mark the pixels to ignore with this value. */
const IGNORED_CLASS = 255;
const GOLDEN_ANGLE = 137.508;
/** Colours that differ by less than this in every channel are hard to tell apart. */
const MIN_CONTRAST = 40;

export const isDeclaredColour = ({ media }: Hints): boolean => (media?.channels ?? 1) >= 3;

/** Returns whether the metadata or the name says that a picture is a mask. */
export function isKnownMask(hints: Hints): boolean {
  return hints.media?.kind === "mask" || (!isDeclaredColour(hints) && MASK_NAME.test(hints.label));
}

export const isDarkLevel = (value: number): boolean => (value >= -1 && value < DARK_LEVEL) || value === IGNORED_CLASS;

/** Returns the distinct values in order, or `undefined` if there are more than `limit`. */
function distinctValues(numbers: Numbers, limit: number): { values: number[]; runs: number } | undefined {
  const found = new Set<number>();
  let runs = 0;
  for (let at = 0, last; at < numbers.length && found.size <= limit; at++) {
    if (numbers[at] === last) continue;
    found.add(Number((last = numbers[at])));
    runs++;
  }
  return found.size > limit ? undefined : { values: [...found].sort((a, b) => a - b), runs };
}

export const classesOf = (mask: Tensor): number[] => distinctValues(numbersOf(mask), MAX_CLASSES)?.values ?? [];

/** Decides whether a `[h, w]` or `[h, w, channels]` tensor is a mask. */
export function isMask(tensor: Tensor, hints: Hints): boolean {
  if (!isInteger(tensor) || (tensor.shape[2] ?? 1) !== 1 || isDeclaredColour(hints)) return false;
  if (hints.media?.kind === "mask") return true;
  const found = distinctValues(numbersOf(tensor), isKnownMask(hints) ? MAX_CLASSES : FEW_CLASSES);
  if (!found) return false;
  const { values, runs } = found;
  if (isKnownMask(hints)) return values.length <= FEW_CLASSES || runs * MIN_REGION_WIDTH <= tensor.data.length;
  const isBlackAndWhite = values.every((value) => value === 0 || value === IGNORED_CLASS);
  return !DEPTH_NAME.test(hints.label) && !isBlackAndWhite && values.every(isDarkLevel);
}

/** Many masks have a palette that gives each class its own number as a grey level, which shows nothing. */
export function isLegible(palette: Palette, classes: number[]): boolean {
  const colours = classes.map((value) => palette[value]?.slice(0, 3) ?? [0, 0, 0]);
  const isVivid = (colour: number[]): boolean => Math.max(...colour) - Math.min(...colour) >= MIN_CONTRAST;
  const differ = (a: number[], b: number[]) => a.some((level, channel) => Math.abs(level - b[channel]) >= MIN_CONTRAST);
  return colours.some(isVivid) || colours.every((a, at) => colours.slice(at + 1).every((b) => differ(a, b)));
}

/** Without a palette, a class has the same colour in every mask, and near numbers differ in hue, shade or both. */
export function classColour(value: number, palette?: Palette): number[] {
  if (palette?.[value]) return palette[value].slice(0, 3);
  if (value === 0) return [24, 24, 32];
  if (value === IGNORED_CLASS) return [235, 235, 235];
  if (value === -1) return [128, 128, 128];
  const remainder = (number: number, divisor: number): number => ((number % divisor) + divisor) % divisor;
  const hue = remainder(value * GOLDEN_ANGLE, 360) / 30;
  // Numbers that are 8, 13, 21 or 34 apart have similar hues. None of these is a multiple of 5, so their shades differ.
  const lightness = [0.3, 0.5, 0.7, 0.4, 0.8][remainder(value, 5)];
  const chroma = 0.9 * Math.min(lightness, 1 - lightness);
  return [0, 8, 4].map((offset) => {
    const position = (offset + hue) % 12;
    return Math.round(255 * (lightness - chroma * Math.max(-1, Math.min(position - 3, 9 - position, 1))));
  });
}

/** Draws each class in its colour. With a `picture`, the colours tint it, and class 0 leaves it as it is. */
export function maskPixels(mask: Tensor, maxSide: number, palette?: Palette, picture?: ImageData): ImageData {
  const [numbers, colours] = [numbersOf(mask), new Map<number, number[]>()];
  const [height, width] = mask.shape;
  const colourOf = (value: number): number[] =>
    colours.get(value) ?? (colours.set(value, classColour(value, palette)), colourOf(value));
  if (!picture) {
    return samplePixels(mask, maxSide, (at, out, offset) => {
      const colour = colourOf(Number(numbers[at]));
      for (let channel = 0; channel < 4; channel++) out[offset + channel] = channel < 3 ? colour[channel] : 255;
    });
  }
  const { data } = picture;
  for (let y = 0, offset = 0; y < picture.height; y++) {
    const row = Math.floor(((y + 0.5) * height) / picture.height) * width;
    for (let x = 0; x < picture.width; x++, offset += 4) {
      const value = Number(numbers[row + Math.floor(((x + 0.5) * width) / picture.width)]);
      if (value === 0) continue;
      const colour = colourOf(value);
      for (let channel = 0; channel < 3; channel++)
        data[offset + channel] = (data[offset + channel] + colour[channel]) / 2;
    }
  }
  return picture;
}
