// Lists a dataset's encoded pictures as files, with the metadata that Hugging Face's `imagefolder` loader reads.
import { concatenate } from "../arrays.js";
import { isChunked } from "../chunk/chunk.js";
import { type ChunkField, fieldsOf } from "../chunk/fields.js";
import { rowsOf } from "../chunk/rows.js";
import { storageDetails } from "../dataset/storage.js";
import type { Dataset } from "../dataset/types.js";
import { TfDataError, namedOptions, optionSetTo } from "../errors.js";
import { plainRows } from "../export/formats/plain-json.js";
import { JsonWriter } from "../export/json-writer.js";
import { Survey, chunksOf, schemaSourceOf } from "../export/survey.js";
import type { Exportable } from "../export/types.js";
import { Utf8Output } from "../export/utf8-output.js";
import { detectContent } from "../summary/content.js";
import { fieldPath, isRecord, leafKind } from "../values/describe.js";
import type { Leaf } from "../values/types.js";
import { EXTENSIONS, isPicture } from "./formats.js";
import { ListLayout, type Place, episodeOf, stepsOfLeaf } from "./lists.js";
import { Metadata } from "./metadata.js";

/** A whole picture, or the next bytes of `metadata.jsonl` or `metadata.parquet`. */
export interface PictureFile {
  name: string;
  bytes: Uint8Array;
}

export interface PictureCounts {
  pictures: number;
  elements: number;
  /** These elements were skipped as damage, and have no line in the metadata. */
  elementsWithoutPictures: number;
}

/** A value in a field of pictures. `picture` is absent if it is something else. */
interface Slot extends Place {
  position: number;
  picture: { bytes: Uint8Array; extension: string } | undefined;
}

/**
 * Yields each picture unchanged, and a line of metadata for each. A file is named after its element's index, and never
 * after anything in a record. The dataset is read several times.
 */
export async function* toPictures(dataset: Exportable): AsyncGenerator<PictureFile, PictureCounts> {
  const [survey, whole] = [new Survey(dataset), schemaSourceOf(dataset)];
  const [paths, hasSeveral] = await findPictureFields(whole, survey);
  const toRow = plainRows(dataset, survey, paths);
  const rowOf = (element: unknown) => toRow(withoutPictures(element, "", paths) ?? {});
  const layout = new ListLayout(paths);
  if (hasSeveral || [...paths].some(episodeOf)) {
    for await (const { element, slots } of elementsWithSlots(whole, paths)) layout.add(rowOf(element), slots);
  }
  const output = new Utf8Output();
  const json = new JsonWriter(output, { isPlain: true, namesNonFinite: true });

  function* linesOf(element: unknown, slots: Slot[], index: number) {
    const row = rowOf(element);
    for (const [number, slot] of slots.filter(({ picture }) => picture).entries()) {
      const { bytes, extension } = slot.picture!;
      const suffix = hasSeveral ? `-${String(number).padStart(4, "0")}` : "";
      const name = `${String(index).padStart(8, "0")}${suffix}.${extension}`;
      const place = hasSeveral && { picture: { element: index, field: slot.path, position: slot.position } };
      const others = withSafeKeys(layout.lineOf(row, slot, number === 0), !!place) as object;
      json.value({ file_name: name, ...place, ...others });
      output.text("\n");
      yield { name, bytes, line: concatenate(output.flush()) };
    }
  }

  const metadata = new Metadata();
  const counts = { pictures: 0, elements: 0, elementsWithoutPictures: 0 };
  for await (const { element, slots, index } of elementsWithSlots(dataset, paths)) {
    checkNothingIsLost(dataset, slots, index, paths);
    counts.elements++;
    if (!slots.some(({ picture }) => picture)) counts.elementsWithoutPictures++;
    for (const { name, bytes, line } of linesOf(element, slots, index)) {
      metadata.add(line, index);
      counts.pictures++;
      yield { name, bytes };
    }
  }
  yield* metadata.files(async function* () {
    for await (const { element, slots, index } of elementsWithSlots(dataset, paths))
      for (const { line } of linesOf(element, slots, index)) yield line;
  });
  return counts;
}

function checkNothingIsLost(dataset: Exportable, slots: Slot[], index: number, paths: Set<string>): void {
  if (slots.length === 0) {
    const [field] = paths;
    const cause = `element ${index}: ${field || "value"} holds no picture, so the element would be lost`;
    const advice = "Leave such elements out with `filter`";
    throw new TfDataError("unsupported", cause, { advice, options: namedOptions("filter"), field });
  }
  for (const { path, position, step } of slots.filter(({ picture }) => !picture)) {
    const name = (path || "value") + (step !== undefined && slots.length > 1 ? `[${position}]` : "");
    const message = `element ${index}: ${name} is not a picture, although other values of the field are`;
    const details = { reason: "broken-picture", field: path } as const;
    const skip = isChunked(dataset) && storageDetails(dataset as unknown as Dataset).skip;
    if (skip) skip({ code: "malformed", message, ...details });
    else {
      const option = optionSetTo("onDamage", "skip");
      const advice = `Leave such values out with ${option.text}`;
      throw new TfDataError("malformed", message, { ...details, advice, options: [option] });
    }
  }
}

function slotsIn({ path, dtype, valuesAt }: ChunkField, row: number, steps?: Place["step"][]): Slot[] {
  return Array.from((valuesAt(row) ?? []) as ArrayLike<Uint8Array>, (bytes, position) => {
    const format = dtype === "string" ? detectContent(bytes) : "";
    const picture = isPicture(format) ? { bytes, extension: EXTENSIONS[format] } : undefined;
    return { path, position, step: steps?.[position], picture };
  });
}

async function* elementsWithSlots(dataset: Exportable, paths: Set<string>) {
  let index = 0;
  for await (const chunk of chunksOf(dataset)) {
    const fields = fieldsOf(chunk).filter(({ path, dtype }) => dtype && paths.has(path));
    for (const [row, element] of rowsOf(chunk).entries()) {
      const steps = new Map(Array.from(paths, (path) => [path, [] as Place["step"][]]));
      findSteps(element, "", undefined, steps);
      yield { element, slots: fields.flatMap((field) => slotsIn(field, row, steps.get(field.path))), index: index++ };
    }
  }
}

/** Returns the paths of the fields with pictures, and whether some element has more than one picture. */
async function findPictureFields(dataset: Exportable, survey: Survey): Promise<[Set<string>, boolean]> {
  const paths = new Set<string>();
  let hasSeveral = false;
  for await (const chunk of chunksOf(dataset)) {
    if (survey.hasFirstPass) survey.add(chunk);
    const fields = fieldsOf(chunk).filter(({ dtype }) => dtype === "string");
    for (let row = 0; row < chunk.size; row++) {
      const pictures = fields.flatMap((field) => slotsIn(field, row)).filter(({ picture }) => picture);
      for (const { path } of pictures) paths.add(path);
      hasSeveral ||= pictures.length > 1;
    }
  }
  if (paths.size > 0) return [paths, hasSeveral];
  const advice = "Pixels that are stored as numbers can be written as npy or Parquet";
  throw new TfDataError("unsupported", "no field holds encoded pictures, such as JPEG or PNG files", { advice });
}

/** A message may have a field named `kind` too. */
const isLeaf = (value: unknown): value is Leaf =>
  isRecord(value) && !!leafKind(value) && ("data" in value || "values" in value || "value" in value);

/** The items of a list have the list's path, and those of a tuple their own. */
function isTuple(path: string, picturePaths: Iterable<string>): boolean {
  return [...picturePaths].some((each) => each.startsWith(path) && /^\[\d/.test(each.slice(path.length)));
}

/** Adds the step of each value in a field of pictures to the list that `steps` has for that field. */
function findSteps(value: unknown, path: string, step: Place["step"], steps: Map<string, Place["step"][]>): void {
  if (isLeaf(value)) {
    if (value.kind === "optional") return findSteps(value.value, path, step, steps);
    for (const own of steps.has(path) ? stepsOfLeaf(value) : []) steps.get(path)!.push(step ?? own);
  } else if (Array.isArray(value)) {
    if (isTuple(path, steps.keys())) value.forEach((item, at) => findSteps(item, fieldPath(path, at), step, steps));
    else value.forEach((item, at) => findSteps(item, path, step ?? at, steps));
  } else if (isRecord(value)) {
    for (const [key, item] of Object.entries(value)) findSteps(item, fieldPath(path, key), step, steps);
  } else if (value !== null && value !== undefined) steps.get(path)?.push(step);
}

/** Returns `undefined` if nothing is left. */
function withoutPictures(value: unknown, path: string, paths: Set<string>): unknown {
  if (paths.has(path)) return undefined;
  if (Array.isArray(value)) {
    const hasOwnPaths = isTuple(path, paths);
    return value.map((item, at) => withoutPictures(item, hasOwnPaths ? fieldPath(path, at) : path, paths) ?? null);
  }
  if (!isRecord(value) || isLeaf(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, withoutPictures(item, fieldPath(path, key), paths)]);
  const kept = entries.filter(([, item]) => item !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** The loader takes `file_name` and keys that end with it for pictures, and calls the picture `image`. */
function withSafeKeys(value: unknown, hasPlace: boolean, isRoot = true): unknown {
  if (!isRecord(value) || leafKind(value)) return value;
  const isTaken = (key: string) =>
    /(^|_)file_names?$/.test(key) || (isRoot && (key === "image" || (hasPlace && key === "picture")));
  const safeKey = (key: string): string => (isTaken(key) ? freeKey(`${key}_stored`) : key);
  const freeKey = (key: string): string => (Object.hasOwn(value, key) ? freeKey(`${key}_`) : key);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [safeKey(key), withSafeKeys(item, hasPlace, false)]),
  );
}
