// Presents the engine's batches as chunks, for the consumers that do not take batches yet.
import { namesAfter, storedSchema } from "../dataset/storage.js";
import type { EngineDataset } from "../dataset/engine-dataset.js";
import { messageDecoder } from "../dataset/message-elements.js";
import { descriptorOf } from "../dataset/messages.js";
import { locationOf } from "../dataset/stored.js";
import type { RecordType } from "../dataset/types.js";
import type { PassOptions } from "../progress.js";
import { type Column, type EngineBatch, type StructColumn, type TensorColumn, isValid } from "../values/columns.js";
import { rowsOf } from "../values/rows.js";
import { toCoreSpec } from "../values/spec.js";
import type { Spec, Value } from "../values/types.js";
import { type Chunk, type ComponentColumn, type FeatureColumn, type PackedStrings, RECORD_SPEC } from "./chunk.js";
import { PLACE_WIDTH, type RecordChunk } from "./record-chunk.js";

export async function* readChunks(
  dataset: EngineDataset,
  spec: Spec | null,
  { withRecords = false, ...options }: PassOptions & { withRecords?: boolean },
): AsyncGenerator<Chunk> {
  const { messages, options: given } = dataset.source;
  if (!messages) {
    for await (const batch of dataset.run((core) => core.read(undefined, withRecords), options))
      yield {
        ...toChunk(dataset, batch.element!, spec),
        elements: () => rowsOf(batch.element!),
        records: withRecords ? toRecordChunk(batch) : undefined,
      };
    return;
  }
  const [decode, whole] = [await messageDecoder(dataset), descriptorOf(given.records as RecordType<unknown>)];
  const renamed = whole?.fields.flatMap((field) =>
    namesAfter(given, field.jsonName).map((jsonName) => ({ ...field, jsonName, message: field.message })),
  );
  const descriptor = whole && { typeName: whole.typeName, fields: renamed! };
  for await (const batch of dataset.run((core) => core.stored(false), options)) {
    const decoded = Array.from({ length: batch.size }, (_, row) => decode(batch, row));
    yield {
      size: batch.size,
      form: "messages",
      messages: decoded,
      elements: () => decoded as Value[],
      descriptor,
      records: toRecordChunk(batch),
    };
  }
}

export function toRecordChunk(batch: EngineBatch): RecordChunk {
  const { bytes, ends } = batch.records!.items as PackedStrings;
  const [bounds, places] = [new Uint32Array(ends.length + 1), new Float64Array(batch.size * PLACE_WIDTH)];
  bounds.set(ends, 1);
  for (let row = 0; row < batch.size; row++) {
    const { index, file, record = NaN, offset = NaN } = locationOf(batch, row);
    places.set([index, file, record, offset], row * PLACE_WIDTH);
  }
  return { size: batch.size, bytes, bounds, places };
}

function toChunk(dataset: EngineDataset, elements: Column, spec: Spec | null): Chunk {
  const { size } = elements;
  const { records, schema } = dataset.source.description;
  if (spec || !records || records === "bytes") {
    const core = spec ? toCoreSpec(spec) : records ? RECORD_SPEC : null;
    return { size, form: "components", spec: core, columns: components(elements) };
  }
  const parts =
    records === "example" ? [elements as StructColumn] : ((elements as StructColumn).fields as StructColumn[]);
  const isDeclared = (part: number, { name }: Column) =>
    !!schema?.leaves.some(
      (leaf) => +!!leaf.isList === part && namesAfter(dataset.source.options, leaf.key)[0] === name,
    );
  const only = (declared: boolean) =>
    parts.map((part, at) => ({ ...part, fields: part.fields.filter((field) => isDeclared(at, field) === declared) }));
  const [context, lists] = only(false);
  const declared = schema && {
    size,
    form: "components" as const,
    spec: toCoreSpec(storedSchema(dataset)!.spec),
    columns: only(true).flatMap(components),
  };
  const features = context.fields.flatMap(featureColumns);
  if (records === "example") return { size, form: records, features, declared };
  return { size, form: records, features, declared, featureLists: rowsOf(lists) as Record<string, Value[]>[] };
}

function components(column: Column): ComponentColumn[] {
  if (column.isDynamic) return [{ form: "values", values: rowsOf(column) }];
  if (column.form === "struct") return column.fields.flatMap(components);
  return column.form === "tensors" ? [{ ...column, form: "stacked" }] : [];
}

function featureColumns(feature: Column): FeatureColumn[] {
  const rowsWhere = (test: (row: number) => boolean) => Int32Array.from(Array(feature.size).keys()).filter(test);
  const kinds = (feature.form === "struct" ? feature.fields : [feature]) as TensorColumn[];
  const columns = kinds.map((kind): FeatureColumn => {
    const rows = rowsWhere((row) => isValid(kind, row));
    const splits = Int32Array.from([0, ...rows.map((row) => kind.splits![row + 1])]);
    return { name: feature.name, dtype: kind.dtype as FeatureColumn["dtype"], rows, splits, items: kind.items };
  });
  const rows = rowsWhere((row) => isValid(feature, row) && !kinds.some((kind) => isValid(kind, row)));
  const noKind = {
    name: feature.name,
    dtype: null,
    rows,
    splits: new Int32Array(rows.length + 1),
    items: new Uint8Array(0),
  };
  return rows.length > 0 ? [...columns, noKind] : columns;
}
