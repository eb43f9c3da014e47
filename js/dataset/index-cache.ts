import { placeOf } from "../chunk/record-chunk.js";
import type { Pass, RecordSource } from "../select/types.js";

/** Finds the index that an element of a selection has in the dataset that it was selected from. */
export class IndexCache {
  readonly #source: RecordSource;
  #indexes: number[] = [];
  /** The number of elements that the last pass read from the files, or `Infinity` if it reached the end. */
  #searched = 0;

  constructor(source: RecordSource) {
    this.#source = source;
  }

  /** Each pass starts at the beginning, and goes at least twice as far as the last, so that all take linear time. */
  async get(position: number, pass: Pass): Promise<number | undefined> {
    if (position < this.#indexes.length || this.#searched === Infinity) return this.#indexes[position];
    const indexes = [];
    let [searched, read] = [Infinity, 0];
    const onProgress: Pass["onProgress"] = ({ elements }) => (read = elements);
    for await (const records of this.#source({ ...pass, needs: "places", onProgress })) {
      for (let row = 0; row < records.size; row++) indexes.push(placeOf(records, row).index);
      if (indexes.length > position && read >= 2 * this.#searched) {
        searched = read;
        break;
      }
    }
    if (indexes.length >= this.#indexes.length) [this.#indexes, this.#searched] = [indexes, searched];
    return indexes[position];
  }
}
