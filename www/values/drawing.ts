// Draws the first picture in a value, whether it is a picture file, a serialized tensor or a tensor of numbers.
import type { Tensor, Value } from "tfdata-wasm";
import { type PictureFormat, contentOf } from "./content.js";
import { greyLevels, pictureBlob, resize } from "./encoded-pictures.js";
import { type Field, isTensor, unwrap } from "./fields.js";
import { hasMaskName, maskClasses, maskPixels } from "./masks.js";
import { looksLikePicture, pictureRank, prefersHeat, toPixels } from "./pixels.js";
import { sliceFlat, stringsOf } from "./tensors.js";

export interface Drawing {
  pixels: ImageData;
  /** The size before the picture was reduced. */
  width: number;
  height: number;
  /** This is set if the picture looks like a segmentation mask. */
  mask?: Tensor;
}

type Picture = Tensor | { kind: "file"; bytes: Uint8Array; format: PictureFormat };

function firstPicture(wrapped: Value): Picture | undefined {
  const value = unwrap(wrapped);
  if (Array.isArray(value)) return firstPicture(value[0] ?? null);
  if (!isTensor(value)) return undefined;
  const bytes = stringsOf(value)?.[0];
  if (!bytes) return looksLikePicture(value) ? sliceFlat(value, 0, value.shape.slice(-pictureRank(value))) : undefined;
  const content = contentOf(bytes);
  if (content.kind === "tensor") return firstPicture(content.tensor);
  return content.kind === "picture" ? { kind: "file", bytes, format: content.format } : undefined;
}

export const hasPicture = (value: Value): boolean => firstPicture(value) !== undefined;

/** Returns the field with the picture that a mask in the same element most likely belongs to. */
export function pictureField(fields: Field[]): Field | undefined {
  const named = fields.filter(({ label }) => /image|img|photo|rgb/i.test(label));
  return [...named, ...fields].find(({ label, value }) => !hasMaskName(label) && firstPicture(value));
}

export async function draw(value: Value, name: string, maxSide: number): Promise<Drawing | undefined> {
  const picture = firstPicture(value);
  if (picture?.kind !== "tensor") return picture && drawFile(picture.bytes, picture.format, name, maxSide);
  const [height, width] = picture.shape;
  if (maskClasses(picture, name)) return { pixels: maskPixels(picture, maxSide), width, height, mask: picture };
  return { pixels: toPixels(picture, maxSide, prefersHeat(picture) ? 0 : undefined), width, height };
}

/** Returns `undefined` if the file does not decode. */
export async function drawFile(
  bytes: Uint8Array,
  format: PictureFormat,
  name: string,
  maxSide: number,
): Promise<Drawing | undefined> {
  const bitmap = await createImageBitmap(pictureBlob(bytes, format)).catch(() => undefined);
  if (!bitmap) return undefined;
  const { width, height } = bitmap;
  const grey = format === "png" ? greyLevels(bytes, bitmap, maxSide) : undefined;
  const mask = grey && maskClasses(grey, name) && grey;
  const pixels = mask ? maskPixels(mask, maxSide) : resize(bitmap, maxSide, true);
  bitmap.close();
  return { pixels, width, height, mask };
}
