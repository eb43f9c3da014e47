// Consecutive elements as their undecoded records. Slicing, filtering, shuffling and copying all work on these.
import { type Details, TfDataError, definedDetails } from "../errors.js";

export interface RecordChunk {
  size: number;
  bytes: Uint8Array;
  /** Record i lies between bounds i and i + 1. Every element has the same number of records. */
  bounds: Uint32Array;
  /** `PLACE_WIDTH` numbers for each element, which `placeOf` names. */
  places: Float64Array;
}

export const PLACE_WIDTH = 4;

/** The header and the checksums of a record in a TFRecord file. */
const FRAMING_BYTES = 16;

/** `index` is the element's position in the dataset that was opened. Its first record's place may be unknown. */
export function placeOf({ places }: RecordChunk, row: number) {
  const [index, file, record, offset] = places.subarray(row * PLACE_WIDTH, (row + 1) * PLACE_WIDTH);
  return { index, file, record: record >= 0 ? record : undefined, offset: offset >= 0 ? offset : undefined };
}

function recordsPerElement({ bounds, size }: RecordChunk): number {
  return (bounds.length - 1) / size;
}

export function recordsOf(chunk: RecordChunk, row: number): Uint8Array[] {
  const { bytes, bounds } = chunk;
  const records = new Array<Uint8Array>(recordsPerElement(chunk));
  for (let index = 0, at = row * records.length; index < records.length; index++, at++) {
    records[index] = bytes.subarray(bounds[at], bounds[at + 1]);
  }
  return records;
}

export function byteLengthOf(chunk: RecordChunk, row: number): number {
  const width = recordsPerElement(chunk);
  return chunk.bounds[(row + 1) * width] - chunk.bounds[row * width];
}

/** Keeps only the number of the elements and their places. */
export function withoutBytes({ size, places }: RecordChunk): RecordChunk {
  return { size, places, bytes: new Uint8Array(0), bounds: new Uint32Array(size + 1) };
}

/** The result shares its bytes with `chunk`. */
export function sliceRecords(chunk: RecordChunk, start: number, end = chunk.size): RecordChunk {
  if (start === 0 && end === chunk.size) return chunk;
  const width = recordsPerElement(chunk);
  const bounds = chunk.bounds.subarray(start * width, end * width + 1);
  return {
    size: end - start,
    bytes: chunk.bytes.subarray(bounds[0], bounds.at(-1)),
    bounds: bounds.map((bound) => bound - bounds[0]),
    places: chunk.places.subarray(start * PLACE_WIDTH, end * PLACE_WIDTH),
  };
}

/** Copies one or more elements to a new chunk. Element i is row `rows[i]` of `chunkOf(i)`. */
export function gatherRecords(rows: ArrayLike<number>, chunkOf: (index: number) => RecordChunk): RecordChunk {
  const [size, width] = [rows.length, recordsPerElement(chunkOf(0))];
  let length = 0;
  for (let index = 0; index < size; index++) length += byteLengthOf(chunkOf(index), rows[index]);
  const [bytes, bounds] = [new Uint8Array(length), new Uint32Array(size * width + 1)];
  const places = new Float64Array(size * PLACE_WIDTH);
  for (let index = 0; index < size; index++) {
    const [source, row, to] = [chunkOf(index), rows[index], bounds[index * width]];
    const from = source.bounds[row * width];
    for (let at = 1; at <= width; at++) bounds[index * width + at] = to + source.bounds[row * width + at] - from;
    bytes.set(source.bytes.subarray(from, source.bounds[(row + 1) * width]), to);
    for (let at = 0; at < PLACE_WIDTH; at++) places[index * PLACE_WIDTH + at] = source.places[row * PLACE_WIDTH + at];
  }
  return { size, bytes, bounds, places };
}

/** Returns the place of an element's record as the start of a message, and as details. */
export function describePlace(chunk: RecordChunk, row: number, path: string, position = 0): [string, Details] {
  let { record, offset } = placeOf(chunk, row);
  for (const earlier of recordsOf(chunk, row).slice(0, position)) {
    record = record === undefined ? record : record + 1;
    offset = offset === undefined ? offset : offset + FRAMING_BYTES + earlier.length;
  }
  const inFile = record === undefined ? "" : `record ${record}${offset === undefined ? "" : ` at byte ${offset}`}: `;
  return [(path && `${path}: `) + inFile, { path, record, offset }];
}

export function withPlace(error: TfDataError, [prefix, place]: [string, Details]): TfDataError {
  return new TfDataError(error.code, prefix + error.message, {
    ...definedDetails(error),
    ...place,
    cause: error.cause,
  });
}
