// The options that only the formats `tfrecord` and `saved-dataset` have, and the way in which those take their source.
import { type EngineDataset, engineOf } from "../dataset/engine-dataset.js";
import { type RowWriter, datasetOfRows } from "../dataset/iterable.js";
import type { Rows } from "../dataset/rows.js";
import type { RecordKind } from "../dataset/types.js";
import { TfDataError, definedDetails, invalidArgument } from "../errors.js";
import { declaredLeaves } from "../features/declarations.js";
import { ROUNDED } from "../values/float-options.js";
import { toCoreSpec } from "../values/spec.js";
import { elementWriter } from "./element-rows.js";
import type { EncodingType, RecordOptions, SpecOptions } from "./options.js";
import { type DeclaredFeature, recordWriter } from "./record-rows.js";

/** Returns these options as Rust's `WriteOptions` has them. */
export function coreRecordOptions(options: RecordOptions): object {
  return {
    records: typeof options.records === "string" ? options.records : undefined,
    declarations: declaredFeatures(options),
    runId: String(crypto.getRandomValues(new BigUint64Array(1))[0]),
    milliseconds: Date.now(),
  };
}

export function tfRecordInput(rows: Rows, options: RecordOptions): EngineDataset {
  const given = options.records;
  const isKind = given === "example" || given === "sequence-example" || given === "bytes";
  if (given != null && !isKind && typeof given.encode !== "function")
    throw invalidArgument('must be "example", "sequence-example", "bytes" or a message type with encode()', "records");
  const [dataset, declared] = [engineOf(rows), declaredFeatures(options)];
  const records = (given ?? rows.records ?? undefined) as RecordKind | EncodingType | undefined;
  const { select, drop, rename } = dataset?.source.options ?? {};
  // Only JavaScript can encode a message, so the engine takes a dataset of them only to copy it.
  if (
    dataset &&
    (typeof records !== "object" || (records === (rows.records as unknown) && !(select ?? drop ?? rename)))
  )
    return dataset;
  const source = options.roundFloats && ROUNDED in rows ? (rows[ROUNDED] as () => Rows)() : rows;
  return datasetOfRows(source, numbered("row", recordWriter(records, declared)), null);
}

/** A dataset that is given another spec is read as an iterable, since its values may be plain ones. */
export function savedDatasetInput(rows: Rows, options: SpecOptions): EngineDataset {
  const [dataset, spec] = [engineOf(rows), options.spec ?? rows.spec];
  if (dataset && spec === rows.spec) return dataset;
  return datasetOfRows(rows, numbered("element", elementWriter(spec ? toCoreSpec(spec) : undefined)), spec);
}

function declaredFeatures({ features, featureLists }: RecordOptions): DeclaredFeature[] {
  return Object.entries({ features, featureLists }).flatMap(([option, given]) =>
    declaredLeaves(given ?? {}, option).map(({ key: name, isList = false, dtype, shape, encoding }) =>
      typeof given?.[name] === "string" ? { name, isList, dtype } : { name, isList, dtype, shape, encoding },
    ),
  );
}

/** Adds an item's index to the errors about it. */
function numbered(noun: string, write: RowWriter): RowWriter {
  return (out, item, index) => {
    try {
      write(out, item, index);
    } catch (error) {
      if (!(error instanceof TfDataError)) throw error;
      throw new TfDataError(error.code, `${noun} ${index}: ${error.message}`, {
        ...definedDetails(error),
        record: index,
      });
    }
  };
}
