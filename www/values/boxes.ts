// Bounding boxes, as TensorFlow's object detection datasets name their features.
import type { Tensor } from "tfdata-wasm";
import { type Field, isTensor } from "./fields.js";
import { formatItem } from "./format.js";
import { numbersOf } from "./tensors.js";

export interface Box {
  /** Left, top, right and bottom. */
  edges: number[];
  label: string;
}

const MAX_BOXES = 500;

/** The boxes that belong on `picture`: an element with several pictures means them for `image/encoded`. */
export function boxesFor(picture: Field, fields: Field[]): Box[] {
  const tfds = tfdsBoxes(fields);
  if (tfds) return tfds;
  const feature = (name: string): Tensor | undefined => {
    const value = fields.find((field) => field.path.at(-1) === name)?.value ?? null;
    return isTensor(value) && value.data.length > 0 ? value : undefined;
  };
  if (picture.path.at(-1) !== "image/encoded" && feature("image/encoded")) return [];
  const sides = ["xmin", "ymin", "xmax", "ymax"].map((side) => {
    const tensor = feature(`image/object/bbox/${side}`);
    return tensor ? numbersOf(tensor) : [];
  });
  const labels = ["class/text", "bbox/label_text", "class/label", "bbox/label"]
    .map((name) => feature(`image/object/${name}`))
    .find(Boolean);
  return Array.from({ length: Math.min(MAX_BOXES, ...sides.map((side) => side.length)) }, (_, at) => ({
    edges: sides.map((side) => Number(side[at])),
    label: labels && at < labels.data.length ? formatItem(labels, at) : "",
  }));
}

/** TensorFlow Datasets gives each box as ymin, xmin, ymax and xmax, and its label beside it. */
function tfdsBoxes(fields: Field[]): Box[] | undefined {
  const isBoxes = ({ path, value }: Field) =>
    /(^|[_/])bbox(es)?$/.test(String(path.at(-1))) &&
    isTensor(value) &&
    value.shape.length <= 2 &&
    value.shape.at(-1) === 4 &&
    value.dtype === "float32";
  const boxes = fields.find(isBoxes);
  if (!boxes || boxes.path[0] === "steps") return undefined;
  const numbers = numbersOf(boxes.value as Tensor);
  const parentOf = ({ path }: Field) => JSON.stringify(path.slice(0, -1));
  const candidates = fields.filter(
    (field) => field.classNames && parentOf(field) === parentOf(boxes) && isTensor(field.value),
  );
  const labels = candidates.find(({ label }) => /(label|type|class)$/.test(label)) ?? candidates[0];
  return Array.from({ length: Math.min(MAX_BOXES, numbers.length / 4) }, (_, at) => ({
    edges: [1, 0, 3, 2].map((side) => Number(numbers[4 * at + side])),
    label: labels?.classNames?.[Number((labels.value as Tensor).data[at])] ?? "",
  }));
}

/** The convention is fractions of the picture's size, but some datasets count pixels. */
export function asFractions(boxes: Box[], width: number, height: number): Box[] {
  if (boxes.every((box) => box.edges.every((edge) => !(edge > 2)))) return boxes;
  return boxes.map((box) => ({ ...box, edges: box.edges.map((edge, side) => edge / (side % 2 ? height : width)) }));
}
