// Builds a summary from a dataset's chunks, in memory that does not grow with the data.
import type { Chunk, ComponentColumn, FeatureColumn } from "../chunk/chunk.js";
import type { Summary } from "./types.js";
import { countOf } from "../values/check.js";
import { fieldPath } from "../values/describe.js";
import { itemsPerValue } from "../values/dtypes.js";
import { flattenMessage } from "../values/flatten-message.js";
import { type SpecLeaf, flattenSpec, fromCoreSpec } from "../values/spec.js";
import { type DType, type SpecShape, type Tensor, type TypedArray, type Value, isLeaf } from "../values/types.js";
import { FieldAccumulator, type FieldCollector, commonSize } from "./field.js";
import { FEATURE, FEATURE_LIST, MAX_FIELDS, MAX_PATH_CHARACTERS, type Totals, keyOf, summaryOf } from "./totals.js";

export class Summarizer {
  /** The number of elements added so far. */
  count = 0;
  readonly #fields = new Map<string, { component: number; field: FieldAccumulator }>();
  readonly #createCollector: ((dtype: DType, path: string) => FieldCollector<unknown>) | undefined;
  #components: SpecLeaf[] | undefined;
  #pathCharacters = 0;
  #hasMoreFields = false;

  constructor(createCollector?: (dtype: DType, path: string) => FieldCollector<unknown>) {
    this.#createCollector = createCollector;
  }

  /** Adds the first `size` elements of a chunk. */
  addChunk(chunk: Chunk, size = chunk.size): void {
    if (size === 0) return;
    this.#addColumns(chunk, size);
    this.count += size;
  }

  #addColumns(chunk: Chunk, size: number): void {
    if (chunk.form === "messages") {
      chunk.messages.slice(0, size).forEach((message, row) => {
        for (const [path, tensor] of flattenMessage(message, chunk.descriptor))
          this.#addValue(FEATURE, path, tensor, row);
      });
      return;
    }
    if (chunk.form === "components") {
      if (chunk.spec && !this.#components) {
        this.#components = flattenSpec(fromCoreSpec(chunk.spec)).filter(({ spec }) => spec.kind !== "none");
        this.#components.forEach((leaf, index) => this.#declare(index, leaf));
      }
      chunk.columns.forEach((column, index) => {
        this.#addColumn(index, this.#components?.[index].path ?? fieldPath("", index), column, size);
      });
      return;
    }
    if (chunk.declared) this.#addColumns(chunk.declared, size);
    for (const column of chunk.features) this.#addFeature(chunk.form === "example" ? "" : "context", column, size);
    if (chunk.form === "example") return;
    chunk.featureLists.slice(0, size).forEach((lists, row) => {
      for (const [name, steps] of Object.entries(lists)) this.#addFeatureList(name, steps as (Tensor | null)[], row);
    });
  }

  /** Returns the summary so far. More chunks may be added afterwards. */
  result(): Summary {
    return summaryOf(this.totals());
  }

  totals(): Totals {
    const fields = Array.from(this.#fields.values(), ({ component, field }) => field.totals(component));
    return { count: this.count, fields, hasMoreFields: this.#hasMoreFields };
  }

  /** Returns `undefined` for a new field once a limit has been reached. */
  #getOrCreate(component: number, path: string, dtype: DType | null, declaredShape: SpecShape = null) {
    const key = keyOf(component, path, dtype);
    const known = this.#fields.get(key);
    if (known) return known.field;
    if (this.#fields.size === MAX_FIELDS || this.#pathCharacters + path.length > MAX_PATH_CHARACTERS) {
      this.#hasMoreFields = true;
      return undefined;
    }
    const field = new FieldAccumulator(
      path,
      dtype,
      declaredShape,
      dtype ? this.#createCollector?.(dtype, path) : undefined,
    );
    this.#fields.set(key, { component, field });
    this.#pathCharacters += path.length;
    return field;
  }

  /** Creates the fields that the spec declares, so that an optional that never has a value is listed too. */
  #declare(component: number, { keys, path, spec }: SpecLeaf): void {
    if (spec.kind === "optional") for (const leaf of flattenSpec(spec.value, keys)) this.#declare(component, leaf);
    // A variant is described by the values inside it, so it has no field of its own.
    else if (spec.kind !== "none" && spec.dtype !== "variant")
      this.#getOrCreate(component, path, spec.dtype, spec.shape);
  }

  #addColumn(component: number, path: string, column: ComponentColumn, size: number): void {
    if (column.form === "values") {
      column.values.slice(0, size).forEach((value, row) => this.#addValue(component, path, value, row));
      return;
    }
    const { dtype, items, shape, splits } = column;
    const field = this.#getOrCreate(component, path, dtype);
    field?.addRows(size, splits ? [commonSize(splits, size), ...shape] : shape);
    const step = countOf(shape);
    field?.addColumn(
      items,
      size,
      (row) => (splits ? splits[row] : row) * step,
      (row) => this.count + row,
    );
  }

  #addFeature(parent: string, { name, dtype, rows, splits, items }: FeatureColumn, size: number): void {
    const rowCount = rows.findLastIndex((row) => row < size) + 1;
    if (rowCount === 0) return;
    const field = this.#getOrCreate(FEATURE, fieldPath(parent, name), dtype);
    field?.addRows(rowCount, dtype && [commonSize(splits, rowCount)]);
    if (dtype)
      field?.addColumn(
        items,
        rowCount,
        (row) => splits[row],
        (row) => this.count + rows[row],
      );
  }

  /** Adds a feature list as one field of shape `[steps, values]`. */
  #addFeatureList(name: string, steps: (Tensor | null)[], row: number): void {
    const dtypes = new Set(steps.flatMap((step) => step?.dtype ?? []));
    for (const dtype of dtypes.size > 0 ? dtypes : [null]) {
      const field = this.#getOrCreate(FEATURE_LIST, fieldPath("featureLists", name), dtype);
      const tensors = steps.filter((step): step is Tensor => step?.dtype === dtype);
      const size = tensors[0]?.shape[0];
      field?.addRows(1, [steps.length, tensors.every(({ shape }) => shape[0] === size) ? size : null]);
      field?.addLength(
        tensors.reduce((sum, { data }) => sum + data.length, 0),
        this.count + row,
      );
      for (const { data } of tensors) field?.addData(data, () => this.count + row);
    }
  }

  #addValue(component: number, path: string, value: Value, row: number): void {
    if (value === null) return;
    if (!isLeaf(value)) {
      const children = Array.isArray(value) ? value.entries() : Object.entries(value);
      for (const [step, child] of children) this.#addValue(component, fieldPath(path, step), child, row);
      return;
    }
    if (value.kind === "optional") return this.#addValue(component, path, value.value, row);
    const { dtype, shape, data } = value.kind === "tensor" ? value : value.values;
    const field = this.#getOrCreate(component, path, dtype);
    if (value.kind === "tensor") field?.addRows(1, shape);
    else if (value.kind === "sparse") field?.addRows(1, Array.from(value.denseShape.data as BigInt64Array, Number));
    else {
      const splits = value.rowSplits.map((tensor) => tensor.data as TypedArray);
      const sizes = splits.map((level) => (level.length > 1 ? commonSize(level) : undefined));
      field?.addRows(1, [splits.length > 0 ? splits[0].length - 1 : shape[0], ...sizes, ...shape.slice(1)]);
    }
    field?.addLength(data.length / itemsPerValue(dtype), this.count + row);
    field?.addData(data, () => this.count + row);
  }
}
