// Decides which part of an element's lists goes on the line of each of its pictures.
import { fieldPath, isRecord, leafKind } from "../values/describe.js";
import { isTensor } from "../values/is-tensor.js";
import { tensorOf } from "../values/tensor.js";
import type { Leaf, Ragged, Tensor } from "../values/types.js";

/** The place of a value in a field of pictures. `step` is its index in the outermost list, if it is in one. */
export interface Place {
  path: string;
  step: number | undefined;
}

type Row = Record<string, unknown>;

/** A list is not repeated on every line if both it and the element's pictures number more than this. */
const MAX_REPEATED = 32;

/** All the fields under such a key have one item for each step. */
export function episodeOf(path: string): string | undefined {
  return ["steps", "featureLists"].find((key) => path === key || path.startsWith(`${key}.`));
}

interface ListField {
  /** For each episode or field of pictures, whether every item of this list has had a picture there. */
  matches: Map<string, boolean>;
  isLong: boolean;
}

/** Each field is treated in one way in all the elements, so that it has one type in all the lines. */
export class ListLayout {
  readonly #sequences: string[];
  /** The episodes, and the other fields of pictures that have had more than one step. */
  readonly #withSteps = new Set<string>();
  readonly #fields = new Map<string, ListField>();

  constructor(picturePaths: Iterable<string>) {
    this.#sequences = [...new Set(Array.from(picturePaths, sequenceOf))];
  }

  add(row: Row, places: Place[]): void {
    const steps = new Map(this.#sequences.map((sequence) => [sequence, new Set<number>()]));
    for (const { path, step } of places) {
      if (step === undefined) continue;
      steps.get(sequenceOf(path))!.add(step);
      if (step > 0 || episodeOf(path)) this.#withSteps.add(sequenceOf(path));
    }
    mapLists(row, "", (list, path, length) => {
      const field = this.#fields.get(path) ?? { matches: new Map<string, boolean>(), isLong: false };
      this.#fields.set(path, field);
      field.isLong ||= Math.min(places.length, sizeOf(list)) > MAX_REPEATED;
      for (const [sequence, pictured] of steps) {
        const episode = episodeOf(sequence);
        let matches = episodeOf(path) === episode && (!!episode || length === pictured.size);
        for (let step = 0; matches && step < length; step++) matches = pictured.has(step);
        field.matches.set(sequence, matches && field.matches.get(sequence) !== false);
      }
    });
  }

  /** A list that goes with the pictures gives its item. Any other stays whole, on the first line alone if it is long. */
  lineOf(row: Row, { path: picturePath, step }: Place, isFirst: boolean): Row {
    if (this.#fields.size === 0) return row;
    return mapLists(row, "", (list, path, length) => {
      const field = this.#fields.get(path);
      const paired = this.#sequences.filter((each) => this.#withSteps.has(each) && field?.matches.get(each));
      if (paired.length === 0) return isFirst || !field?.isLong ? list : null;
      return paired.includes(sequenceOf(picturePath)) && step !== undefined && step < length
        ? itemOf(list, step)
        : null;
    }) as Row;
  }
}

const sequenceOf = (picturePath: string): string => episodeOf(picturePath) ?? picturePath;

/** Returns a copy of a row in which each outermost list has been converted. */
function mapLists(
  value: unknown,
  path: string,
  convert: (list: unknown, path: string, length: number) => unknown,
): unknown {
  const length = lengthOf(value);
  if (length !== undefined) return convert(value, path, length);
  if (!isRecord(value) || leafKind(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapLists(item, fieldPath(path, key), convert)]),
  );
}

function lengthOf(value: unknown): number | undefined {
  if (Array.isArray(value)) return value.length;
  if (isTensor(value)) return value.shape[0];
  if (leafKind(value) !== "ragged") return undefined;
  const { rowSplits, values } = value as Ragged;
  return rowSplits.length > 0 ? rowSplits[0].data.length - 1 : values.shape[0];
}

function sizeOf(list: unknown): number {
  if (Array.isArray(list)) return list.reduce<number>((size, item) => size + Math.max(1, sizeOf(item)), 0);
  return isTensor(list) ? list.data.length : leafKind(list) === "ragged" ? (list as Ragged).values.data.length : 1;
}

function itemOf(list: unknown, index: number): unknown {
  if (Array.isArray(list)) return (list[index] as unknown) ?? null;
  const { values, rowSplits } = isTensor(list) ? { values: list, rowSplits: [] } : (list as Ragged);
  if (rowSplits.length === 0) return { ...sliceRows(values, index, index + 1), shape: values.shape.slice(1) };
  let [start, end] = [index, index + 1];
  const [, ...innerSplits] = rowSplits.map(({ data }) => {
    const splits = Array.from(data.slice(start, end + 1) as ArrayLike<number | bigint>, Number);
    [start, end] = [splits[0], splits.at(-1)!];
    return tensorOf(
      splits.map((split) => split - start),
      "int64",
      "",
    );
  });
  const item = sliceRows(values, start, end);
  return innerSplits.length > 0 ? { kind: "ragged", values: item, rowSplits: innerSplits } : item;
}

function sliceRows(tensor: Tensor, start: number, end: number): Tensor {
  const [rows, ...inner] = tensor.shape;
  const width = tensor.data.length / rows || 0;
  return { ...tensor, shape: [end - start, ...inner], data: tensor.data.slice(start * width, end * width) };
}

/** Returns the step of each value of a tensor. It is `undefined` where the tensor has no rows. */
export function stepsOfLeaf(leaf: Exclude<Leaf, { kind: "optional" }>): (number | undefined)[] {
  const { data, shape } = leaf.kind === "tensor" ? leaf : leaf.values;
  if (leaf.kind === "sparse" || shape.length === 0) return new Array<undefined>(data.length).fill(undefined);
  let steps = Array.from({ length: data.length }, (_, index) => Math.floor(index / (data.length / shape[0])));
  for (const splits of leaf.kind === "ragged" ? leaf.rowSplits.toReversed() : []) {
    let row = 0;
    steps = steps.map((index) => {
      while (Number(splits.data[row + 1]) <= index) row++;
      return row;
    });
  }
  return steps;
}
