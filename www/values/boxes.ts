// Bounding boxes, as TensorFlow Datasets declares them and as TensorFlow's object detection datasets name them.
import type { FieldMedia, Value } from "tfdata-wasm";
import { type Field, tensorsOf } from "./fields.js";
import { formatItem } from "./format.js";
import { pictureField } from "./pictures.js";
import { type Place, closeness, valueAt } from "./places.js";
import { numbersOf } from "./tensors.js";

export interface Box {
  /** Left, top, right and bottom, as fractions of the picture's size. */
  edges: number[];
  label: string;
}

interface Size {
  width: number;
  height: number;
}

const MAX_BOXES = 500;

const EDGES: Record<NonNullable<FieldMedia["boxFormat"]>, (numbers: number[], size: Size) => number[]> = {
  REL_XYXY: (edges) => edges,
  REL_YXYX: ([top, left, bottom, right]) => [left, top, right, bottom],
  XYXY: asFractions,
  YXYX: ([top, left, bottom, right], size) => asFractions([left, top, right, bottom], size),
  XYWH: ([left, top, width, height], size) => asFractions([left, top, left + width, top + height], size),
};

function asFractions(edges: number[], { width, height }: Size): number[] {
  return edges.map((edge, side) => edge / (side % 2 ? height : width));
}

/** A box may reach a little beyond its picture, so a fraction may exceed 1. */
const countsPixels = (numbers: number[]): boolean => numbers.some((number) => number > 2);

function firstNumbers(value: Value, count: number): number[] {
  const numbers = tensorsOf(value).flatMap((tensor) => Array.prototype.slice.call(numbersOf(tensor), 0, count));
  return numbers.slice(0, count).map(Number);
}

/** Returns the boxes that belong on the picture at `place`. */
export function boxesOn(place: Place | undefined, size: Size): Box[] {
  if (!place) return [];
  const belongsHere = (boxes: Field): boolean =>
    closeness(boxes, place.field) >= closeness(boxes, pictureField(boxes, place.fields) ?? place.field);
  const fields = place.fields.filter(holdsBoxes).slice(0, MAX_BOXES).filter(belongsHere);
  return [...fields.flatMap((field) => tfdsBoxes(field, place, size)), ...detectionBoxes(place, size)].slice(
    0,
    MAX_BOXES,
  );
}

function holdsBoxes({ media, label, value }: Field): boolean {
  if (media) return media.kind === "boxes";
  const isBoxes = ({ dtype, shape }: { dtype: string; shape: number[] }) => dtype === "float32" && shape.at(-1) === 4;
  return /(^|[_/.])bbox(es)?$/.test(label) && tensorsOf(value).every(isBoxes);
}

/** TensorFlow Datasets gives each box as four numbers, and its class in a field beside it. */
function tfdsBoxes(boxes: Field, { fields, position }: Place, size: Size): Box[] {
  const numbers = firstNumbers(valueAt(boxes.value, position), 4 * MAX_BOXES);
  // Fractions have a usual order, but pixels have none, and a guess would misplace them.
  const format = boxes.media?.boxFormat ?? (countsPixels(numbers) ? undefined : "REL_YXYX");
  if (!format || !Object.hasOwn(EDGES, format)) return [];
  const parentOf = ({ path }: Field) => JSON.stringify(path.slice(0, -1));
  const candidates = fields.filter((field) => field.classNames && !field.media && parentOf(field) === parentOf(boxes));
  const labels = candidates.find(({ label }) => /(label|type|class)$/.test(label)) ?? candidates[0];
  const classes = labels ? firstNumbers(valueAt(labels.value, position), MAX_BOXES) : [];
  return Array.from({ length: numbers.length / 4 }, (_, at) => ({
    edges: EDGES[format](numbers.slice(4 * at, 4 * at + 4), size),
    label: labels?.classNames?.[classes[at]] ?? "",
  }));
}

/** Each side is a feature of its own. An element with several pictures means them for `image/encoded`. */
function detectionBoxes({ field, fields, position }: Place, size: Size): Box[] {
  const feature = (name: string): Field | undefined => fields.find(({ path }) => path.at(-1) === `image/${name}`);
  if ((feature("encoded") ?? field) !== field) return [];
  const valueOf = (name: string): Value => valueAt(feature(`object/${name}`)?.value ?? null, position);
  const sides = ["xmin", "ymin", "xmax", "ymax"].map((side) => firstNumbers(valueOf(`bbox/${side}`), MAX_BOXES));
  const toEdges = EDGES[sides.some(countsPixels) ? "XYXY" : "REL_XYXY"];
  const labels = ["class/text", "bbox/label_text", "class/label", "bbox/label"]
    .flatMap((name) => tensorsOf(valueOf(name)))
    .find(({ data }) => data.length > 0);
  return Array.from({ length: Math.min(...sides.map((side) => side.length)) }, (_, at) => ({
    edges: toEdges(
      sides.map((side) => side[at]),
      size,
    ),
    label: labels && at < labels.data.length ? formatItem(labels, at) : "",
  }));
}
