// Finds the steps of an episode in an element, whether they are a struct of lists or a list of structs.
import type { Value } from "tfdata-wasm";
import { type Field, type Path, childrenOf, isLeaf, pathLabel, tensorsOf, unwrap } from "./fields.js";
import { itemCount, itemOf } from "./places.js";
import { numbersOf } from "./tensors.js";

export interface Episode {
  length: number;
  /** Each field's value has an item for every step, which is `null` in a step that lacks the field. */
  tracks: Field[];
}

const STEP_KEY = /^(actions?|rewards?|observations?)$/;

/** `declared` is the path of the steps, if the metadata gives it. */
export function episodeOf(fields: Field[], declared?: Path): Episode | undefined {
  const tracks = tracksAt(fields, declared ?? ["steps"]);
  const length = tracks.reduce((most, { value }) => Math.max(most, itemCount(value)), 0);
  // Without metadata, the steps of a recipe must not be taken for an episode.
  const isEpisode = declared || tracks.some(({ path }) => STEP_KEY.test(String(path[0])));
  return isEpisode && length > 0 ? { length, tracks } : undefined;
}

function tracksAt(fields: Field[], steps: Path): Field[] {
  const tracks = new Map<string, Field>();
  const add = (field: Field, path: Path, value: Value, step?: number): void => {
    if (value !== null && !isLeaf(value) && !Array.isArray(value)) {
      return childrenOf(value).forEach(([key, child]) => add(field, [...path, key], unwrap(child), step));
    }
    if (step === undefined && Array.isArray(value))
      return value.forEach((item, step) => add(field, path, unwrap(item), step));
    const key = JSON.stringify(path);
    const track = tracks.get(key) ?? { ...field, key, path, label: pathLabel(path), value: [] };
    tracks.set(key, track);
    if (step === undefined) return void (track.value = regular(value));
    const items = track.value as Value[];
    while (items.length <= step) items.push(null);
    items[step] = value;
  };
  for (const field of fields.filter(({ path }) => steps.every((key, depth) => path[depth] === key))) {
    // The fields of a list have the step among their keys, as in `steps[3].action` or `steps.action[3]`.
    const path = field.path.slice(steps.length);
    const at = path.findIndex((key) => typeof key === "number");
    add(field, at < 0 ? path : path.toSpliced(at, 1), unwrap(field.value), path[at] as number | undefined);
  }
  return [...tracks.values()];
}

/** Nested lists are read as a ragged tensor even where they are a picture. This makes those dense. */
function regular(value: Value): Value {
  if (!isLeaf(value) || value.kind !== "ragged") return value;
  const splits = value.rowSplits.map(({ data }) => data as BigInt64Array);
  const isEven = splits.every((ends) => ends.every((end, row) => Number(end) === row * Number(ends[1])));
  const shape = [itemCount(value), ...splits.map((ends) => Number(ends[1] ?? 0)), ...value.values.shape.slice(1)];
  return isEven ? { ...value.values, shape } : value;
}

/** Returns a line over all the steps for each number of a step, or nothing if a step has more than `maxLines`. */
export function linesOf({ value }: Field, length: number, maxLines: number): Float64Array[] {
  const lines: Float64Array[] = [];
  for (let step = 0; step < length; step++) {
    const tensors = tensorsOf(itemOf(value, step));
    if (tensors.some(({ data }) => data.length > maxLines)) return [];
    tensors
      .flatMap((tensor) => Array.from(numbersOf(tensor), Number))
      .forEach((number, line) => ((lines[line] ??= new Float64Array(length).fill(NaN))[step] = number));
  }
  return lines;
}
