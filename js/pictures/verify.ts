// Finds the records whose pictures are broken.
import { CHUNKS, isChunked } from "../chunk/chunk.js";
import { fieldsOf } from "../chunk/fields.js";
import { storageDetails } from "../dataset/storage.js";
import type { Dataset, PassOptions } from "../dataset/types.js";
import { type Problem, definedDetails, invalidArgument } from "../errors.js";
import { detectContent } from "../summary/content.js";
import { isPicture } from "./formats.js";
import { type Fault, findFault } from "./structure.js";

export interface PictureVerification {
  ok: boolean;
  /** The number of JPEG and PNG pictures that were checked. */
  pictures: number;
  problems: Problem[];
}

/** A field is taken to hold pictures if at least this share of its values are pictures. */
const MIN_PICTURE_SHARE = 0.1;
/** Until a field has shown a picture, this many of its other values are remembered. */
const MAX_SUSPECTS = 10_000;
const MAX_FIELDS = 1000;

/** Checks the structure of each JPEG and PNG picture, and finds the values in a field of pictures that are none. */
export async function verifyPictures(dataset: Dataset<unknown>, options?: PassOptions): Promise<PictureVerification> {
  if (!isChunked(dataset)) throw invalidArgument("must be a dataset that open() returned", "dataset");
  const { describePlace } = storageDetails(dataset);
  const counts = new Map<string, { values: number; pictures: number }>();
  const found: { problem: Problem; isOnlySuspect: boolean; element: number }[] = [];
  let [pictures, firstElement] = [0, 0];

  for await (const chunk of dataset[CHUNKS]({ ...options, withRecords: true })) {
    for (const field of fieldsOf(chunk).filter(({ dtype }) => dtype === "string")) {
      const count = counts.get(field.path) ?? { values: 0, pictures: 0 };
      if (counts.size < MAX_FIELDS) counts.set(field.path, count);
      for (let row = 0; row < chunk.size; row++) {
        const values = (field.valuesAt(row) ?? []) as Uint8Array[];
        values.forEach((bytes, position) => {
          const add = ({ code, cause }: Fault, isOnlySuspect = false): void => {
            const [prefix, place] = describePlace(chunk.records!, row);
            const name = (field.path || "value") + (values.length > 1 ? `[${position}]` : "");
            const details = definedDetails({ ...place, reason: "broken-picture", field: field.path });
            found.push({
              problem: { code, message: `${prefix}${name}: ${cause} (element ${firstElement + row})`, ...details },
              isOnlySuspect,
              element: firstElement + row,
            });
          };
          const content = detectContent(bytes);
          count.values++;
          if (isPicture(content)) count.pictures++;
          else if (
            counts.has(field.path) &&
            count.values - count.pictures <= MAX_SUSPECTS + count.pictures / MIN_PICTURE_SHARE
          ) {
            const what =
              bytes.length === 0 ? "is empty" : content === "binary" ? "starts with unknown bytes" : `holds ${content}`;
            add({ code: "malformed", cause: `this is not a picture: it ${what}` }, true);
          }
          if (content !== "jpeg" && content !== "png") return;
          pictures++;
          const fault = findFault(bytes, content);
          if (fault) add(fault);
        });
      }
    }
    firstElement += chunk.size;
  }

  const holdsPictures = (path = ""): boolean => {
    const { values, pictures } = counts.get(path)!;
    return pictures >= MIN_PICTURE_SHARE * values || path === "image/encoded";
  };
  const real = found.filter(({ problem, isOnlySuspect }) => !isOnlySuspect || holdsPictures(problem.field));
  const problems = real.sort((a, b) => a.element - b.element).map(({ problem }) => problem);
  return { ok: problems.length === 0, pictures, problems };
}
