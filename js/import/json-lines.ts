// Reads JSON lines as elements that `writeTfRecord` and `saveDataset` accept.
import type { PassOptions } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import type { RemoteOptions, Source, SourceFile } from "../io/sources/types.js";
import { withLookAhead } from "../look-ahead.js";
import { ARRAY_TYPES } from "../values/dtypes.js";
import type { Spec, Value } from "../values/types.js";
import { declaredLeaves } from "../features/declarations.js";
import type { FeatureDeclarations } from "../features/types.js";
import { type FloatRule, floatRuleOf } from "../values/float-options.js";
import { type Json, parseJson } from "./json-parser.js";
import { ElementReader, RecordReader, type RowReader } from "./json-rows.js";
import { specReader } from "./json-spec.js";
import { type Line, rowsOfFiles, textLines, withLineNumber } from "./text-lines.js";

export interface JsonLinesOptions extends PassOptions, RemoteOptions {
  /** The dtypes of some keys, which override those inferred from their values. A full declaration checks a shape too. */
  features?: FeatureDeclarations;
  /** With `saved-dataset`, objects and lists may be nested, and every line must have the same keys. */
  to?: "tfrecord" | "saved-dataset";
  /** Rounds a number that float32 cannot keep, which is otherwise refused. */
  roundFloats?: boolean;
  /** Reads each line as an element of this spec, whatever its structure. */
  spec?: Spec;
}

/**
 * Reads JSON lines as elements. A key's dtype is inferred from all its values, so a large file is read twice. For a
 * stream, the dtypes are inferred from the first 2 MB.
 */
export function fromJsonLines(source: Source, options: JsonLinesOptions = {}): AsyncIterable<Value> {
  const makeReader = readerFor(options ?? {});
  return rowsOfFiles(source, options ?? {}, (files, floats) => rows(files, makeReader(floats), options ?? {}));
}

function readerFor(options: JsonLinesOptions): (floats: FloatRule) => RowReader {
  const { features = {}, to = "tfrecord", spec } = options;
  if (to !== "tfrecord" && to !== "saved-dataset") throw invalidArgument('must be "tfrecord" or "saved-dataset"', "to");
  const allowed = to === "tfrecord" ? ["int64", "float32", "string"] : Object.keys(ARRAY_TYPES);
  if (floatRuleOf(options) === "keep") allowed.push("float64");
  for (const [name, dtype] of Object.entries(features)) {
    if (spec) throw invalidArgument("cannot be given with a spec, which already gives the dtypes", "features");
    if (typeof dtype === "string" && !allowed.includes(dtype)) {
      const wanted = to === "tfrecord" ? "int64, float32 or string" : "a dtype";
      throw invalidArgument(`must be ${wanted}, not ${JSON.stringify(dtype)}`, `features.${name}`);
    }
  }
  declaredLeaves(
    Object.fromEntries(Object.entries(features).filter(([, given]) => typeof given !== "string")),
    "features",
  );
  if (!spec) return (floats) => new (to === "tfrecord" ? RecordReader : ElementReader)(features, floats);
  const reader = specReader(spec);
  return () => reader;
}

type ParsedLine = Line & { json: Json };

/** A parsed line takes several times the memory of its text. */
const BYTES_PER_CHARACTER = 8;

async function* rows(files: SourceFile[], reader: RowReader, options: PassOptions): AsyncGenerator<Value> {
  async function* pass(): AsyncGenerator<ParsedLine> {
    for await (const line of textLines(files, options)) {
      if (line.text.trim()) yield { ...line, json: withLineNumber(line, () => parseJson(line.text)) };
    }
  }
  const inspect = ({ json, number, text }: ParsedLine): number => {
    reader.inspect?.(json, number);
    return text.length * BYTES_PER_CHARACTER;
  };
  const readAgain = files.some((file) => file.once) ? undefined : pass;
  for await (const line of reader.inspect ? withLookAhead(pass(), readAgain, inspect) : pass()) {
    options.signal?.throwIfAborted();
    yield withLineNumber(line, () => reader.read(line.json, line.number));
  }
}
