// `summary()`: one pass over the inner columns, in memory that does not grow with the data.
import type { Chunk, ComponentColumn, FeatureColumn } from "../dataset/chunk.js";
import type { Summary } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import { byCodePoint } from "../objects.js";
import { countOf } from "../values/check.js";
import { fieldPath } from "../values/describe.js";
import type { CoreSpec } from "../values/spec.js";
import { type DType, type SpecShape, type Tensor, type TypedArray, type Value, isLeaf } from "../values/types.js";
import { Field, commonSize } from "./field.js";

// Feature names may never repeat, and may be of any length.
const MAX_FIELDS = 10_000;
const MAX_PATH_CHARACTERS = 2 ** 22;

/** Describes the first `limit` elements. */
export async function summarize(chunks: AsyncIterable<Chunk>, limit = Infinity): Promise<Summary> {
  if (limit !== Infinity && !(Number.isSafeInteger(limit) && limit >= 0)) {
    throw invalidArgument("must be a whole number of elements", "limit");
  }
  const fields = new Fields();
  let count = 0;
  if (limit > 0) {
    for await (const chunk of chunks) {
      const size = Math.min(chunk.size, limit - count);
      if (size > 0) fields.addChunk(chunk, size);
      count += size;
      if (count === limit) break;
    }
  }
  return { count, ...fields.result() };
}

/** A component's place in the element, and its spec. */
type Component = [path: string, spec: CoreSpec];

function componentsOf(spec: CoreSpec, path: string): Component[] {
  if (spec === "none") return [];
  if ("tuple" in spec) return spec.tuple.flatMap((item, index) => componentsOf(item, fieldPath(path, index)));
  if ("dict" in spec) return spec.dict[1].flatMap(([key, field]) => componentsOf(field, fieldPath(path, key)));
  return [[path, spec]];
}

// These stand in for a component's index.
const FEATURE = -2;
const FEATURE_LIST = -1;
const FEATURE_DTYPES = ["int64", "float32", "string"] as const;

/** A path alone would not do: a key `a.b` and a nested `a`, `b` share one. */
function keyOf(component: number, path: string, dtype: DType | null): string {
  return `${component} ${dtype} ${path}`;
}

class Fields {
  readonly #fields = new Map<string, { component: number; field: Field }>();
  #components: Component[] | undefined;
  #pathCharacters = 0;
  #omitted = false;

  addChunk(chunk: Chunk, size: number): void {
    if (chunk.form === "components") {
      if (chunk.spec && !this.#components) {
        this.#components = componentsOf(chunk.spec, "");
        this.#components.forEach(([path, spec], index) => this.#declare(index, path, spec));
      }
      chunk.columns.forEach((column, index) => {
        this.#addColumn(index, this.#components?.[index][0] ?? fieldPath("", index), column, size);
      });
      return;
    }
    for (const column of chunk.features) this.#addFeature(chunk.form === "example" ? "" : "context", column, size);
    if (chunk.form === "example") return;
    for (const lists of chunk.featureLists.slice(0, size)) {
      for (const [name, steps] of Object.entries(lists)) this.#addSteps(name, steps as (Tensor | null)[]);
    }
  }

  result(): Omit<Summary, "count"> {
    const entries = [...this.#fields.values()].filter(({ field }) => !this.#joinedToTypedList(field));
    // Features come in no fixed order; components stand in flat order.
    const byName = (a: Field, b: Field) => byCodePoint(a.path, b.path) || byCodePoint(a.dtype ?? "~", b.dtype ?? "~");
    entries.sort((a, b) => a.component - b.component || (a.component < 0 ? byName(a.field, b.field) : 0));
    return { fields: entries.map(({ field }) => field.result()), ...(this.#omitted ? { moreFields: true } : {}) };
  }

  /** A feature list with no steps has no kind of its own, so it counts with the kind that the name has elsewhere. */
  #joinedToTypedList({ path, dtype }: Field): boolean {
    const emptyRows = dtype === null ? this.#fields.get(keyOf(FEATURE_LIST, path, null))?.field.result() : undefined;
    const typed = FEATURE_DTYPES.flatMap((kind) => this.#fields.get(keyOf(FEATURE_LIST, path, kind)) ?? []);
    if (!emptyRows || typed.length !== 1) return false;
    typed[0].field.addRows(emptyRows.present, [emptyRows.shape?.[0], undefined]);
    return true;
  }

  /** `undefined` once there is no room for another field. */
  #field(component: number, path: string, dtype: DType | null, declaredShape?: SpecShape): Field | undefined {
    const key = keyOf(component, path, dtype);
    const known = this.#fields.get(key);
    if (known) return known.field;
    if (this.#fields.size === MAX_FIELDS || this.#pathCharacters + path.length > MAX_PATH_CHARACTERS) {
      this.#omitted = true;
      return undefined;
    }
    const field = new Field(path, dtype, declaredShape);
    this.#fields.set(key, { component, field });
    this.#pathCharacters += path.length;
    return field;
  }

  /** Lists the spec's leaves, so that an optional that never holds a value is shown too. */
  #declare(component: number, path: string, spec: CoreSpec): void {
    for (const [leafPath, leaf] of componentsOf(spec, path)) {
      if (leaf === "none") continue;
      if ("optional" in leaf) this.#declare(component, leafPath, leaf.optional);
      else {
        const [dtype, shape] = Object.values(leaf)[0] as [DType, SpecShape | undefined];
        // A variant is shown as what it holds.
        if (dtype !== "variant") this.#field(component, leafPath, dtype, shape);
      }
    }
  }

  #addColumn(component: number, path: string, column: ComponentColumn, size: number): void {
    if (column.form === "values") {
      for (const value of column.values.slice(0, size)) this.#addValue(component, path, value);
      return;
    }
    const { dtype, items, shape, splits } = column;
    const field = this.#field(component, path, dtype);
    field?.addRows(size, splits ? [commonSize(splits, size), ...shape] : shape);
    field?.addItems(items, (splits ? splits[size] : size) * countOf(shape));
  }

  #addFeature(parent: string, { name, dtype, rows, splits, items }: FeatureColumn, size: number): void {
    const rowCount = rows.findLastIndex((row) => row < size) + 1;
    if (rowCount === 0) return;
    const field = this.#field(FEATURE, fieldPath(parent, name), dtype);
    field?.addRows(rowCount, dtype && [commonSize(splits, rowCount)]);
    if (dtype) field?.addItems(items, splits[rowCount]);
  }

  /** A feature list is one field, of shape `[steps, values]`. */
  #addSteps(name: string, steps: (Tensor | null)[]): void {
    const dtypes = new Set(steps.flatMap((step) => step?.dtype ?? []));
    for (const dtype of dtypes.size > 0 ? dtypes : [null]) {
      const field = this.#field(FEATURE_LIST, fieldPath("featureLists", name), dtype);
      const tensors = steps.filter((step): step is Tensor => step?.dtype === dtype);
      const size = tensors[0]?.shape[0];
      field?.addRows(1, [steps.length, tensors.every(({ shape }) => shape[0] === size) ? size : null]);
      for (const { data } of tensors) field?.addData(data);
    }
  }

  #addValue(component: number, path: string, value: Value): void {
    if (value === null) return;
    if (!isLeaf(value)) {
      const children = Array.isArray(value) ? value.entries() : Object.entries(value);
      for (const [step, child] of children) this.#addValue(component, fieldPath(path, step), child);
      return;
    }
    if (value.kind === "optional") return this.#addValue(component, path, value.value);
    const { dtype, shape, data } = value.kind === "tensor" ? value : value.values;
    const field = this.#field(component, path, dtype);
    if (value.kind === "tensor") field?.addRows(1, shape);
    else if (value.kind === "sparse") field?.addRows(1, Array.from(value.denseShape.data as BigInt64Array, Number));
    else {
      const splits = value.rowSplits.map((tensor) => tensor.data as TypedArray);
      const sizes = splits.map((level) => (level.length > 1 ? commonSize(level) : undefined));
      field?.addRows(1, [splits.length > 0 ? splits[0].length - 1 : shape[0], ...sizes, ...shape.slice(1)]);
    }
    field?.addData(data);
  }
}
