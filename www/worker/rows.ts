// Reduces an element to what a table row or a gallery tile shows, so that the page never holds the rest.
import type { Value } from "tfdata-wasm";
import { type Box, boxesOn } from "../values/boxes.js";
import { type ElementForm, type Field, type Path, elementFields, isTensor, unwrap } from "../values/fields.js";
import { type ValueType, classText, shortText, typeOf, typeText } from "../values/format.js";
import { firstPicture } from "../values/pictures.js";
import { product, stringsOf } from "../values/tensors.js";
import { draw } from "./drawing.js";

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

const THUMBNAIL_SIDE = 200;

export async function toRow(element: Value, dataset: ElementForm): Promise<Row> {
  const fields = elementFields(element, dataset);
  const row: Row = new Map();
  for (const field of fields) row.set(field.key, await toCell(field, fields, THUMBNAIL_SIDE));
  return row;
}

async function toCell(field: Field, fields: Field[], side: number): Promise<Cell> {
  const value = unwrap(field.value);
  const isNumber = isTensor(value) && !stringsOf(value) && product(value.shape) === 1;
  const cell = { path: field.path, type: typeOf(value), isNumber };
  const found = firstPicture(value);
  const drawn = found && (await draw(found.picture, field, side));
  if (!drawn) return { ...cell, text: classText(field) ?? shortText(value) };
  const boxes = boxesOn({ field, fields, position: found.position }, drawn);
  const text = isTensor(value) && stringsOf(value) ? shortText(value) : typeText(value);
  return { ...cell, text, thumbnail: { pixels: drawn.pixels, boxes } };
}
