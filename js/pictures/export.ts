// Lists a dataset's encoded pictures as files, with the metadata that Hugging Face's `imagefolder` loader reads.
import type { Dataset } from "../dataset/types.js";
import type { Exportable } from "../export/types.js";
import { engineFor } from "../write/shared-engine.js";

/** A whole picture, or the next bytes of `metadata.jsonl`, `metadata.parquet` or `metadata.classes.json`. */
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

/** The module is large, and few folders need it. */
// eslint-disable-next-line no-restricted-syntax -- docs/packaging.md says which bundler needs set-up for this
const parquet = { name: "parquet", load: async () => (await import("../entries/parquet.js")).parquet };

/**
 * Yields each picture unchanged, and then the metadata. A file is named after its element's index, and never after
 * anything in a record. The dataset is read twice.
 *
 * If an element has several pictures, each one's line has its own item of a list that is as long as the list of
 * pictures. Any other list is repeated whole, unless it has more than 32 values in an element of more than 32 pictures.
 * Then only the element's first line has it.
 *
 * @example
 * for await (const { name, bytes } of toPictures(dataset)) console.log(name, bytes.length);
 */
export async function* toPictures(dataset: Exportable): AsyncGenerator<PictureFile, PictureCounts> {
  const engine = engineFor(dataset);
  const parts = engine.convert(dataset, { format: "pictures", formats: [parquet] });
  try {
    let [next, pictures] = [await parts.next(), 0];
    for (; !next.done; next = await parts.next()) {
      const { path: name, bytes } = next.value;
      if (!name.startsWith("metadata.")) pictures++;
      yield { name, bytes };
    }
    // A dataset knows its count after a pass, and nothing else can skip damage.
    const elements = engine.owns(dataset) ? await (dataset as Dataset).count() : next.value;
    return { pictures, elements, elementsWithoutPictures: elements - next.value };
  } finally {
    await parts.return(0);
  }
}
