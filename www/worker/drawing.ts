// Decodes and draws pictures. A large one takes seconds, for which the page's own thread must not stop.
import type { Tensor } from "tfdata-wasm";
import { decodeFile } from "../values/encoded-pictures.js";
import { type Hints, type Palette, classesOf, isMask, maskPixels } from "../values/masks.js";
import type { Picture } from "../values/pictures.js";
import { type Drawing, pixelRange, prefersHeat, toPixels } from "../values/pixels.js";
import { type PngValues, pngValues } from "../values/png-values.js";

export { pngValues };

/** A picture is drawn with no more pixels than this along each side. */
const MAX_SIDE = 2048;

/** Draws a picture in the way that suits it. Returns `undefined` if it is a file that does not decode. */
export async function draw(picture: Picture, hints: Hints, maxSide: number): Promise<Drawing | undefined> {
  if (picture.kind === "tensor") return drawValues({ values: picture, isMask: isMask(picture, hints) }, maxSide);
  const found = picture.format === "png" && (await pngValues(picture.bytes, hints));
  return found ? drawValues(found, maxSide) : decodeFile(picture.bytes, picture.format, maxSide, true);
}

function drawValues({ values, isMask, palette }: PngValues, maxSide: number): Drawing {
  const [height, width] = values.shape;
  const heatChannel = prefersHeat(values) ? 0 : undefined;
  return {
    pixels: isMask ? maskPixels(values, maxSide, palette) : toPixels(values, maxSide, heatChannel),
    width,
    height,
  };
}

/** Draws a mask, over a picture if one is given, and lists the classes of all its pixels. */
export async function drawMask(mask: Tensor, palette?: Palette, picture?: Picture) {
  const inColour: Hints = { label: "", media: { path: [], kind: "image", channels: 3 } };
  const under = picture && (await draw(picture, inColour, MAX_SIDE));
  return { pixels: maskPixels(mask, MAX_SIDE, palette, under?.pixels), classes: classesOf(mask) };
}

/** Draws a tensor as a picture, or as a heat map of one channel, and gives the values at the ends of its scale. */
export function drawLevels(tensor: Tensor, heatChannel?: number) {
  const isHeat = heatChannel !== undefined;
  return { pixels: toPixels(tensor, MAX_SIDE, heatChannel), range: pixelRange(tensor, isHeat), isHeat };
}
