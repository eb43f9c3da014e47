// Reads JSON lines and CSV as rows that `writeTfRecord` and `saveDataset` accept. The engine parses and converts them.
import { openFiles } from "../dataset/open-files.js";
import type { CsvColumnInfo, PassOptions } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import { declaredLeaves } from "../features/declarations.js";
import type { FeatureDeclarations } from "../features/types.js";
import { resolveSource } from "../io/sources/resolve.js";
import type { RemoteOptions, Source } from "../io/sources/types.js";
import { ignore } from "../promises.js";
import { ARRAY_TYPES } from "../values/dtypes.js";
import { ROUNDED } from "../values/float-options.js";
import { toCoreSpec } from "../values/spec.js";
import type { Spec, Value } from "../values/types.js";

interface RowOptions extends PassOptions, RemoteOptions {
  /** The dtypes of some keys or columns, which override the inferred ones. A full declaration checks a shape too. */
  features?: FeatureDeclarations;
  /** Accepts a number that float32 holds only by rounding it. */
  roundFloats?: boolean;
}

export interface JsonLinesOptions extends RowOptions {
  /** With `saved-dataset`, objects and lists may be nested, and every line must have the same keys. */
  to?: "tfrecord" | "saved-dataset";
  /** Reads each line as an element of this spec, whatever its structure. */
  spec?: Spec;
}

export interface CsvOptions extends RowOptions {
  /** With `saved-dataset`, each cell is a scalar. Otherwise it is a feature with one value. */
  to?: "tfrecord" | "saved-dataset";
  /** Is called with the dtypes that were chosen, before the first row. */
  onColumns?: (columns: CsvColumnInfo[]) => void;
}

/**
 * Reads JSON lines as elements. A key's dtype is inferred from all its values, so a file is read twice. For a stream,
 * the dtypes are inferred from the first 2 MB.
 *
 * Unlike `open()`, it gives the dtypes and shapes that an `Example` stores: a scalar is a list of one value, and floats
 * are float32. A line of `{ context, featureLists }` is a `SequenceExample`, and a line that is a string is a record of
 * those bytes.
 *
 * @example
 * await writeTfRecord("rows.tfrecord", fromJsonLines(new Blob(['{"id": 1, "tags": ["a"]}'])));
 */
export function fromJsonLines(source: Source, options: JsonLinesOptions = {}): AsyncIterable<Value> {
  const { features = {}, to = "tfrecord", spec } = options ?? {};
  const allowed = to === "tfrecord" ? ["int64", "float32", "string"] : Object.keys(ARRAY_TYPES);
  for (const [name, given] of Object.entries(features)) {
    if (spec) throw invalidArgument("cannot be given with a spec, which already gives the dtypes", "features");
    if (typeof given !== "string") declaredLeaves({ [name]: given }, "features");
    else if (!allowed.includes(given)) {
      const wanted = to === "tfrecord" ? "int64, float32 or string" : "a dtype";
      throw invalidArgument(`must be ${wanted}, not ${JSON.stringify(given)}`, `features.${name}`);
    }
  }
  if (spec) toCoreSpec(spec);
  return rowsOf("jsonl", source, { ...options, onColumns: undefined });
}

/** Reads the rows of CSV files as objects of features. The dtypes are inferred as for JSON lines. */
export function fromCsv(source: Source, options: CsvOptions = {}): AsyncIterable<Value> {
  declaredLeaves(options?.features ?? {}, "features");
  return rowsOf("csv", source, { ...options, spec: undefined });
}

/** Finds the files at once, and reads them each time that the result is iterated. That is also when it may fail. */
function rowsOf(kind: "jsonl" | "csv", source: Source, options: JsonLinesOptions & CsvOptions): AsyncIterable<Value> {
  const { features = {}, to = "tfrecord", roundFloats, spec, signal, onProgress, onColumns } = options;
  if (to !== "tfrecord" && to !== "saved-dataset") throw invalidArgument('must be "tfrecord" or "saved-dataset"', "to");
  const declaredFields = Object.entries(features).map(([name, given]) =>
    typeof given === "string" ? [name, given, null] : [name, given.dtype, given.shape ?? [null]],
  );
  const files = resolveSource(source, options);
  files.catch(ignore);
  const rows = (rounds: boolean) => ({
    async *[Symbol.asyncIterator]() {
      const coreOptions = { declaredFields, rowsFor: to, roundFloats: rounds };
      const dataset = await openFiles(await files, { kind, spec, signal, onProgress, onColumns }, { coreOptions });
      yield* dataset as AsyncIterable<Value>;
    },
  });
  // A writer that has the option `roundFloats` asks for the rounded rows.
  return Object.assign(rows(!!roundFloats), { [ROUNDED]: () => rows(true) });
}
