// Takes a chunk off its tape. src/dataset/columns puts it there.
import type { CoreSpec } from "../values/spec.js";
import { Tag, type Tape } from "../values/tape.js";
import type { Value } from "../values/types.js";
import { type Chunk, type ComponentColumn, type FeatureColumn, RECORD_SPEC } from "./chunk.js";
import type { RecordKind } from "./types.js";

/** What a dataset's chunks hold: records of a kind, or else components. */
export interface Layout {
  records: RecordKind | undefined;
  spec: CoreSpec | undefined;
}

export function readChunk(tape: Tape, size: number, { records, spec }: Layout): Chunk {
  tape.tag();
  if (records === undefined || records === "bytes") {
    const columns = tape.several(() => componentColumn(tape));
    return { size, form: "components", spec: records ? RECORD_SPEC : (spec ?? null), columns };
  }
  tape.word();
  tape.tag();
  const allRows = new Int32Array(size);
  for (let row = 0; row < size; row++) allRows[row] = row;
  const features = tape.several(() => featureColumn(tape, allRows));
  if (records === "example") return { size, form: records, features };
  return { size, form: records, features, featureLists: tape.value() as Record<string, Value[]>[] };
}

function componentColumn(tape: Tape): ComponentColumn {
  const tag = tape.tag();
  if (tag === Tag.List) return { form: "values", values: tape.several(() => tape.value()) };
  const hasSplits = tag === Tag.Ragged && tape.word() === 1;
  const { dtype, shape, items } = tape.packedTensor();
  const splits = hasSplits ? (tape.packedTensor().items as Int32Array) : null;
  return { form: "stacked", dtype, shape: shape.slice(1), items, splits };
}

function featureColumn(tape: Tape, allRows: Int32Array): FeatureColumn {
  const name = tape.key();
  tape.tag();
  const [rows, splits, values] = tape.several(() => (tape.tag() === Tag.Tensor ? tape.packedTensor() : undefined));
  return {
    name,
    dtype: (values?.dtype ?? null) as FeatureColumn["dtype"],
    rows: (rows?.items ?? allRows) as Int32Array,
    splits: splits?.items as Int32Array,
    items: values?.items ?? new Uint8Array(0),
  };
}
