// Slicing, filtering, shuffling and splitting each turn one sequence of undecoded records into another. Only what
// remains at the end is decoded, and a writer can copy it byte for byte.
import type { Chunk } from "../chunk/chunk.js";
import type { ChunkField } from "../chunk/fields.js";
import type { RecordChunk } from "../chunk/record-chunk.js";
import type { Problem, Warning } from "../errors.js";
import type { PassOptions } from "../progress.js";

/** What one pass is for, and where it reports to. */
export interface Pass extends PassOptions {
  /** A consumer that needs only the elements' places, or only their number, lets a filter or a shuffle do less. */
  needs?: "places" | "count";
  /** Every record must be valid, even if nothing decodes it later. */
  validate?: boolean;
  /** Every record is checked, and all damage is reported and skipped. */
  verify?: boolean;
  onProblem(this: void, problem: Problem): void;
  onWarning(this: void, warning: Warning): void;
}

/** No chunk is empty. */
export type RecordSource = (pass: Pass) => AsyncIterable<RecordChunk>;

export interface NamedFields {
  records: RecordChunk;
  fieldsNamed(this: void, name: string): ChunkField[];
}

/** What an operation can do with the dataset that it is applied to. */
export interface Parent {
  records: RecordSource;
  count(pass: Pass): Promise<number>;
  /** Decodes whole elements. Each chunk has its `records`. */
  chunks(pass: Pass): AsyncIterable<Chunk>;
  /** Decodes only these fields. At the end it fails if a field that is marked `true` was in no element. */
  fields(names: Map<string, boolean>, pass: Pass): AsyncIterable<NamedFields>;
}
