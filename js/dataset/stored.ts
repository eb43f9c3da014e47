// Reads the `records` and `location` columns of a batch.
import { type Details, TfDataError, definedDetails } from "../errors.js";
import type { EngineBatch } from "../values/columns.js";
import type { PackedStrings } from "../values/items.js";
import type { Files } from "./files.js";

const UNKNOWN = 2n ** 64n - 1n;

/** `index` is the element's position in the dataset that was opened. Its first record's location may be unknown. */
export function locationOf({ location }: EngineBatch, row: number) {
  const numbers = (location!.items as BigUint64Array).subarray(4 * row, 4 * row + 4);
  const [index, file, record, offset] = Array.from(numbers, (each) => (each === UNKNOWN ? undefined : Number(each)));
  return { index: index!, file: file!, record, offset };
}

export function recordsOf({ records }: EngineBatch, row: number): Uint8Array[] {
  if (!records) return [];
  const { bytes, ends } = records.items as PackedStrings;
  const all = new Array<Uint8Array>(records.shape[0]);
  for (let index = 0, at = row * all.length; index < all.length; index++, at++) {
    all[index] = bytes.subarray(at === 0 ? 0 : ends[at - 1], ends[at]);
  }
  return all;
}

/** Returns the location of an element as the start of a message, and as details. */
export function describeLocation(files: Files, batch: EngineBatch, row: number): [string, Details] {
  const { file, record, offset } = locationOf(batch, row);
  const { path } = files.file(file);
  const inFile = record === undefined ? "" : `record ${record}${offset === undefined ? "" : ` at byte ${offset}`}: `;
  return [(path && `${path}: `) + inFile, { path, record, offset }];
}

export function withLocation(error: TfDataError, [prefix, location]: [string, Details]): TfDataError {
  const details = { ...definedDetails(error), ...location, cause: error.cause };
  return new TfDataError(error.code, prefix + error.message, details);
}
