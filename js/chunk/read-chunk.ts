// Reads a chunk from the buffer that WebAssembly has filled. The decoders in src/decode define its columns.
import type { Schema } from "../features/schema.js";
import type { CoreSpec } from "../values/spec.js";
import { ValueTag } from "../generated/tables.js";
import type { ValueReader } from "../values/value-reader.js";
import type { Value } from "../values/types.js";
import {
  type Chunk,
  type ComponentColumn,
  type ComponentsChunk,
  type FeatureColumn,
  type FeaturesChunk,
  type PackedStrings,
  RECORD_SPEC,
  type RecordKind,
} from "./chunk.js";
import { PLACE_WIDTH, type RecordChunk } from "./record-chunk.js";

/** What a dataset's chunks hold: records of a kind, or else components. */
export interface ChunkContent {
  records: RecordKind | undefined;
  spec: CoreSpec | undefined;
  /** It is set if features are declared, and `spec` is then theirs. */
  schema?: Schema;
}

/** `firstIndex` is the index of the chunk's first element. */
export function readRecordChunk(reader: ValueReader, size: number, firstIndex: number): RecordChunk {
  reader.tag();
  const [strings, stored] = reader.list(() => (reader.tag(), reader.packedTensor().items));
  const { bytes, ends } = strings as PackedStrings;
  const [bounds, places] = [new Uint32Array(ends.length + 1), new Float64Array(size * PLACE_WIDTH)];
  bounds.set(ends, 1);
  for (let to = 0, from = 0; to < places.length; to++) {
    places[to] = to % PLACE_WIDTH === 0 ? firstIndex + to / PLACE_WIDTH : (stored as Float64Array)[from++];
  }
  return { size, bytes, bounds, places };
}

export function readChunk(reader: ValueReader, size: number, { records, spec, schema }: ChunkContent): Chunk {
  reader.tag();
  if (records === undefined || records === "bytes") return readComponents(reader, size, records ? RECORD_SPEC : spec);
  if (!schema) return readFeatures(reader, size, records);
  const hasOthers = reader.word() === 2;
  reader.tag();
  const declared = readComponents(reader, size, spec);
  if (!hasOthers) return declared;
  reader.tag();
  const others = readFeatures(reader, size, records);
  const names = new Set(schema.leaves.filter(({ isList }) => !isList).map(({ key }) => key));
  for (const lists of others.form === "sequence-example" ? others.featureLists : []) {
    for (const { key, isList } of schema.leaves) if (isList) delete lists[key];
  }
  return { ...others, features: others.features.filter(({ name }) => !names.has(name)), declared };
}

function readComponents(reader: ValueReader, size: number, spec: CoreSpec | undefined): ComponentsChunk {
  return { size, form: "components", spec: spec ?? null, columns: reader.list(() => componentColumn(reader)) };
}

function readFeatures(reader: ValueReader, size: number, records: "example" | "sequence-example"): FeaturesChunk {
  reader.word();
  reader.tag();
  const allRows = new Int32Array(size);
  for (let row = 0; row < size; row++) allRows[row] = row;
  const features = reader.list(() => featureColumn(reader, allRows));
  if (records === "example") return { size, form: records, features };
  return { size, form: records, features, featureLists: reader.value() as Record<string, Value[]>[] };
}

function componentColumn(reader: ValueReader): ComponentColumn {
  const tag = reader.tag();
  if (tag === ValueTag.List) return { form: "values", values: reader.list(() => reader.value()) };
  const hasSplits = tag === ValueTag.Ragged && reader.word() === 1;
  const { dtype, shape, items } = reader.packedTensor();
  const splits = hasSplits ? (reader.packedTensor().items as Int32Array) : null;
  return { form: "stacked", dtype, shape: shape.slice(1), items, splits };
}

function featureColumn(reader: ValueReader, allRows: Int32Array): FeatureColumn {
  const name = reader.key();
  reader.tag();
  const [rows, splits, values] = reader.list(() =>
    reader.tag() === ValueTag.Tensor ? reader.packedTensor() : undefined,
  );
  return {
    name,
    dtype: (values?.dtype ?? null) as FeatureColumn["dtype"],
    rows: (rows?.items ?? allRows) as Int32Array,
    splits: splits?.items as Int32Array,
    items: values?.items ?? new Uint8Array(0),
  };
}
