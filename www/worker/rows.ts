// Turns an element into the little that a table row or a gallery tile shows, so that the page never holds the rest.
import type { Tensor, Value } from "tfdata-wasm";
import { type Box, asFractions, boxesFor } from "../values/boxes.js";
import { contentOf, pictureBlob } from "../values/content.js";
import { type Field, type Path, fieldsOf, isTensor, unwrap } from "../values/fields.js";
import { type ValueType, shortText, typeOf, typeText } from "../values/format.js";
import { looksLikePicture, pictureRank, prefersHeat, toPixels } from "../values/pixels.js";
import { product, sliceFlat, stringsOf } from "../values/tensors.js";

export interface Thumbnail {
  pixels: ImageData;
  boxes: Box[];
}

export interface Cell {
  path: Path;
  type: ValueType;
  text: string;
  isNumber: boolean;
  thumbnail?: Thumbnail;
}

/** Cells by field key. */
export type Row = Map<string, Cell>;

interface Drawn {
  pixels: ImageData;
  width: number;
  height: number;
}

const THUMBNAIL_SIDE = 200;

export async function toRow(element: Value, isRecord: boolean): Promise<Row> {
  const fields = fieldsOf(element, isRecord);
  const row: Row = new Map();
  for (const field of fields) row.set(field.key, await toCell(field, fields, THUMBNAIL_SIDE));
  return row;
}

async function toCell(field: Field, fields: Field[], side: number): Promise<Cell> {
  const value = unwrap(field.value);
  const isNumber = isTensor(value) && !stringsOf(value) && product(value.shape) === 1;
  const cell = { path: field.path, type: typeOf(value), isNumber };
  const first = Array.isArray(value) ? (value[0] ?? null) : value;
  const drawn = isTensor(first) ? await draw(first, side) : undefined;
  if (!drawn) return { ...cell, text: shortText(value) };
  const boxes = asFractions(boxesFor(field, fields), drawn.width, drawn.height);
  const text = isTensor(value) && stringsOf(value) ? shortText(value) : typeText(value);
  return { ...cell, text, thumbnail: { pixels: drawn.pixels, boxes } };
}

/** Draws the first picture in a tensor, if it has one. */
async function draw(tensor: Tensor, side: number): Promise<Drawn | undefined> {
  const bytes = stringsOf(tensor)?.[0];
  if (bytes) {
    const content = contentOf(bytes);
    if (content.kind === "tensor") return draw(content.tensor, side);
    return content.kind === "picture" ? shrink(pictureBlob(bytes, content.format), side) : undefined;
  }
  if (!looksLikePicture(tensor)) return undefined;
  const picture = sliceFlat(tensor, 0, tensor.shape.slice(-pictureRank(tensor)));
  return {
    pixels: toPixels(picture, side, prefersHeat(tensor) ? 0 : undefined),
    height: picture.shape[0],
    width: picture.shape[1],
  };
}

async function shrink(picture: Blob, side: number): Promise<Drawn | undefined> {
  // A picture that will not decode keeps its text, and says so when its element is opened.
  const bitmap = await createImageBitmap(picture).catch(() => undefined);
  if (!bitmap) return undefined;
  const { width, height } = bitmap;
  const scale = Math.min(1, side / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  const context = canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "medium";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return { pixels: context.getImageData(0, 0, canvas.width, canvas.height), width, height };
}
