// Reduces an element to what a table row or a gallery tile shows, so that the page never holds the rest.
import type { Value } from "tfdata-wasm";
import { type Box, asFractions, boxesFor } from "../values/boxes.js";
import { draw } from "../values/drawing.js";
import { type ElementForm, type Field, type Path, elementFields, isTensor, unwrap } from "../values/fields.js";
import { type ValueType, classText, shortText, typeOf, typeText } from "../values/format.js";
import { product, stringsOf } from "../values/tensors.js";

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
  const drawn = await draw(value, field.label, side);
  if (!drawn) return { ...cell, text: classText(field) ?? shortText(value) };
  const boxes = asFractions(boxesFor(field, fields), drawn.width, drawn.height);
  const text = isTensor(value) && stringsOf(value) ? shortText(value) : typeText(value);
  return { ...cell, text, thumbnail: { pixels: drawn.pixels, boxes } };
}
