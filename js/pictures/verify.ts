// Finds the records whose pictures are broken.
import type { Dataset, PassOptions } from "../dataset/types.js";
import type { Problem } from "../errors.js";
import { engineFor } from "../write/shared-engine.js";

export interface PictureVerification {
  ok: boolean;
  /** The number of JPEG and PNG pictures that were checked. */
  pictures: number;
  problems: Problem[];
}

/** Checks the structure of each JPEG and PNG picture, and finds the values in a field of pictures that are none. */
export async function verifyPictures(dataset: Dataset<unknown>, options?: PassOptions): Promise<PictureVerification> {
  const { pictures, problems } = await engineFor(dataset).verifyPictures(dataset, options);
  return { ok: problems.length === 0, pictures, problems };
}
