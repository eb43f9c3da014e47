// Lists a dataset's encoded pictures as files, with the `metadata.jsonl` that Hugging Face's `imagefolder` loader reads.
import { concatenate } from "../arrays.js";
import { type ChunkField, fieldsOf } from "../chunk/fields.js";
import { rowsOf } from "../chunk/rows.js";
import { TfDataError } from "../errors.js";
import { plainRows } from "../export/formats/plain-json.js";
import { JsonWriter } from "../export/json-writer.js";
import { Survey, chunksOf } from "../export/survey.js";
import type { Exportable } from "../export/types.js";
import { Utf8Output } from "../export/utf8-output.js";
import { detectContent } from "../summary/content.js";
import { fieldPath, isRecord, leafKind } from "../values/describe.js";
import { isTensor } from "../values/is-tensor.js";
import { EXTENSIONS, isPicture } from "./formats.js";

/** A whole picture, or the next bytes of `metadata.jsonl`. */
export interface PictureFile {
  name: string;
  bytes: Uint8Array;
}

export interface PictureCounts {
  pictures: number;
  elements: number;
  /** These elements have no line in the metadata. */
  elementsWithoutPictures: number;
}

const METADATA = "metadata.jsonl";

const picturesIn = (field: ChunkField, row: number) =>
  ((field.valuesAt(row) ?? []) as Uint8Array[]).flatMap((bytes, position) => {
    const format = detectContent(bytes);
    return isPicture(format) ? { bytes, position, format, path: field.path } : [];
  });

/**
 * Yields each picture unchanged, and a line of metadata for each. A file is named after its element's index, and never
 * after anything in a record. The dataset is read twice.
 */
export async function* toPictures(dataset: Exportable): AsyncGenerator<PictureFile, PictureCounts> {
  const survey = new Survey(dataset);
  const [paths, hasSeveral] = await findPictureFields(dataset, survey);
  const toRow = plainRows(dataset, survey);
  const output = new Utf8Output();
  const json = new JsonWriter(output, { isPlain: true });
  const counts = { pictures: 0, elements: 0, elementsWithoutPictures: 0 };
  for await (const chunk of chunksOf(dataset)) {
    const fields = fieldsOf(chunk).filter(({ path, dtype }) => dtype === "string" && paths.has(path));
    for (const [row, element] of rowsOf(chunk).entries()) {
      const pictures = fields.flatMap((field) => picturesIn(field, row));
      const index = counts.elements++;
      if (pictures.length === 0) counts.elementsWithoutPictures++;
      const others = pictures.length > 0 ? toRow(withoutPictures(element, "", paths) ?? {}) : {};
      for (const [number, { bytes, position, format, path }] of pictures.entries()) {
        const name = `${String(index).padStart(8, "0")}${hasSeveral ? `-${String(number).padStart(4, "0")}` : ""}.${EXTENSIONS[format]}`;
        yield { name, bytes };
        const place = hasSeveral && { picture: { element: index, field: path, position } };
        json.value({ file_name: name, ...place, ...(withSafeKeys(atStep(others, path, position), !!place) as object) });
        output.text("\n");
        counts.pictures++;
      }
    }
    const lines = output.flush();
    if (lines.length > 0) yield { name: METADATA, bytes: concatenate(lines) };
  }
  return counts;
}

/** Returns the paths of the fields with pictures, and whether some element has more than one picture. */
async function findPictureFields(dataset: Exportable, survey: Survey): Promise<[Set<string>, boolean]> {
  const paths = new Set<string>();
  let hasSeveral = false;
  for await (const chunk of chunksOf(dataset)) {
    if (survey.hasFirstPass) survey.add(chunk);
    const fields = fieldsOf(chunk).filter(({ dtype }) => dtype === "string");
    for (let row = 0; row < chunk.size; row++) {
      const pictures = fields.flatMap((field) => picturesIn(field, row));
      for (const { path } of pictures) paths.add(path);
      hasSeveral ||= pictures.length > 1;
    }
  }
  if (paths.size > 0) return [paths, hasSeveral];
  const advice = "Pixels that are stored as numbers can be written as npy or Parquet";
  throw new TfDataError("unsupported", "no field holds encoded pictures, such as JPEG or PNG files", { advice });
}

/** Returns `undefined` if nothing is left. The items of a list have the list's path, and those of a tuple their own. */
function withoutPictures(value: unknown, path: string, paths: Set<string>): unknown {
  if (paths.has(path)) return undefined;
  if (Array.isArray(value))
    return value.map(
      (item, index) =>
        withoutPictures(item, paths.has(fieldPath(path, index)) ? fieldPath(path, index) : path, paths) ?? null,
    );
  if (!isRecord(value) || (leafKind(value) && ("data" in value || "values" in value || "value" in value))) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, withoutPictures(item, fieldPath(path, key), paths)]);
  const kept = entries.filter(([, item]) => item !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** A frame of an episode or a sequence gets the other fields of its own step, and not those of all the steps. */
function atStep(row: Record<string, unknown>, picturePath: string, step: number): Record<string, unknown> {
  const key = ["steps", "featureLists"].find((key) => picturePath.startsWith(`${key}.`));
  const pick = (value: unknown): unknown => {
    if (Array.isArray(value)) return (value[step] as unknown) ?? null;
    if (!isTensor(value)) return isRecord(value) && !leafKind(value) ? mapValues(value, pick) : value;
    const [steps = 0, ...shape] = value.shape;
    const width = value.data.length / steps;
    return step < steps ? { ...value, shape, data: value.data.slice(step * width, (step + 1) * width) } : null;
  };
  return key && isRecord(row[key]) ? { ...row, [key]: pick(row[key]) } : row;
}

function mapValues(object: Record<string, unknown>, convert: (value: unknown) => unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value)]));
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
