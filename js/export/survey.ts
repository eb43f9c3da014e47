// The first pass of Parquet and plain JSON, which settles what the spec does not say about each field.
import { CHUNKS, type Chunk, type Items, isChunked } from "../chunk/chunk.js";
import { fieldsOf } from "../chunk/fields.js";
import { isRecordType } from "../dataset/options.js";
import { storageDetails } from "../dataset/storage.js";
import type { Dataset } from "../dataset/types.js";
import { TfDataError, namedOptions } from "../errors.js";
import { textOrBytes } from "../values/plain.js";
import { flattenSpec, formatFieldPath } from "../values/spec.js";
import type { Value } from "../values/types.js";
import { type Exportable, hasFeatures, mayHaveFeatures } from "./types.js";

const MAX_FIELDS = 10_000;
const ELEMENTS_PER_CHUNK = 64;

/** The elements of a plain iterable become one column of values of any structure. */
export async function* chunksOf(dataset: Exportable): AsyncGenerator<Chunk> {
  if (isChunked(dataset)) return yield* dataset[CHUNKS]();
  const values: Value[] = [];
  const take = (size = values.length): Chunk =>
    isRecordType(dataset.records)
      ? { size, form: "messages", messages: values.splice(0) }
      : {
          size,
          form: "components",
          spec: { tensor: ["variant", null, ""] },
          columns: [{ form: "values", values: values.splice(0) }],
        };
  for await (const element of dataset) if (values.push(element as Value) === ELEMENTS_PER_CHUNK) yield take();
  if (values.length > 0) yield take();
}

/** Returns the elements that settle the schema. All the parts of a split get that of the dataset that was divided. */
export function schemaSourceOf(dataset: Exportable): Exportable {
  const details = isChunked(dataset) ? storageDetails(dataset as unknown as Dataset) : undefined;
  return details?.whole && !details.isStream ? (details.whole as Exportable) : dataset;
}

export class Survey {
  /** There is none for a stream, which cannot be read twice, or for a `shard`, whose parts must all get one schema. */
  readonly hasFirstPass: boolean;
  /** The number of elements that have been added. */
  count = 0;
  readonly #dataset: Exportable;
  readonly #fields = new Map<string, { isSingle: boolean; isText: boolean }>();
  /** For each declared path, whether it is declared as text. */
  readonly #declared: Map<string, boolean>;

  constructor(dataset: Exportable) {
    const details = isChunked(dataset) ? storageDetails(dataset as unknown as Dataset) : undefined;
    this.#dataset = dataset;
    this.hasFirstPass = details ? !details.isStream && !details.isShard : !("next" in dataset);
    this.#declared = new Map(
      details?.schema?.leaves.map(({ path, encoding }) => [formatFieldPath(path), encoding === "utf8"]),
    );
    if (!this.hasFirstPass && mayHaveFeatures(dataset) && !dataset.spec && !details?.schema) throw undeclaredError();
  }

  /** Whether the first pass could find out anything about the fields. */
  get isNeeded(): boolean {
    const { spec, records } = this.#dataset;
    const isSettled = ({ path, spec }: ReturnType<typeof flattenSpec>[number]) =>
      spec.kind === "none" ||
      (spec.kind !== "optional" && spec.dtype !== "variant" && (spec.dtype !== "string" || this.#declared.get(path)));
    return this.hasFirstPass && !isRecordType(records) && !(spec && flattenSpec(spec).every(isSettled));
  }

  /** The paths that have been seen. */
  get paths(): string[] {
    return [...this.#fields.keys()];
  }

  add(chunk: Chunk): void {
    this.count += chunk.size;
    for (const { path, dtype, items, splits, valuesAt } of chunk.form === "messages" ? [] : fieldsOf(chunk)) {
      if (!dtype) continue;
      const field = this.#fields.get(path) ?? { isSingle: true, isText: true };
      if (this.#fields.set(path, field).size > MAX_FIELDS) {
        throw new TfDataError("limit", `the elements have more than ${MAX_FIELDS} different fields`, {
          advice: "Use `select`, or the tagged JSON lines",
          options: namedOptions("select"),
        });
      }
      for (let row = 0; splits && field.isSingle && row < splits.length; row++) field.isSingle = splits[row] === row;
      if (items) field.isText &&= dtype === "string" && areAllText(items);
      for (let row = 0; !items && row < chunk.size; row++) {
        const data = valuesAt(row);
        field.isSingle &&= !data || data.length === 1;
        field.isText &&= !data || (Array.isArray(data) && data.every(isText));
      }
    }
  }

  /** Whether the path is a feature that has exactly one value wherever it is present. */
  isSingleFeature(path: string): boolean {
    const dataset = this.#dataset;
    if (dataset.spec || !mayHaveFeatures(dataset) || this.#declared.has(path)) return false;
    if (!this.hasFirstPass) throw undeclaredError(path);
    return (
      !(hasFeatures(dataset) && dataset.records !== "example" && path.startsWith("featureLists.")) &&
      !!this.#fields.get(path)?.isSingle
    );
  }

  isText(path: string): boolean {
    return this.#declared.get(path) || !!this.#fields.get(path)?.isText;
  }
}

function undeclaredError(field?: string): TfDataError {
  const cause = `a stream or a shard has no first pass to find its columns, so ${field ? `the feature ${field}` : "the features"} must be declared`;
  const advice = "Declare each with `features`, or read the whole of a file";
  return new TfDataError("invalid-argument", cause, {
    reason: "features-needed",
    advice,
    options: namedOptions("features"),
    field,
  });
}

const isText = (bytes: Uint8Array): boolean => typeof textOrBytes(bytes) === "string";

/** The strings are checked as one, and none may start in the middle of a character. */
function areAllText(items: Items): boolean {
  return "ends" in items && isText(items.bytes) && items.ends.every((end) => items.bytes[end] >> 6 !== 0b10);
}
