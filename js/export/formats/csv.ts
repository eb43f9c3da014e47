// Writes elements as CSV. Each leaf is a column, and a cell with more than one value contains JSON.
import { isRecordType } from "../../dataset/options.js";
import { TfDataError } from "../../errors.js";
import { withLookAhead } from "../../look-ahead.js";
import { byCodePoint } from "../../objects.js";
import { fieldPath, leafKind } from "../../values/describe.js";
import { isTensor } from "../../values/is-tensor.js";
import { toPlain } from "../../values/plain.js";
import { flattenSpec } from "../../values/spec.js";
import type { Leaf, Tensor } from "../../values/types.js";
import { JsonWriter } from "../json-writer.js";
import { numberWriterOf } from "../numbers.js";
import { schemaSourceOf } from "../survey.js";
import { type ExportFormat, type Exportable, hasFeatures, mayHaveFeatures } from "../types.js";
import { Utf8Output } from "../utf8-output.js";

/**
 * A spreadsheet runs such text as a formula, unless an apostrophe precedes it. Text that already has apostrophes there
 * gets one more, so that removing one always restores the original.
 */
const FORMULA = /^'*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;
const NEEDS_QUOTES = /^$|^\s|\s$|[",;\t\r\n]/;
/** The approximate size of a JavaScript object. */
const OBJECT_BYTES = 100;
/**
 * If each element has feature names of its own, the size of the table is the square of their number. So a table may
 * have more columns than a spreadsheet allows only if some element fills a fair part of them.
 */
const MAX_SPARSE_COLUMNS = 16_384;
const MAX_COLUMNS_PER_FILLED_CELL = 100;

export const csv: ExportFormat = async function* (dataset, options) {
  const output = new Utf8Output();
  const writer = new CsvWriter(output, dataset, options?.escapeFormulas ?? true);
  const columnsAreFixed = !!dataset.spec || dataset.records === null || dataset.records === "bytes";
  const canReadAgain =
    Array.isArray(dataset) || dataset.isStream === false || dataset.files?.every((file) => file.size !== null);
  const whole = schemaSourceOf(dataset);
  if (whole !== dataset && !columnsAreFixed) {
    for await (const element of whole) {
      writer.addColumnsOf(element);
      if (writer.isTooSparse) break;
    }
  }
  const elements = withLookAhead(dataset, canReadAgain ? () => dataset : undefined, (element) => {
    const size = writer.addColumnsOf(element);
    return columnsAreFixed || whole !== dataset || writer.isTooSparse ? Infinity : size;
  });
  yield* output.writeAll(
    elements,
    (element) => writer.writeRow(element),
    () => writer.writeHeaderOnce(),
  );
};

/** A node in the structure of the elements. */
class Field {
  readonly children = new Map<string | number, Field>();
  /** The index of its column, if some element has a leaf here. */
  column: number | undefined;
  /** True while every tensor here is a feature with one value, which is written without brackets. */
  isSingleValued = true;

  constructor(readonly path: string) {}

  child(key: string | number): Field {
    let child = this.children.get(key);
    if (!child) this.children.set(key, (child = new Field(fieldPath(this.path, key))));
    return child;
  }
}

class CsvWriter {
  readonly #output: Utf8Output;
  readonly #dataset: Exportable;
  readonly #escapesFormulas: boolean;
  readonly #json: JsonWriter;
  readonly #root = new Field("");
  readonly #columns: Field[] = [];
  #maxFilledCells = 0;
  #hasHeader = false;
  #rowCount = 0;

  constructor(output: Utf8Output, dataset: Exportable, escapesFormulas: boolean) {
    this.#escapesFormulas = escapesFormulas;
    this.#output = output;
    this.#dataset = dataset;
    this.#json = new JsonWriter(output, { inCsvCell: true, isMessage: isRecordType(dataset.records) });
    // With the columns from the spec, a dataset that has no elements still gets a header.
    for (const { keys } of dataset.spec ? flattenSpec(dataset.spec) : []) {
      this.#addColumn(keys.reduce((field, key) => field.child(key), this.#root));
    }
    this.#maxFilledCells = this.#columns.length;
  }

  get isTooSparse(): boolean {
    return this.#columns.length > Math.max(MAX_SPARSE_COLUMNS, MAX_COLUMNS_PER_FILLED_CELL * this.#maxFilledCells);
  }

  /** Returns the element's approximate size in bytes. */
  addColumnsOf(element: unknown): number {
    let size = 2 * OBJECT_BYTES;
    let filledCells = 0;
    this.#visitCells(element, this.#root, (field, cell) => {
      this.#addColumn(field);
      if (isTensor(cell) && !hasOneValue(cell)) field.isSingleValued = false;
      size += sizeOf(cell);
      filledCells++;
    });
    this.#maxFilledCells = Math.max(this.#maxFilledCells, filledCells);
    return size;
  }

  writeHeaderOnce(): void {
    if (this.#hasHeader) return;
    this.#hasHeader = true;
    if (this.#columns.length === 0) return;
    if (this.isTooSparse) {
      const problem = `the elements have more than ${MAX_SPARSE_COLUMNS} different fields, and nearly all cells of the CSV file would be empty`;
      throw new TfDataError("limit", problem, { advice: "Select some of the fields, or use JSON lines" });
    }
    if (hasFeatures(this.#dataset)) {
      this.#columns.sort((a, b) => byCodePoint(a.path, b.path)).forEach((field, index) => (field.column = index));
    }
    const uses = new Map<string, number>();
    const names = this.#columns.map((field) => {
      const name = field === this.#root ? "value" : field.path;
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      return textCell(use === 1 ? name : `${name} (${use})`, this.#escapesFormulas);
    });
    this.#output.text(`${names.join(",")}\n`);
  }

  writeRow(element: unknown): void {
    this.writeHeaderOnce();
    const cells = new Array<unknown>(this.#columns.length);
    this.#visitCells(element, this.#root, (field, cell) => {
      if (field.column !== undefined) cells[field.column] = cell;
      else if (cell !== null) throw this.#lateColumnError(field.path);
    });
    for (let column = 0; column < cells.length; column++) {
      if (column > 0) this.#output.text(",");
      this.#writeCell(cells[column], this.#columns[column]);
    }
    // CSV readers skip a blank line, so a row with no content is written as an empty string.
    this.#output.text(cells.length <= 1 && (cells[0] ?? null) === null ? '""\n' : "\n");
    this.#rowCount++;
  }

  #visitCells(value: unknown, field: Field, visit: (field: Field, cell: unknown) => void): void {
    if (leafKind(value) && !isRecordType(this.#dataset.records)) {
      const leaf = value as Leaf;
      visit(field, leaf.kind === "optional" && (leaf.value === null || isTensor(leaf.value)) ? leaf.value : leaf);
    } else if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) visit(field, value);
    else if (!Array.isArray(value)) {
      const dict = value as Record<string, unknown>;
      for (const key of Object.keys(dict)) this.#visitCells(dict[key], field.child(key), visit);
    } else if (this.#isTuple(field)) {
      value.forEach((item, index) => this.#visitCells(item, field.child(index), visit));
    } else visit(field, value);
  }

  /** An array that is not known to be a tuple takes one cell, because its length may vary, as in a feature list. */
  #isTuple(field: Field): boolean {
    return this.#dataset.spec ? field.column === undefined : field === this.#root;
  }

  #addColumn(field: Field): void {
    field.column ??= this.#columns.push(field) - 1;
  }

  #writeCell(cell: unknown, field: Field): void {
    if (cell === undefined || cell === null) return;
    let scalar: unknown = cell;
    if (isTensor(cell) && !cell.dtype.startsWith("complex")) {
      if (cell.shape.length === 0) scalar = toPlain(cell);
      else if (field.isSingleValued && hasOneValue(cell) && mayHaveFeatures(this.#dataset)) {
        [scalar] = toPlain(cell) as unknown[];
      }
      if (typeof scalar === "number" && Number.isFinite(scalar)) {
        return numberWriterOf(cell.dtype)(this.#output, scalar);
      }
    }
    if (typeof scalar === "string") this.#output.text(textCell(scalar, this.#escapesFormulas));
    else if (Object.is(scalar, -0)) this.#output.text("-0.0");
    else if (typeof scalar !== "object") this.#output.text((scalar as number | bigint | boolean).toString());
    else {
      this.#output.text('"');
      this.#json.value(scalar);
      this.#output.text('"');
    }
  }

  #lateColumnError(field: string): TfDataError {
    const problem = `${field} first appears in element ${this.#rowCount}, after the CSV header was written, and would be lost`;
    const advice = "Export from a file rather than a stream, select the fields, or use JSON lines";
    return new TfDataError("unsupported", problem, { field, advice });
  }
}

function textCell(text: string, escapesFormulas: boolean): string {
  const escaped = escapesFormulas && FORMULA.test(text) ? `'${text}` : text;
  return NEEDS_QUOTES.test(escaped) ? `"${escaped.replaceAll('"', '""')}"` : escaped;
}

function hasOneValue({ shape }: Tensor): boolean {
  return shape.length === 1 && shape[0] === 1;
}

function sizeOf(value: unknown): number {
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 8;
  const parts: unknown[] = isTensor(value) ? [value.data] : Array.isArray(value) ? value : Object.values(value);
  return parts.reduce<number>((size, part) => size + sizeOf(part), OBJECT_BYTES);
}
