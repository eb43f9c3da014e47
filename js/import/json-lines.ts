// JSON lines as rows for the writers.
import type { PassOptions } from "../dataset/types.js";
import { TfDataError, invalidArgument } from "../errors.js";
import { inNaturalOrder, resolveSource } from "../io/sources/resolve.js";
import type { Source, SourceFile } from "../io/sources/types.js";
import { ARRAY_TYPES } from "../values/dtypes.js";
import type { DType, Spec, Value } from "../values/types.js";
import { type Json, parseJson } from "./json-parser.js";
import { ElementReader, RecordReader, type RowReader } from "./json-rows.js";
import { specReader } from "./json-spec.js";
import { surveyed } from "../export/look-ahead.js";
import { type Line, lineError, textLines } from "./text-lines.js";

export interface JsonLinesOptions extends PassOptions {
  /** The dtypes of some keys, in place of what their values suggest. */
  features?: Record<string, DType>;
  /** `saved-dataset` lets objects and lists nest, and holds every line to the keys of the first. */
  to?: "tfrecord" | "saved-dataset";
  /** Reads each line as an element of this spec, whatever its structure. */
  spec?: Spec;
}

/**
 * A key's dtype follows from all its values, so a file is read once before the first row comes. Of a stream, only the
 * first megabytes are.
 */
export function fromJsonLines(source: Source, options: JsonLinesOptions = {}): AsyncIterable<Value> {
  const makeReader = readerFor(options ?? {});
  const files = filesOf(source, options?.signal);
  // Whoever iterates meets the error.
  files.catch(() => {});
  return {
    async *[Symbol.asyncIterator]() {
      yield* rows(await files, makeReader(), options ?? {});
    },
  };
}

function readerFor({ features = {}, to = "tfrecord", spec }: JsonLinesOptions): () => RowReader {
  if (to !== "tfrecord" && to !== "saved-dataset") throw invalidArgument('must be "tfrecord" or "saved-dataset"', "to");
  const allowed = to === "tfrecord" ? ["int64", "float32", "string"] : Object.keys(ARRAY_TYPES);
  for (const [name, dtype] of Object.entries(features)) {
    if (spec) throw invalidArgument("cannot be given with a spec, which holds the dtypes", "features");
    if (!allowed.includes(dtype)) {
      const wanted = to === "tfrecord" ? "int64, float32 or string" : "a dtype";
      throw invalidArgument(`must be ${wanted}, not ${JSON.stringify(dtype)}`, `features.${name}`);
    }
  }
  if (!spec) return () => (to === "tfrecord" ? new RecordReader(features) : new ElementReader(features));
  const reader = specReader(spec);
  return () => reader;
}

async function filesOf(source: Source, signal?: AbortSignal): Promise<SourceFile[]> {
  const resolved = await resolveSource(source, signal);
  if (resolved.kind === "file") return [resolved];
  if (resolved.kind === "shards") return resolved.pattern ? inNaturalOrder(resolved.files) : resolved.files;
  throw invalidArgument(`${resolved.path || "this"} is a folder. Name its files of JSON lines`, "source");
}

type ParsedLine = Line & { json: Json };

/** Parsed, a line takes several times the memory of its text. */
const BYTES_PER_CHARACTER = 8;

async function* rows(files: SourceFile[], reader: RowReader, options: PassOptions): AsyncGenerator<Value> {
  async function* pass(): AsyncGenerator<ParsedLine> {
    for await (const line of textLines(files, options)) {
      yield { ...line, json: onLine(line, () => parseJson(line.text)) };
    }
  }
  const survey = ({ json, number, text }: ParsedLine): number => {
    reader.survey?.(json, number);
    return text.length * BYTES_PER_CHARACTER;
  };
  const again = files.some((file) => file.once) ? undefined : pass;
  for await (const line of reader.survey ? surveyed(pass(), again, survey) : pass()) {
    options.signal?.throwIfAborted();
    yield onLine(line, () => reader.read(line.json, line.number));
  }
}

function onLine<T>(line: Line, action: () => T): T {
  try {
    return action();
  } catch (thrown) {
    if (!(thrown instanceof TfDataError)) throw thrown;
    const code = thrown.code === "invalid-argument" ? "malformed" : thrown.code;
    throw lineError(line, code, thrown.message, thrown.field);
  }
}
