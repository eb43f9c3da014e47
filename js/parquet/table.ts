// Maps the columns of a dataset's chunks to the columns of a Parquet file.
import {
  type Chunk,
  type ComponentsChunk,
  type FeatureColumn,
  type Items,
  type StackedColumn,
} from "../chunk/chunk.js";
import { TfDataError } from "../errors.js";
import type { Survey } from "../export/survey.js";
import { byCodePoint, getOwn } from "../objects.js";
import { countOf } from "../values/check.js";
import { isRecord, leafKind } from "../values/describe.js";
import { isTensor } from "../values/is-tensor.js";
import { flattenSpec, fromCoreSpec } from "../values/spec.js";
import type { Tensor, Value } from "../values/types.js";
import { type Writer, createWriter, writeNull, writeShape } from "./columns.js";
import { Node, addDescriptor, addMessage, addSpec, addValue } from "./schema.js";
import { storedShape, writeMessage, writeValue } from "./values.js";

type Keys = readonly (string | number)[];

export class Table {
  /** The node of a whole element. */
  readonly root = new Node("");
  /** The row of its chunk that was being added, for the message of an error. */
  row = 0;
  hasDroppedUnknownFields = false;
  readonly #survey: Survey;
  /** The nodes that have held only vectors, which may be features with one value each. */
  readonly #features = new Set<Node>();
  #writer: Writer | undefined;
  #isDict = true;

  constructor(survey: Survey) {
    this.#survey = survey;
  }

  /** Adds what a chunk shows about the schema. Once that is final, it checks that the chunk fits. */
  describe(chunk: Chunk): void {
    const eachRow = <Item>(items: Item[], add: (item: Item) => void) =>
      items.forEach((item, row) => ((this.row = row), add(item)));
    this.row = 0;
    if (chunk.form === "messages") {
      const { descriptor } = chunk;
      if (descriptor && !this.root.kind) addDescriptor(this.root, descriptor);
      // Without a first pass the type alone gives the columns, so that every part has the same ones.
      const isFixed = descriptor && !this.#survey.hasFirstPass;
      if (isFixed) this.root.finalize();
      return eachRow(chunk.messages, (message) => {
        if (isFixed) dropUnknown(message, () => (this.hasDroppedUnknownFields = true));
        addMessage(this.root, message, descriptor);
      });
    }
    const components = chunk.form === "components" ? chunk : chunk.declared;
    if (components?.spec && !this.root.kind) addSpec(this.root, fromCoreSpec(components.spec));
    for (const [keys, column] of components ? columnsWithKeys(components) : []) {
      const node = this.#nodeAt(keys);
      if (column.form === "stacked") node.holds(column.dtype, column.shape.length + Number(!!column.splits));
      else eachRow(column.values, (value) => this.#addValue(node, value));
    }
    this.#isDict &&= chunk.form !== "components" || isDict(chunk);
    if (chunk.form === "components") return;
    for (const { name, dtype, rows } of chunk.features.toSorted((a, b) => a.rows[0] - b.rows[0])) {
      this.row = rows[0];
      const keys = chunk.form === "example" ? [name] : ["context", name];
      // This fails if the feature had to be declared.
      this.#survey.isSingleFeature(keys.join("."));
      const node = this.#nodeAt(keys);
      if (!dtype) continue;
      this.#features.add(node);
      node.holds(dtype, 1);
    }
    if (chunk.form === "example") return;
    eachRow(chunk.featureLists, (lists) => {
      for (const [name, steps] of Object.entries(lists)) {
        const { item } = this.#nodeAt(["featureLists", name]);
        for (const step of steps) addValue(item, step);
      }
    });
  }

  /** Ends the first pass. Returns the writer of a whole row. */
  finalize(hasSortedFeatures: boolean): Writer {
    const toRow = (node: Node, depth: number): Node => {
      const copy = new Node(node.path);
      const source =
        this.#features.has(node) && node.item.kind !== "list" && this.#survey.isSingleFeature(node.path)
          ? node.item
          : node;
      [copy.kind, copy.isText] = [source.kind, source.isText];
      const children = [...source.children];
      if (hasSortedFeatures && depth < 2) children.sort(([a], [b]) => byCodePoint(a, b));
      for (const [name, child] of children) copy.children.set(name, toRow(child, depth + 1));
      return copy;
    };
    let row = toRow(this.root, 0);
    this.root.finalize();
    this.#isDict &&= row.kind === "struct";
    if (!this.#isDict) {
      const value = row;
      (row = new Node("").is("struct")).children.set("value", value);
    }
    this.#writer = createWriter(row, (node) => node.isText ?? this.#survey.isText(node.path), 0);
    if (this.#writer && this.root.kind) return this.#writer;
    throw new TfDataError("unsupported", "no element has any values, and a Parquet file needs at least one column");
  }

  /** Adds the rows from `start` up to `end` to the columns. */
  write(chunk: Chunk, start: number, end: number): void {
    const written = new Set<Writer>();
    const write = (keys: Keys, action: (writer: Writer) => void): void => {
      const writer = this.#writerAt(keys);
      if (writer) action(writer);
      if (writer) written.add(writer);
    };
    const writeEach = (keys: Keys, values: Value[]) =>
      write(keys, (writer) => values.slice(start, end).forEach((value) => writeValue(writer, value, 0)));
    if (chunk.form === "messages") {
      return write([], (writer) =>
        chunk.messages.slice(start, end).forEach((message) => writeMessage(writer, message, 0, chunk.descriptor)),
      );
    }
    const components = chunk.form === "components" ? chunk : chunk.declared;
    for (const [keys, column] of components ? columnsWithKeys(components) : []) {
      if (column.form === "values") writeEach(keys, column.values);
      else write(keys, (writer) => writeStacked(writer, column, start, end));
    }
    // A `None` or an empty structure of the spec has a column, but no component.
    const fillRest = (writer: Writer): void => {
      if (written.has(writer)) return;
      if (writer.fields) writer.fields.forEach(fillRest);
      else for (let row = start; row < end; row++) writeNull(writer, 0);
    };
    if (chunk.form === "components") return fillRest(this.#writer!);
    const parent = chunk.form === "example" ? [] : ["context"];
    for (const column of chunk.features) {
      if (column.dtype) write([...parent, column.name], (writer) => writeFeature(writer, column, start, end));
    }
    for (const [name, writer] of this.#writerAt(parent)?.fields ?? []) {
      if (!written.has(writer)) writeEach([...parent, name], new Array<Value>(end).fill(null));
    }
    if (chunk.form === "example") return;
    for (const [name, writer] of this.#writerAt(["featureLists"])?.fields ?? []) {
      if (!written.has(writer))
        writeEach(
          ["featureLists", name],
          chunk.featureLists.map((lists) => getOwn(lists, name) ?? null),
        );
    }
  }

  #addValue(node: Node, value: Value): void {
    addValue(node, value);
    // The rows of a plain iterable, such as those of a CSV file, hold features too.
    if (node !== this.root || !isRecord(value) || leafKind(value)) return;
    for (const [key, child] of Object.entries(value))
      if (isTensor(child) && child.shape.length === 1) this.#features.add(node.field(key));
  }

  #nodeAt(keys: Keys): Node {
    return keys.reduce((node, key) => node.field(key), this.root);
  }

  #writerAt(keys: Keys): Writer | undefined {
    return (this.#isDict ? keys : ["value", ...keys]).reduce(
      (writer, key) => writer?.fields?.get(String(key)),
      this.#writer,
    );
  }
}

function columnsWithKeys({ spec, columns }: ComponentsChunk) {
  const leaves = spec && flattenSpec(fromCoreSpec(spec)).filter((leaf) => leaf.spec.kind !== "none");
  return columns.map((column, index) => [leaves?.[index].keys ?? [index], column] as const);
}

function isDict({ spec, columns: [column] }: ComponentsChunk): boolean {
  if (!spec || spec === "none") return false;
  return (
    "dict" in spec ||
    ("tensor" in spec &&
      column.form === "values" &&
      column.values.every((value) => isRecord(value) && !leafKind(value)))
  );
}

function dropUnknown(value: unknown, onDrop: () => void): void {
  if (typeof value !== "object" || !value || ArrayBuffer.isView(value)) return;
  const message = value as { $unknown?: unknown };
  if (message.$unknown instanceof Uint8Array && delete message.$unknown) onDrop();
  for (const item of Object.values(value)) dropUnknown(item, onDrop);
}

function writeStacked(
  writer: Writer,
  { dtype, shape, splits, items }: StackedColumn,
  start: number,
  end: number,
): void {
  const [column] = writer.columns;
  const sizes = storedShape(shape, dtype);
  const inner = splits ? sizes : sizes.slice(1);
  if (!writer.item) column.addLevels(0, writer.definition, end - start);
  for (let row = start; writer.item && row < end; row++)
    writeShape(writer, splits ? splits[row + 1] - splits[row] : sizes[0], inner, 0);
  const [first, last] = [start, end].map((row) => (splits ? splits[row] : row) * countOf([...sizes]));
  column.addValues(sliceItems(items, first, last));
}

function writeFeature(writer: Writer, { rows, splits, items }: FeatureColumn, start: number, end: number): void {
  const [column] = writer.columns;
  const first = start === 0 ? 0 : rows.findLastIndex((row) => row < start) + 1;
  let at = first;
  for (let row = start, length; row < end; row += length) {
    length = 1;
    if (rows[at] !== row) writeNull(writer, 0);
    else if (writer.item) writeShape(writer, splits[++at] - splits[at - 1], NO_SIZES, 0);
    else {
      // Consecutive rows with one value each get their levels at once.
      for (length = 0; row + length < end && rows[at] === row + length && splits[at + 1] - splits[at] === 1; at++)
        length++;
      if (length === 0)
        throw new TfDataError("io", "the data has changed since the first pass", { reason: "file-changed" });
      column.addLevels(0, writer.definition, length);
    }
  }
  column.addValues(sliceItems(items, splits[first], splits[at]));
}

const NO_SIZES: readonly number[] = [];

function sliceItems(items: Items, start: number, end: number): Items | Tensor["data"] {
  if (!("ends" in items)) return items.subarray(start, end);
  const offset = items.ends[start - 1] ?? 0;
  return {
    bytes: items.bytes.subarray(offset, items.ends[end - 1] ?? 0),
    ends: items.ends.slice(start, end).map((each) => each - offset),
  };
}
