// Slicing, filtering, shuffling and splitting each turn one sequence of undecoded records into another. Only what
// remains at the end is decoded, and a writer can copy it byte for byte.
import type { Chunk } from "../chunk/chunk.js";
import type { ChunkField } from "../chunk/fields.js";
import type { RecordChunk } from "../chunk/record-chunk.js";
import type { ConditionFields } from "../condition/evaluate.js";
import type { Condition } from "../condition/parse.js";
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

export interface NamedFields extends ConditionFields {
  records: RecordChunk;
  fieldsNamed(this: void, name: string): ChunkField[];
  /** Reads ahead, where it can, and fails if the names or kinds will turn out wrong. Call it before giving a result. */
  confirm(this: void): Promise<void>;
}

/** A condition, or just the fields that are wanted. */
export type FieldRequest = Condition | Pick<Condition, "fields">;

/** What an operation can do with the dataset that it is applied to. */
export interface Parent {
  records: RecordSource;
  count(pass: Pass): Promise<number>;
  /** Decodes whole elements. Each chunk has its `records`. */
  chunks(pass: Pass): AsyncIterable<Chunk>;
  /** Decodes only these fields. It fails, at the latest when it ends, if the opened dataset lacks what is needed of them. */
  fields(request: FieldRequest, pass: Pass): AsyncIterable<NamedFields>;
}
